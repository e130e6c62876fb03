import { readdirSync } from 'node:fs';
import { join } from 'node:path';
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

/** The tables of one folder. Every third row is a test row. */
export async function* tablesOf(folder: string): AsyncGenerator<SplitTable> {
  for (const file of readdirSync(join(DATA, 'tables', folder)).sort()) {
    const path = join(DATA, 'tables', folder, file);
    const data = await readData(path);
    const rows = range(data.x.shape[0]);
    const [train, test] = [false, true].map((isTest) =>
      pickRows(
        data,
        rows.filter((row) => (row % 3 === 2) === isTest),
      ),
    );
    yield { name: file.replace(/\..*/, ''), path, train, test };
  }
}
