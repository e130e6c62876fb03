import { positionalName } from '../../base/messages.ts';
import type { Encoding } from '../encoders/all.ts';
import { ENCODERS } from '../encoders/all.ts';
import { inputsOf, type Schema } from '../schema/schema.ts';
import type { Label } from '../types.ts';
import type { Scaling } from './scaling.ts';

/** What was learnt from the training rows to turn any rows into a solver's matrix. It is plain data. */
export interface Preparation extends Scaling {
  readonly layout: 'dense' | 'sparse';
  /** How many input columns are used. */
  readonly width: number;
  /** The input columns' names, where training had any. */
  readonly names?: readonly string[];
  /** The training file's label column. */
  readonly labelName?: string;
  /** How each column of the training table is read. Absent where training had a matrix. */
  readonly schema?: Schema;
  /** The paths of the files that training read. They are never stored. */
  readonly files?: readonly string[];
  /** For an exported model that is read back: the class that each label of its LIBSVM files stands for. Never stored. */
  readonly labelCodes?: ReadonlyMap<Label, Label>;
  /** Whether the labels are text that looks like numbers, such as 007, so that a file's labels are read as they are spelt. */
  readonly hasSpeltLabels?: boolean;
  /** Ascending by column. A column that has none holds plain numbers. */
  readonly encodings: readonly Encoding[];
  /** The labels as text, kept when only they can tell a file without its id from a file without its label. */
  readonly labelTexts?: readonly string[];
  /** The index of column 0 in a LIBSVM training file. */
  readonly firstIndex?: 0 | 1;
  /** Whether training had no LIBSVM file, so that where one's features start has to be worked out. */
  readonly findsFirstIndex?: boolean;
  /** For very wide sparse rows: how many columns they had, and the few that were used, which alone `width` counts. */
  readonly declaredWidth?: number;
  readonly used?: Int32Array;
}

/** How many columns a row has before encoding. */
export function inputWidth(preparation: Preparation): number {
  return preparation.declaredWidth ?? preparation.width;
}

/** The input columns that have a 0/1 column for their gaps. Those come after all others. */
export const columnsWithGaps = ({ encodings }: Preparation): number[] =>
  encodings.flatMap((encoding) => (encoding.kind === 'number' && encoding.hasGaps ? encoding.column : []));

/** Those of the columns that are read as text. */
export const textEncodings = ({ encodings }: Preparation): Exclude<Encoding, { kind: 'number' }>[] =>
  encodings.filter((encoding) => encoding.kind !== 'number');

/** How many columns a row has after encoding. */
export function outputWidth(preparation: Preparation): number {
  const { width, encodings } = preparation;
  return encodings.reduce(
    (total, encoding) => total + ENCODERS[encoding.kind].width(encoding) - 1,
    width + columnsWithGaps(preparation).length,
  );
}

export function inputName({ names, schema, used }: Preparation, column: number): string {
  return names?.[column] ?? (schema ? inputsOf(schema)[column].name : positionalName(used?.[column] ?? column));
}

/** The columns' names after encoding. They are built on each call, since sparse data can have millions. */
export function featureNames(preparation: Preparation): string[] {
  const encodings = new Map(preparation.encodings.map((encoding) => [encoding.column, encoding]));
  const own = Array.from({ length: preparation.width }, (_, column) => {
    const [encoding, name] = [encodings.get(column), inputName(preparation, column)];
    return encoding ? ENCODERS[encoding.kind].names(encoding, name) : name;
  });
  return [own, columnsWithGaps(preparation).map((column) => `${inputName(preparation, column)}=(missing)`)].flat(2);
}

/** A table's rows are sparse where encoding makes them mostly zeros. */
export function withLayout(preparation: Preparation): Preparation {
  return {
    ...preparation,
    layout: outputWidth(preparation) > Math.max(256, 8 * preparation.width) ? 'sparse' : 'dense',
  };
}
