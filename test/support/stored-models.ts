import { train } from '../../src/index.ts';
import { blobs, curve } from './data.ts';

const [two, many] = [blobs(40), blobs(72, 6)];
const sparse = {
  ...two,
  x: two.x.map((row, at) => [...row, ...row, ...row].map((value, j) => (j % 5 === at % 5 ? value : 0))),
};
const KERNELS = ['rbf', 'laplacian', 'exponential', 'poly', 'sigmoid', 'linear'];
const CASES = [
  ...KERNELS.flatMap((kernel) => [
    [two, { model: 'svm', kernel }],
    [sparse, { model: 'svm', kernel, scale: 'none' }],
  ]),
  [
    { ...two, x: two.x.map((a) => two.x.map((b) => a[0] * b[0] + a[1] * b[1])) },
    { model: 'svm', kernel: 'precomputed' },
  ],
  [many, { model: 'ldm', probability: true }],
  [blobs(72, 7), { model: 'odm', kernel: 'linear' }],
  [many, { model: 'svm', multiclass: 'one-vs-rest' }],
  [curve(40), { model: 'ldm' }],
  [two, { task: 'anomaly' }],
  [many, { model: 'adaboost', rounds: 5 }],
  [many, { model: 'trees', rounds: 12 }],
  [curve(40), { model: 'trees', rounds: 12 }],
  [many, {}],
  [curve(40), {}],
];

/** It is also run as text, where only `marginkit` is at hand. */
export async function answersOf(model, x) {
  const probabilities =
    model.spec.probability || model.spec.chosen ? model.task === 'classification' && model.probabilities(x) : false;
  const labels = model.task === 'regression' ? [] : [model.predict(x), await model.predictAsync(x)];
  return { labels, numbers: [model.scores(x), probabilities || []].flat(2) };
}

/** A model of every kind but the nets, with some rows and its answers for them. */
export const storedModels = () =>
  Promise.all(
    CASES.map(async ([data, spec]) => {
      const [model, x] = [await train(data, spec), data.x.slice(0, 8).map((row) => row.map((value) => 0.9 * value))];
      return { model: model.toJSON(), x, answers: await answersOf(model, x) };
    }),
  );
