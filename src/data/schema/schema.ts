import { isTexts } from '../../base/checks.ts';
import { columnArgument, describeColumn } from '../../base/messages.ts';

export type DecimalMark = '.' | ',';

/** What a date such as 03/04/24 starts with; or, for a number, what it counts since 1970. */
export type DateOrder = 'day-first' | 'month-first' | 'year-first' | `epoch-${'s' | 'ms' | 'us' | 'ns'}`;

export interface NumberFormat {
  /** Present where the cells had a comma. */
  readonly decimal?: DecimalMark;
  /** What follows each number, such as `kg`. */
  readonly unit?: string;
  /** Whether 12.4k is 12,400, and likewise with M and bn. */
  readonly hasMagnitudes?: boolean;
}

/** How a column's cells are read. */
export interface Reading extends NumberFormat {
  readonly kind: 'number' | 'category' | 'date' | 'words';
  readonly dateOrder?: DateOrder;
  /** The spellings of a missing value beside an empty cell, where they are not the usual ones. */
  readonly gaps?: readonly string[];
  /** Whether its categories are true and false, for which 1 and 0 may stand. */
  readonly isBoolean?: boolean;
}

/** What one column of the training table was taken for, and why. */
export interface ColumnSchema extends Reading {
  readonly name: string;
  /** A model's inputs are the features and the time. */
  readonly role: 'feature' | 'label' | 'id' | 'group' | 'time' | 'weight' | 'ignored';
  /** Completes "The column …". It quotes no cell. */
  readonly reason: string;
  /** For a guess that users should know of: the option that overrules it. */
  readonly overruledBy?: 'label' | 'keep' | 'words' | 'ignore';
  /** For a group: whether it was guessed and names no person, so that a model may learn something of each value. */
  readonly hasOffsets?: boolean;
  /** For a label of tags: what parts them in a cell. */
  readonly tagSeparator?: string;
}

/** One entry for each column of a table, in its order. It is plain JSON. */
export type Schema = readonly ColumnSchema[];

export const isInput = ({ role }: ColumnSchema): boolean => role === 'feature' || role === 'time';

const inputs = new WeakMap<Schema, Schema>();

export function inputsOf(schema: Schema): Schema {
  if (!inputs.has(schema)) inputs.set(schema, schema.filter(isInput));
  return inputs.get(schema) as Schema;
}

export const isLabelGuessed = (schema?: Schema): boolean =>
  schema?.some(({ overruledBy }) => overruledBy === 'label') ?? false;

/** The guesses that users should know of, a sentence each. */
export function guessesOf(schema: Schema = []): string[] {
  const labelFirst = schema.toSorted((a, b) => Number(b.role === 'label') - Number(a.role === 'label'));
  return labelFirst.flatMap((entry) => {
    const { name, role, reason, overruledBy } = entry;
    const [column, option] = [describeColumn(name), `\`${overruledBy}: ${columnArgument(name)}\``];
    if (overruledBy === 'label')
      return `Took ${column.replace(/^column (?=")/, '')} as the label; choose another with \`label\`.`;
    if (isInput(entry)) return overruledBy ? `The ${column} ${reason}; leave it out with ${option}.` : [];
    if (role === 'ignored' && reason === NO_VALUES) return `Left out ${column}, which ${reason}.`;
    return overruledBy ? `Left out ${column}, which ${reason}; use it with ${option}.` : [];
  });
}

export const NO_VALUES = 'has no values';

/** Whether what a model file holds can be used. */
export function isSchema(stored: unknown): stored is Schema {
  const isEntry = ({
    name,
    kind,
    role,
    reason,
    decimal = '.',
    unit = '',
    dateOrder = 'day-first',
    gaps = [],
    tagSeparator = '',
  }: ColumnSchema): boolean =>
    isTexts([name, reason, unit, dateOrder, tagSeparator]) &&
    isTexts(gaps) &&
    ['number', 'category', 'date', 'words'].includes(kind) &&
    ['feature', 'label', 'id', 'group', 'time', 'weight', 'ignored'].includes(role) &&
    ['.', ','].includes(decimal);
  return Array.isArray(stored) && stored.every((entry) => isEntry(Object(entry)));
}
