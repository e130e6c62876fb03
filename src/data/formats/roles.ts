import { dataError } from '../../base/errors.ts';
import { describeColumn, describeValue, optionName } from '../../base/messages.ts';
import { isMissing } from '../cells/plain.ts';
import type { Encoding } from '../encoders/all.ts';
import { hasIdName } from '../identifiers.ts';
import { type Match, matchNames, matchPositions, wrongWidth } from '../preparation/match.ts';
import type { Preparation } from '../preparation/shape.ts';
import { cellText } from '../table.ts';
import { guessedLabelNotice } from '../unlabelled.ts';
import { findColumn, findColumns, positionOfName } from './column-list.ts';
import { LABEL_NAMES } from './header.ts';
import type { ParseOptions } from './options.ts';
import type { Reading, TableSource } from './source.ts';

/** What each column of a file is for, by position. */
export interface Roles {
  /** All the columns that count as part of the table. */
  readonly present: readonly number[];
  /** They may still include ids. */
  readonly features: readonly number[];
  readonly label?: number;
  readonly guessed: boolean;
  readonly weight?: number;
  readonly group?: number;
  readonly time?: number;
  readonly ignored: ReadonlySet<number>;
  readonly readings: ReadonlyMap<number, Reading>;
}

/** Below this many rows, an empty column of a headerless file may be a feature that happens to be missing. */
const FEW_ROWS = 10;

export function assignRoles(table: TableSource, options: ParseOptions): Roles {
  const { like } = options;
  const ignored = findColumns(table, options.ignore, '`ignore`', like !== undefined);
  const literal = findColumns(table, options.text, '`text`', like !== undefined);
  const { declared = {} } = table;
  const readings = new Map<number, Reading>(
    [...literal, ...(declared.categories ?? [])].map((position) => [position, 'literal']),
  );
  const given = options.label === undefined ? declared.label : findColumn(table, options.label, '`label`');
  const kept = findColumns(table, options.keep, '`keep`', true);
  for (const position of declared.ignored ?? []) if (!kept.has(position) && position !== given) ignored.add(position);
  const [group, time] = (['group', 'time'] as const).map((key) => {
    const position = like || options[key] === undefined ? undefined : findColumn(table, options[key], optionName(key));
    if (position === undefined || position !== given) return position;
    throw dataError(
      `${table.source}: \`label\` and ${optionName(key)} both name ${describeColumn(table.names[position])}.`,
    );
  });
  const weight = findWeights(table, options);
  if (given !== undefined && given === weight) {
    throw dataError(`${table.source}: \`label\` and \`weightColumn\` both name ${describeColumn(table.names[given])}.`);
  }
  const filled = [...table.names.keys()].filter((position) => !table.blank.has(position));
  const isFree = (position: number): boolean => !ignored.has(position) && ![weight, given, group].includes(position);

  if (like) {
    const { present, inputs, label } = matchTraining(table, like, filled, isFree, given);
    for (const position of inputs) readings.set(position, {});
    for (const encoding of like.encodings) readings.set(inputs[encoding.column], readingOf(encoding));
    return { present, features: inputs, label: given ?? label, guessed: false, weight, ignored, readings };
  }
  const keepsGaps = !table.named && table.rows < FEW_ROWS;
  const present = keepsGaps ? [...table.names.keys()].slice(0, (filled.at(-1) ?? -1) + 1) : filled;
  const free = present.filter(isFree);
  const guessed = given === undefined && options.labels === undefined;
  const label = guessed
    ? (namedLabel(table, free) ?? free.findLast((j) => j !== time && !hasIdName(table.names[j])) ?? free.at(-1))
    : given;
  if (guessed && label !== undefined) {
    const which = table.named ? describeValue(table.names[label]) : `column ${label + 1}`;
    table.notices.push(guessedLabelNotice(which, table.source));
  }
  return {
    present,
    features: free.filter((position) => position !== label),
    label,
    guessed,
    weight,
    group,
    time,
    ignored,
    readings,
  };
}

function readingOf(encoding: Encoding): Reading {
  if (encoding.kind === 'number') return { decimal: encoding.decimal, unit: encoding.unit };
  return encoding.kind === 'category' && encoding.categories.some(isMissing) ? 'literal' : 'text';
}

function findWeights(table: TableSource, { weightColumn, weightsOptional }: ParseOptions): number | undefined {
  if (weightColumn === undefined) return undefined;
  if (!weightsOptional) return findColumn(table, weightColumn, '`weightColumn`');
  const [position] = findColumns(table, [weightColumn], '`weightColumn`', true);
  if (position === undefined) table.notices.push(`${table.source} has no column of weights, so each row counts once.`);
  return position;
}

export function namedLabel(table: TableSource, candidates: readonly number[]): number | undefined {
  const byName = (name: string): number | undefined => candidates.find((j) => table.names[j].toLowerCase() === name);
  // Beside x, y is a coordinate.
  return LABEL_NAMES.filter((name) => name !== 'y' || byName('x') === undefined || byName('y') === candidates.at(-1))
    .map(byName)
    .find((position) => position !== undefined);
}

function matchTraining(
  table: TableSource,
  like: Preparation,
  filled: readonly number[],
  isFree: (position: number) => boolean,
  givenLabel: number | undefined,
): Match & { present: readonly number[] } {
  if (like.names && table.named) {
    const inputs = matchNames(like.names, table.names, table);
    const used = new Set(inputs);
    const trained = like.labelName === undefined ? -1 : positionOfName(table, like.labelName);
    const others = filled.filter((position) => !used.has(position));
    const label = trained >= 0 && !used.has(trained) ? trained : like.labelName ? undefined : namedLabel(table, others);
    return { present: filled, inputs, label };
  }
  const label = givenLabel ?? namedLabel(table, filled.filter(isFree));
  const rest = filled.filter((position) => isFree(position) && position !== label);
  if (rest.length === like.width && rest.length < filled.length) return { present: filled, inputs: rest, label };

  // An empty column may be padding, or a feature that is missing in every row.
  const all = [...table.names.keys()];
  const layouts = [all.slice(0, (filled.at(-1) ?? -1) + 1), all, filled];
  const complete = layouts.findLast(({ length }) => length === (like.source?.width ?? like.width + 1));
  for (const present of complete ? [complete] : layouts) {
    const match = matchPositions(like, present.length, (index) => {
      const column = table.column(present[index], 'text');
      return Array.from({ length: table.rows }, (_, row) => cellText(column, row) ?? '');
    });
    if (!match) continue;
    const inputs = match.inputs.map((index) => present[index]);
    return { present, inputs, label: match.label === undefined ? undefined : present[match.label] };
  }
  throw wrongWidth(like, filled.length, table);
}
