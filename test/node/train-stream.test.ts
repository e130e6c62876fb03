import { mkdirSync, readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, test, vi } from 'vitest';
import { loadModel, type Progress, type Spec, train } from '../../src/index.ts';
import { readData, trainStream } from '../../src/node/index.ts';
import { blobs, pick, shareEqual, toCsv, toLibsvm } from '../support/data.ts';
import { expectSteadyProgress, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { scriptJson } from '../support/processes.ts';

const folder = temporaryFolder();
const scratch = folder.path('scratch');
mkdirSync(scratch);
for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, scratch);

// Whether a fit succeeds, fails or is aborted, its temporary folder must go.
afterEach(() => expect(readdirSync(scratch)).toEqual([]));

const ROWS = 4000;
const data = blobs(ROWS, 3);
const sorted = pick(
  data,
  [...data.y.keys()].sort((i, j) => (i % 3) - (j % 3)),
);
const quick = { epochs: 10 };
/** Parts of 64 KB, so that each file here has several. */
const small = { memory: 1 };

/** The CSV with one more column in front. */
function withColumn(name: string, cell: (row: number) => unknown) {
  const lines = toCsv(sorted).trimEnd().split('\n');
  return lines.map((line, at) => `${at === 0 ? name : cell(at - 1)},${line}\n`).join('');
}

const replaceLine = (text: string, line: number, by: string) =>
  text
    .split('\n')
    .with(line - 1, by)
    .join('\n');
const arffHead = '@relation r\n@attribute f0 real\n@attribute f1 real\n@attribute f2 real\n@attribute f3 real\n';

const files: [name: string, content: string | Uint8Array, options?: object][] = [
  ['sorted.svm', toLibsvm(sorted)],
  ['sorted.svm.gz', gzipSync(toLibsvm(sorted))],
  ['rare-last-feature.svm', replaceLine(toLibsvm(sorted), 900, '1 1:1 9:4')],
  ['rare-index-zero.svm', replaceLine(toLibsvm(sorted), 900, '1 0:4 1:1')],
  ['quote-in-comment.svm', replaceLine(toLibsvm(sorted), 5, '1 1:1 # 5" disk')],
  ['sorted.csv', toCsv(sorted)],
  ['titled-crlf.csv', `\ufeffA title\n\n${toCsv(sorted).trimEnd()}`.replaceAll('\n', '\r\n')],
  ['headerless.csv', toCsv(sorted).replace(/.*\n/, '')],
  ['text.csv', withColumn('colour', (row) => ['red', 'blue', ''][row % 3])],
  ['quoted.csv', withColumn('note', (row) => ['"two\nlines, ""quoted"""', 'plain'][row % 2])],
  ['inches.csv', withColumn('size', (row) => (row === 5 ? '5" disk' : ['small', 'large'][row % 2]))],
  ['weighted.csv', withColumn('w', (row) => (sorted.y[row] === 'a' ? 8 : row % 2)), { weightColumn: 'w' }],
  ['sorted.arff', `${arffHead}@attribute label {a,b,c}\n@data\n${toCsv(sorted).replace(/.*\n/, '')}`],
];

test.each(files)('%s, streamed in parts, gives the model of the whole file', async (name, content, options) => {
  const path = folder.write(name, content);
  const seen: Progress[] = [];
  const onProgress = (progress: Progress) => seen.push(progress);
  // Uneven weights make the steps noisier, so they need more passes.
  const spec = options ? { epochs: 50 } : quick;
  const { model, rows, features, accuracy } = await trainStream(path, spec, { ...small, ...options, onProgress });
  expectSteadyProgress(seen, ['shuffling', 'reading', 'training']);
  expect(seen.filter(({ stage }) => stage === 'reading').length).toBeGreaterThan(2);

  const whole = await readData(path, options);
  const exact = await train(whole, { kernel: 'linear' });
  expect([rows, features]).toEqual(whole.x.shape);
  expect([model.classes, model.featureNames]).toEqual([exact.classes, exact.featureNames]);
  const labels = (await loadModel(model.toBytes())).predict(whole);
  expect(shareEqual(labels, exact.predict(whole))).toBeGreaterThan(0.95);
  const weights = Array.from(whole.weights ?? labels.map(() => 1));
  const total = (values: number[]) => values.reduce((a, b) => a + b);
  expect(accuracy).toBeCloseTo(total(weights.filter((_, row) => labels[row] === whole.y?.[row])) / total(weights), 12);
});

