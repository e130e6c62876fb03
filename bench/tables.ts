import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { range } from '../src/base/vectors.ts';
import { type Dataset, pickRows } from '../src/data/dataset.ts';
import { readData } from '../src/node/read-data.ts';
import { DATA } from './datasets.ts';

export interface SplitTable {
  name: string;
  path: string;
  train: Dataset;
  test: Dataset;
}

/** Every third row is a test row. */
export async function splitTable(path: string): Promise<SplitTable> {
  const data = await readData(path);
  const rows = range(data.x.shape[0]);
  const [train, test] = [false, true].map((isTest) =>
    pickRows(
      data,
      rows.filter((row) => (row % 3 === 2) === isTest),
    ),
  );
  return { name: basename(path).replace(/\..*/, ''), path, train, test };
}

/** The files of one folder in each of some collections. */
export const pathsOf = (folder: string, collections: string[]): string[] =>
  collections
    .map((collection) => join(DATA, collection, folder))
    .filter((place) => existsSync(place))
    .flatMap((place) =>
      readdirSync(place)
        .sort()
        .map((file) => join(place, file)),
    );

export async function* tablesOf(folder: string, collections = ['tables']): AsyncGenerator<SplitTable> {
  for (const path of pathsOf(folder, collections)) yield await splitTable(path);
}
