// The tables on which trees are measured, and the one measure of their error.
import { range } from '../src/base/vectors.ts';
import { type Dataset, pickRows } from '../src/data/dataset.ts';
import { readData } from '../src/node/read-data.ts';

export interface TreesJob {
  kind: 'table' | 'libsvm' | 'arrays' | 'parquet';
  task: 'classification' | 'regression';
  path: string;
  labels?: string;
  test?: string;
  testLabels?: string;
  threads: number;
  /** How often to train and to predict in one process. The first third of the runs warm it up. */
  runs: number;
}

/** What a program reports of a job. `answers` are values, the second class's probabilities, or all the classes'. */
export interface TreesRun {
  seconds: number;
  batch: number;
  megabytes: number;
  answers: number[];
}

export const readTestRows = async (job: TreesJob): Promise<Dataset> =>
  job.test ? readData(job.test, { labels: job.testLabels }) : (await readParts(job))[1];

/** Of a table, every third row is a test row. */
export async function readParts(job: TreesJob): Promise<[train: Dataset, test: Dataset]> {
  const hasHeader = job.kind === 'table' || job.kind === 'parquet';
  const data = await readData(job.path, hasHeader ? { label: 'target' } : { labels: job.labels });
  if (job.test) return [data, await readTestRows(job)];
  const rows = range(data.x.shape[0]);
  return [
    pickRows(
      data,
      rows.filter((row) => row % 3 !== 2),
    ),
    pickRows(
      data,
      rows.filter((row) => row % 3 === 2),
    ),
  ];
}
