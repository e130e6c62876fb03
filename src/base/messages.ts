/** Where the rows of a data set came from. */
export interface Provenance {
  /** The file's name. */
  readonly source?: string;
  /** Each row's line in the file, from 1. */
  readonly lines?: Int32Array;
  /** What the file's user calls a line: `row` in a worksheet. `line` by default. */
  readonly lineWord?: 'line' | 'row';
  /** For a table of several files: each with the first of its rows. */
  readonly parts?: readonly { source?: string; lineWord?: 'line' | 'row'; start: number }[];
  /** Each row's position in the data as first given. Set by `pickRows`. */
  readonly origin?: Int32Array;
}

/** The same, with the file that the row is from. */
export function fileOfRow(data: Provenance, row: number): Provenance {
  return { ...data, ...data.parts?.findLast(({ start }) => start <= (data.origin?.[row] ?? row)) };
}

/** "file.csv, line 41" or "row 41". `row` counts from 0 and the text from 1. */
export function describeRow(whole: Provenance, row: number): string {
  const data = fileOfRow(whole, row);
  const place = data.lines ? `${data.lineWord ?? 'line'} ${data.lines[row]}` : `row ${(data.origin?.[row] ?? row) + 1}`;
  return data.source ? `${data.source}, ${place}` : place;
}

/** The name of a column that has none. `position` counts from 0. */
export function positionalName(position: number): string {
  return `column ${position + 1}`;
}

/** `column "age"`, or `column 3` for a positional name. */
export function describeColumn(name: string): string {
  return /^column \d+$/.test(name) ? name : `column ${describeValue(name)}`;
}

/** A column as it is typed after a flag. */
export function columnArgument(name: string): string {
  if (/^column \d+$/.test(name)) return name.slice('column '.length);
  return /^[\p{L}\p{N}_.-]+$/u.test(name) ? name : JSON.stringify(name);
}

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 57)}...` : value);
  if (typeof value === 'bigint') return `the BigInt ${value}`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'object' && value !== null) return 'an object';
  return String(value);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few items, and how many more there are. */
export function listed(items: readonly string[], limit = 6): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** Starts a message with the file's name, or else with a capital. */
export function aboutData(data: Provenance, message: string): string {
  return data.source ? `${data.source}: ${message}` : message[0].toUpperCase() + message.slice(1);
}

/** An option as a message names it. Each front end words that in its own way: the command line as a flag. */
export const optionName = (key: string): string => `\`${key}\``;

/** `key` or `key: value`. A user's own text is in double quotes, and is passed over. */
const NAMED_OPTION = /"(?:[^"\\]|\\.)*"|`([A-Za-z][A-Za-z\d]*)(?:: ([^`]+))?`/g;

export function rewordOptions(message: string, word: (key: string, value?: string) => string): string {
  return message.replace(NAMED_OPTION, (whole, key?: string, value?: string) =>
    key === undefined ? whole : word(key, value),
  );
}

/** The keys of the options that a message names. */
export const optionsNamedIn = (message: string): string[] => [
  ...new Set(Array.from(message.matchAll(NAMED_OPTION), ([, key]) => key ?? []).flat()),
];
