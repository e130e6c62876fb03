// Trains trees as peers/trees.py trains LightGBM, and prints the same figures and a few more.
import { cellText, isTable } from '../src/data/table.ts';
import { type Dataset, type Model, type TreesSpec, train } from '../src/index.ts';
import { readParts, type TreesJob, type TreesRun } from './trees-job.ts';

export interface OurTreesRun extends TreesRun {
  /** The first training, in a process that has not warmed up. */
  first: number;
  /** Seconds to predict one record, or one row of numbers. */
  single?: number;
  rounds: number;
}

const job: TreesJob & { spec: Partial<TreesSpec> } = JSON.parse(process.argv[2]);

async function timesOf<Result>(
  work: () => Result | Promise<Result>,
): Promise<{ first: number; median: number; result: Result }> {
  const times: number[] = [];
  let result: Result | undefined;
  while (times.length < job.runs) {
    const start = performance.now();
    result = await work();
    times.push((performance.now() - start) / 1000);
  }
  const warm = times.slice(Math.floor(times.length / 3)).sort((a, b) => a - b);
  return { first: times[0], median: warm[warm.length >> 1], result: result as Result };
}

function timeOfOne(model: Model, { x }: Dataset): number | undefined {
  if ('indptr' in x || job.runs === 1) return undefined;
  const rows = Array.from({ length: 1000 }, (_, row) =>
    isTable(x)
      ? Object.fromEntries(
          x.columns.map((column) => [
            column.name,
            column.kind === 'number' && !Number.isNaN(column.values[row]) ? column.values[row] : cellText(column, row),
          ]),
        )
      : Array.from(x.data.subarray(row * x.shape[1], (row + 1) * x.shape[1])),
  );
  const times = Array.from({ length: 21 }, () => {
    const start = performance.now();
    for (const row of rows) model.predict([row]);
    return (performance.now() - start) / 1000 / rows.length;
  });
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const [training, test] = await readParts(job);
const spec: TreesSpec = { model: 'trees', task: job.task, ...job.spec };
const { threads } = job;
// What is worked out about some rows may be remembered with them, so each run gets its own.
const fitted = await timesOf(() => train({ ...training, x: { ...training.x } }, spec, { threads }));
const model = fitted.result;
const batch = (await timesOf(() => model.predictAsync(test, { threads }))).median;
const megabytes = process.resourceUsage().maxRSS / 1024;
const answers =
  job.task === 'regression'
    ? model.scores(test)
    : model.probabilities(test).flatMap((line) => (line.length === 2 ? line[1] : line));
const { median: seconds, first } = fitted;
const single = timeOfOne(model, test);
console.log(
  JSON.stringify({
    seconds,
    first,
    batch,
    megabytes,
    answers,
    single,
    rounds: model.spec.rounds,
  } satisfies OurTreesRun),
);
