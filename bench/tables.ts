import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { range } from '../src/base/vectors.ts';
import { type Dataset, pickRows } from '../src/data/dataset.ts';
import { readData } from '../src/node/read-data.ts';
import { DATA } from './datasets.ts';

export interface SplitTable {
  name: string;
  path: string;
  task: 'classification' | 'regression';
  train: Dataset;
  test: Dataset;
}

/** Every third row is a test row; in the folder `time`, the last fifth is. */
export async function splitTable(path: string): Promise<SplitTable> {
  const data = await readData(path);
  const rows = range(data.x.shape[0]);
  const folder = basename(dirname(path));
  const isHeldOut = (row: number): boolean =>
    folder === 'time' ? row >= Math.floor(0.8 * rows.length) : row % 3 === 2;
  const isQuantity = folder === 'time' ? typeof data.y?.[0] === 'number' : folder.endsWith('regression');
  const [train, test] = [false, true].map((isTest) =>
    pickRows(
      data,
      rows.filter((row) => isHeldOut(row) === isTest),
    ),
  );
  return {
    name: basename(path).replace(/\..*/, ''),
    path,
    task: isQuantity ? 'regression' : 'classification',
    train,
    test,
  };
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
