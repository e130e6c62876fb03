import { InputError } from '../base/errors.ts';
import { MAX_TEXT_BYTES } from '../base/limits.ts';
import { shuffled } from '../base/random.ts';
import { parseTableSource } from '../data/formats/parse.ts';
import { cellText } from '../data/table.ts';

/** Some rows of a user's file: the columns that could be an axis, and those that could be the label. */
export interface Sample {
  source: string;
  rows: number;
  fileRows: number;
  /** NaN is a missing value. */
  numbers: { name: string; values: number[] }[];
  labels: { name: string; values: (string | null)[]; classes: string[] }[];
}

/** With more, the sliders would lag and the points hide the boundary. */
const MAX_ROWS = 1000;
const MAX_CLASSES = 30;

export async function readSample(file: File): Promise<Sample> {
  const { name: source, size } = file;
  if (size > MAX_TEXT_BYTES) throw new InputError(`${source} is larger than ${MAX_TEXT_BYTES / 2 ** 20} MB.`);
  const table = await parseTableSource({ source, bytes: new Uint8Array(await file.arrayBuffer()) });
  const rows = Array.from(shuffled(table.rows, 0).slice(0, MAX_ROWS).sort());
  const sample: Sample = { source, rows: rows.length, fileRows: table.rows, numbers: [], labels: [] };
  let fault: string | undefined;
  for (const position of table.names.keys()) {
    const column = table.column(position, 'auto');
    const { name } = column;
    const texts = rows.map((row) => cellText(column, row));
    const classes = [...new Set(texts)].filter((text) => text !== null).sort();
    if (classes.length < 2) continue;
    if (classes.length <= MAX_CLASSES) sample.labels.push({ name, values: texts, classes });
    if (column.kind === 'number') sample.numbers.push({ name, values: rows.map((row) => column.values[row]) });
    else fault ??= column.fault;
  }
  if (sample.numbers.length >= 2 && sample.labels.length > 0) return sample;
  throw new InputError(fault ?? `${source} needs two columns of numbers, and one with 2 to ${MAX_CLASSES} classes.`);
}
