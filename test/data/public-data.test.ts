import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { encodeClasses } from '../../src/data/classes.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';
import { inputWidth } from '../../src/data/preparation/shape.ts';
import { readData } from '../../src/node/read-data.ts';

const folder = fileURLToPath(new URL('../../../shared/data/', import.meta.url));

describe.skipIf(!existsSync(folder))('public data sets (skipped without ../shared/data)', () => {
  test.each([
    ['raw/crx.data', {}, 15, { '+': 307, '-': 383 }],
    ['raw/breast-cancer-wisconsin.data', {}, 9, { 2: 458, 4: 241 }],
    ['raw/wdbc.data', { label: 2 }, 30, { B: 357, M: 212 }],
    ['raw/plrx.txt', {}, 12, { 1: 130, 2: 52 }],
    ['raw/seeds_dataset.txt', {}, 7, { 1: 70, 2: 70, 3: 70 }],
    [
      'raw/fruit_data_with_colors.txt',
      { label: 'fruit_name', ignore: '1,3' },
      4,
      { apple: 19, lemon: 16, mandarin: 5, orange: 19 },
    ],
    ['raw/vote.arff', {}, 16, { democrat: 267, republican: 168 }],
    ['raw/credit-g.arff', {}, 20, { bad: 300, good: 700 }],
    ['raw/Corel5k-test-sparse.arff', { label: 500, ignore: '501-873' }, 499, { 0: 490, 1: 10 }],
    ['raw/winequality-red.csv', {}, 11, { 3: 10, 4: 53, 5: 681, 6: 638, 7: 199, 8: 18 }],
    ['raw/bank.csv.gz', {}, 16, { no: 4000, yes: 521 }],
    ['raw/kaggle-breast-cancer.csv', { label: 'diagnosis' }, 30, { B: 357, M: 212 }],
    ['raw/svmlight_classification.txt', {}, 21, { 1: 2, 2: 2, 3: 1, 4: 1 }],
    ['raw/Raisin_Dataset.xlsx', {}, 7, { 0: 450, 1: 450 }],
    ['raw/iris.npz', {}, 4, { 0: 35, 1: 35, 2: 34 }],
    ['uci/colic.ORIG.csv', {}, 17, { '-1': 128, 1: 77 }],
    ['uci/clean1.csv.gz', {}, 166, { '-1': 269, 1: 207 }],
    ['libsvm/rcv1-piece.gz', {}, 47117, { '-1': 541, 1: 459 }],
  ])('%s has its published width and classes', async (file, options, width, counts) => {
    const data = await readData(folder + file, options);
    const { classes, classIndex } = encodeClasses(data);
    expect(Object.fromEntries(classes.map((label, c) => [label, classIndex.filter((k) => k === c).length]))).toEqual(
      counts,
    );
    expect(inputWidth(fitPreparation(data, 'minmax').preparation)).toBe(width);
  });

  test('MNIST takes its labels from a second file', async () => {
    const data = await readData(`${folder}mnist/t10k-images-idx3-ubyte.gz`, {
      labels: `${folder}mnist/t10k-labels-idx1-ubyte.gz`,
    });
    expect([data.x.shape, data.y?.slice(0, 5)]).toEqual([
      [10000, 784],
      [7, 2, 1, 0, 4],
    ]);
  });
});