test('a category that is too rare for any one part is learnt, and so is a column that is constant in most', async () => {
  const text = withColumn('colour,flag', (row) => `${row % 800 === 7 ? 'teal' : 'red'},${Number(row === 2000)}`);
  const { model } = await trainStream(folder.write('rare-category.csv', text), quick, small);
  expect(model.featureNames.slice(0, 3)).toEqual(['colour=red', 'colour=teal', 'flag']);
  expect(model.prepare([{ colour: 'teal', flag: 1 }])[0].slice(0, 3)).toEqual([0, 1, 1]);
});

test('a process that exits in mid-fit leaves no files', async () => {
  const stage = await scriptJson(`
    import { trainStream } from 'marginkit/node';
    await trainStream(${JSON.stringify(folder.write('exit.csv', toCsv(blobs(50))))}, {}, {
      onProgress({ stage }) {
        console.log(JSON.stringify(stage));
        process.exit();
      },
    });`);
  expect(stage).toBe('shuffling');
});

test('the seed fixes the model', async () => {
  const path = folder.write('seeded.csv', toCsv(sorted));
  const run = async (seed: number) => JSON.stringify(await trainStream(path, quick, { ...small, seed }));
  const first = await run(1);
  expect(await run(1)).toBe(first);
  expect(await run(2)).not.toBe(first);
});

test('few long rows are streamed although they fill few parts', async () => {
  const path = folder.write('wide.svm', toLibsvm(blobs(4, 2, { width: 15_000 })));
  expect((await trainStream(path, { ...quick, scale: 'none' }, { memory: 2 })).rows).toBe(4);
});

test('an error far into a large file names its line in the whole file', async () => {
  // Past the first 4 MB, and after cells that span lines.
  const block = withColumn('note', (row) => (row % 2 ? '"two\nlines"' : 'plain'));
  const text = block + block.replace(/.*\n/, '').repeat(12);
  const path = folder.write('late.csv', `${text}plain,1,forty,1,1,a\n`);
  const place = `late.csv, line ${text.split('\n').length}, column "f1"`;
  expect(await refusalOf(() => trainStream(path, quick, { memory: 16 }))).toContain(place);
});

const continuous = toCsv({ x: data.x, y: data.y.map((_, row) => `${(row % 50) / 7}`) });

test.each<[string, string | Uint8Array, RegExp, Spec?]>([
  ['bad.svm', replaceLine(toLibsvm(sorted), 3210, '1 2:x'), /line 3210/],
  ['ragged.csv', replaceLine(toCsv(sorted), 3210, '1,2,a'), /line 3210/],
  ['unlabelled-row.csv', replaceLine(toCsv(sorted), 3210, '1,2,3,4,'), /line 3210.*label is missing/],
  ['one-class.csv', toCsv(blobs(50, 1)), /only one class/],
  ['continuous.csv', continuous, /continuous/, { epochs: 1 }],
  ['empty.csv', '', /empty\.csv/],
  ['utf16.csv', Buffer.from(toCsv(blobs(50)), 'utf16le'), /cannot be streamed/],
  ['cut.csv.gz', gzipSync(toCsv(sorted)).subarray(0, 5000), /cut-off/],
  ['calibrated.csv', toCsv(blobs(50)), /`probability: true`/, { probability: true }],
])('%s is refused with the cause', async (name, content, message, spec = quick) => {
  expect(await refusalOf(() => trainStream(folder.write(name, content), spec, small))).toMatch(message);
});

test.each(['shuffling', 'reading', 'training'])('an abort while %s ends the fit', async (when) => {
  const controller = new AbortController();
  const onProgress = ({ stage }: Progress) => stage === when && controller.abort();
  const options = { ...small, onProgress, signal: controller.signal };
  const fit = trainStream(folder.write('long.csv', toCsv(sorted)), { epochs: 100_000, tol: 1e-15 }, options);
  await expect(fit).rejects.toMatchObject({ name: 'AbortError' });
});
