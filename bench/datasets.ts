import { closeSync, existsSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../src/base/vectors.ts';
import { type Dataset, pickRows } from '../src/data/dataset.ts';
import { toSparse } from '../src/data/matrix.ts';
import { applyPreparation } from '../src/data/preparation/apply.ts';
import { fitPreparation } from '../src/data/preparation/fit.ts';
import { totalVariance } from '../src/data/statistics.ts';
import type { Matrix } from '../src/data/types.ts';
import { readData } from '../src/node/read-data.ts';
import { scratch } from './processes.ts';

export const DATA: string = process.env.BENCH_DATA ?? '../shared/data';

export interface Part {
  path: string;
  matrix: Matrix;
  y: number[];
}

/** A data set scaled to 0..1 and written as LIBSVM text, so that every program reads the same numbers. */
export interface Prepared {
  name: string;
  train: Part;
  test?: Part;
  classes: number[];
  /** Our default. */
  gamma: number;
}

async function readMnist(part: string, rows: number): Promise<Dataset> {
  const file = (kind: string): string => join(DATA, `mnist/${part}-${kind}-ubyte.gz`);
  const data = pickRows(await readData(file('images-idx3'), { labels: file('labels-idx1') }), range(rows));
  return { ...data, y: data.y?.map((digit) => Number(digit) % 2) };
}

async function readParts(name: string): Promise<[Dataset, Dataset | undefined]> {
  const thousands = /^mnist-(\d+)k$/.exec(name)?.[1];
  if (thousands) return [await readMnist('train', 1000 * Number(thousands)), await readMnist('t10k', 10_000)];
  const [train, test] = ['', '.t'].map((part) => join(DATA, `libsvm/${name}${part}.gz`));
  return [await readData(train), existsSync(test) ? await readData(test) : undefined];
}

export function writeLibsvm(path: string, matrix: Matrix, y: number[], flags = 'w'): void {
  const { data, indices, indptr } = toSparse(matrix);
  const file = openSync(path, flags);
  for (const [row, label] of y.entries()) {
    let line = String(label);
    for (let at = indptr[row]; at < indptr[row + 1]; at++)
      line += ` ${indices[at] + 1}:${Number(data[at].toPrecision(6))}`;
    writeSync(file, `${line}\n`);
  }
  closeSync(file);
}

function written(name: string, matrix: Matrix, y: number[]): Part {
  const path = scratch(name);
  writeLibsvm(path, matrix, y);
  const sparse = toSparse(matrix);
  return { path, y, matrix: { ...sparse, data: sparse.data.map((value) => Number(value.toPrecision(6))) } };
}

const prepared = new Map<string, Prepared>();

/** The training rows are sorted by label: LIBSVM orders its classes as they appear, and breaks tied votes by that order. */
export async function prepare(name: string): Promise<Prepared> {
  const known = prepared.get(name);
  if (known) return known;
  const [unsorted, test] = await readParts(name);
  const labels = unsorted.y as number[];
  const train = pickRows(
    unsorted,
    [...labels.keys()].sort((i, j) => labels[i] - labels[j]),
  );
  const { preparation, matrix } = fitPreparation(train, 'minmax');
  const data = {
    name,
    train: written(name, matrix, train.y as number[]),
    test: test && written(`${name}.t`, applyPreparation(preparation, test).matrix, test.y as number[]),
    classes: [...new Set(train.y as number[])],
    gamma: Number((1 / totalVariance(matrix)).toPrecision(6)),
  };
  prepared.set(name, data);
  return data;
}
