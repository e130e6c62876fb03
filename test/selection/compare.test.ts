import { expect, test } from 'vitest';
import { deriveSeed } from '../../src/base/random.ts';
import { stratifiedSplit } from '../../src/data/splits/stratified.ts';
import { compare, type Progress, tune } from '../../src/index.ts';
import { blobs, mean, pick, shareEqual } from '../support/data.ts';
import { expectClose, expectSteadyProgress, refusalOf } from '../support/expectations.ts';

const data = blobs(60, 2, { spread: 2.5 });

test('every model is tuned inside the same splits and tested on the rest', async () => {
  const grid = { C: [0.3, 10], gamma: 1 };
  const { results } = (await compare(data, grid, { repeats: 4, folds: 3, seed: 5, testFraction: 0.4 })).datasets[0];
  for (const model of ['svm', 'ldm'] as const) {
    const wanted = [];
    for (let repeat = 0; repeat < 4; repeat++) {
      const seed = deriveSeed(5, repeat);
      const split = stratifiedSplit(
        Int32Array.from(data.y, (label) => +(label === 'b')),
        0.4,
        seed,
      );
      const tuned = await tune(pick(data, split.train), { ...grid, model }, { folds: 3, seed });
      const { x, y } = pick(data, split.test);
      wanted.push(shareEqual(tuned.model.predict(x), y));
    }
    const { accuracies, mean: average, std } = results[model];
    const spread = Math.sqrt((mean(wanted.map((value) => (value - average) ** 2)) * 4) / 3);
    expectClose([...accuracies, average, std], [...wanted, mean(wanted), spread], 1e-12);
  }
  const difference = expect.closeTo(results.ldm.mean - results.svm.mean, 12);
  expect([results.svm.versusFirst, results.ldm.versusFirst]).toMatchObject([null, { difference }]);
});

test('wins, ties and losses count data sets against the first model', async () => {
  const uneven = pick(
    blobs(120),
    [...Array(120).keys()].filter((row) => row % 4 !== 1),
  );
  const sets = [
    { ...uneven, name: 'uneven' },
    { ...blobs(40, 2, { spread: 0.1 }), name: 'easy' },
  ];
  // So large a mean weight, with no variance term, makes LDM answer the larger class.
  const grid = { kernel: 'linear', C: 1, varianceWeight: 0, meanWeight: 1000 } as const;
  const forward = await compare(sets, grid, { repeats: 6 });
  expect(forward.datasets.map(({ name, results }) => [name, results.ldm.versusFirst?.outcome])).toEqual([
    ['uneven', 'loss'],
    ['easy', 'tie'],
  ]);
  expect(forward.winTieLoss).toEqual({ ldm: { win: 0, tie: 1, loss: 1 } });
  const backward = await compare(sets, { ...grid, models: ['ldm', 'svm'] }, { repeats: 6 });
  expect(backward.winTieLoss).toEqual({ svm: { win: 1, tie: 1, loss: 0 } });
});

test('the result is plain JSON that the seed fixes, whatever the threads', async () => {
  const run = async (threads: number, seed: number) => {
    const seen: Progress[] = [];
    const onProgress = (progress: Progress) => seen.push(progress);
    const result = await compare(blobs(150, 3), { gamma: 1 }, { repeats: 3, threads, seed, onProgress });
    expectSteadyProgress(seen, ['comparing']);
    return result;
  };
  const one = await run(1, 0);
  expect(JSON.parse(JSON.stringify(await run(2, 0)))).toEqual(one);
  expect((await run(2, 1)).datasets).not.toEqual(one.datasets);
});

test('one repeat has no spread, and proves nothing', async () => {
  const { ldm } = (await compare(data, { kernel: 'linear' }, { repeats: 1 })).datasets[0].results;
  expect(ldm).toMatchObject({ std: 0, versusFirst: { outcome: 'tie' } });
});

test('an abort ends a comparison', async () => {
  const options = { repeats: 5000, threads: 2, signal: AbortSignal.timeout(200) };
  await expect(compare(data, {}, options)).rejects.toMatchObject({ name: 'TimeoutError' });
});

test.each([
  [[], {}, {}, /no data/],
  [blobs(6), {}, {}, /at least 4 rows of each class/],
  [data, { models: ['svm', 'svm'] }, {}, /different models/],
  [data, { models: ['svm', 'forest'] }, {}, /"forest"/],
  [data, { model: 'svm' }, {}, /models/],
  [data, {}, { repeats: 0 }, /repeats/],
  [data, {}, { testFraction: 1 }, /testFraction/],
])('bad request %# is refused with its cause', async (input, grid, options, message) => {
  expect(await refusalOf(() => compare(input, grid as object, options))).toMatch(message);
});
