import { InputError } from '../base/errors.ts';
import { positionalName } from '../base/messages.ts';
import { shuffled } from '../base/random.ts';
import { range } from '../base/vectors.ts';
import { detect } from '../data/formats/detect.ts';
import type { FileBytes } from '../data/formats/options.ts';
import { parseData, parseSource } from '../data/formats/parse.ts';
import { toSparse } from '../data/matrix.ts';
import { numberKind } from '../data/schema/kinds.ts';
import { asText, typed } from '../data/schema/typing.ts';
import type { Column, NumberColumn } from '../data/table.ts';
import { cellsOf, cellText, textColumn } from '../data/table.ts';
import type { DenseMatrix } from '../data/types.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { unpacked } from './unpack.ts';

/** Some rows of a user's file: the columns that could be an axis, and those that could be the label. */
export interface Sample {
  source: string;
  rows: number;
  fileRows: number;
  /** NaN is a missing value. */
  numbers: { name: string; values: number[] }[];
  labels: { name: string; values: (string | null)[]; classes: string[]; commonest: number }[];
}

/** With more, the sliders would lag and the points hide the boundary. */
const MAX_ROWS = 1000;
const MAX_CLASSES = 30;

/** A sample has this many rows of every class that has as many. */
const LEAST_PER_CLASS = 5;
/** Of a matrix, only the first columns are offered. */
const MOST_COLUMNS = 200;

async function columnsIn(file: FileBytes): Promise<Column[]> {
  if (!['libsvm', 'npy', 'npz', 'idx'].includes((await detect(file)).format)) {
    const table = await parseSource(file);
    return table.x.columns.map((column) => {
      const kind = column.declared === 'categories' ? undefined : numberKind(column, table);
      return kind?.kind === 'number'
        ? typed(column, kind, table)
        : { ...asText(column, { kind: 'category' }), fault: kind?.fault };
    });
  }
  const { x, y = [] } = await parseData(file);
  const { data, indices, indptr, shape } = toSparse(x as DenseMatrix);
  const columns = Array.from(
    range(Math.min(shape[1], MOST_COLUMNS)),
    (position): NumberColumn => ({
      kind: 'number',
      name: positionalName(position),
      position,
      values: new Float64Array(shape[0]),
    }),
  );
  for (let row = 0; row < shape[0]; row++)
    for (let at = indptr[row]; at < indptr[row + 1] && indices[at] < MOST_COLUMNS; at++)
      columns[indices[at]].values[row] = data[at];
  return y.length > 0 ? [...columns, textColumn('label', shape[1], y.map(String))] : columns;
}

/** The rows of each class, in the given order; undefined where there are too many for a label. */
function rowsByClass(column: Column, order: Int32Array): Map<string, number[]> | undefined {
  const members = new Map<string, number[]>();
  for (const row of order) {
    const text = cellText(column, row);
    if (text !== null && !members.get(text)?.push(row)) members.set(text, [row]);
    if (members.size > MAX_CLASSES) return undefined;
  }
  return members;
}

export async function readSample(file: File): Promise<Sample> {
  const columns = await columnsIn(await unpacked(file));
  const order = shuffled(columns.length > 0 ? cellsOf(columns[0]).length : 0, 0);
  const members = columns.map((column) => rowsByClass(column, order));
  // The label is most often the last column, so its classes have the first claim.
  const wanted = members
    .toReversed()
    .flatMap((own) => [...(own?.values() ?? [])].flatMap((rows) => rows.slice(0, LEAST_PER_CLASS)));
  const rows = [...new Set([...wanted.slice(0, MAX_ROWS / 2), ...order.subarray(0, MAX_ROWS)])]
    .slice(0, MAX_ROWS)
    .sort((a, b) => a - b);

  const sample: Sample = { source: file.name, rows: rows.length, fileRows: order.length, numbers: [], labels: [] };
  let fault: string | undefined;
  for (const [at, column] of columns.entries()) {
    const [{ name }, own] = [column, members[at]];
    if (own && own.size < 2) continue;
    if (own) {
      const classes = [...own.keys()].sort();
      const commonest = firstGreatest(Int32Array.from(classes, (label) => own.get(label)?.length ?? 0));
      sample.labels.push({ name, values: rows.map((row) => cellText(column, row)), classes, commonest });
    }
    if (column.kind === 'number') sample.numbers.push({ name, values: rows.map((row) => column.values[row]) });
    else fault ??= column.fault;
  }
  if (sample.numbers.length >= 2 && sample.labels.length > 0) return sample;
  throw new InputError(fault ?? `${file.name} needs two columns of numbers, and one with 2 to ${MAX_CLASSES} classes.`);
}
