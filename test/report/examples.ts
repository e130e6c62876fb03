import { type Assessment, assess } from '../../src/model/assessment.ts';
import type { Comparison, DatasetComparison, ModelResult } from '../../src/selection/comparison-result.ts';

export interface Example {
  classes?: string[];
  /** Makes the model linear. */
  columns?: string[];
  rows?: number;
}

/** Evenly spread in 0..1, without a generator. */
const uniform = (i: number, step: number) => ((i + 1) * Math.sqrt(step)) % 1;
const normal = (i: number) => Math.sqrt(-2 * Math.log(uniform(i, 2))) * Math.cos(2 * Math.PI * uniform(i, 3));

/** Made-up margins. On its training rows the SVM has a spike at exactly 1. */
export function madeUpMargins(model: string, part: 'train' | 'test', rows: number): number[] {
  return Array.from({ length: rows }, (_, i) => {
    if (part === 'test') return (model === 'svm' ? 0.75 : 0.62) * normal(i) + 0.75;
    if (model === 'svm') return i % 5 < 3 ? 1 : 1.2 + 0.55 * normal(i);
    return 1.05 + 0.25 * normal(i);
  });
}

export function assessment(name: string, margins: number[], example: Example = {}): Assessment {
  const { classes = ['mine', 'rock'], columns } = example;
  const truth = Int32Array.from(margins, (_, i) => Math.floor(uniform(i, 7) ** 1.2 * classes.length));
  const rival = (actual: number, i: number) => (actual + 1 + (i % Math.min(3, classes.length - 1))) % classes.length;
  const pairs = classes.flatMap((first, i) => classes.slice(i + 1).map((second): [string, string] => [first, second]));
  const spec = { model: name, kernel: columns ? 'linear' : 'rbf', C: 10, gamma: 0.2718281, scale: 'minmax', tol: 1e-3 };
  return assess({
    name,
    classes,
    truth,
    predicted: truth.map((actual, i) => (margins[i] > 0 ? actual : rival(actual, i))),
    margins,
    model: {
      spec,
      featureNames: columns ?? [],
      weightNorm: classes.length === 2 ? 8 : null,
      linearWeights: columns
        ? pairs.map((pair, p) => ({ classes: pair, weights: columns.map((_, i) => normal(i + p)), intercept: -0.4 }))
        : null,
      fit: { objective: 1, gap: 0, converged: true, supportVectors: 1, warnings: [], notices: [] },
    },
  });
}

export function dataset(name: string, outcome: 'win' | 'tie' | 'loss', example: Example = {}): DatasetComparison {
  const { rows = 208 } = example;
  const difference = { win: 0.02, tie: 0.004, loss: -0.03 }[outcome];
  const result = (model: string, mean: number, versusFirst: ModelResult['versusFirst']): ModelResult => ({
    mean,
    std: 0.031,
    values: [mean - 0.031, mean, mean + 0.031],
    accuracies: [mean - 0.031, mean, mean + 0.031],
    versusFirst,
    firstSplit: {
      train: assessment(model, madeUpMargins(model, 'train', rows / 2), example),
      test: assessment(model, madeUpMargins(model, 'test', rows / 2), example),
    },
  });
  const p = { win: 0.012, tie: 0.4, loss: 1e-6 }[outcome];
  return {
    name,
    rows,
    features: example.columns?.length ?? 60,
    results: { svm: result('svm', 0.84, null), ldm: result('ldm', 0.84 + difference, { difference, p, outcome }) },
  };
}

export function comparison(datasets: DatasetComparison[]): Comparison {
  const count = (outcome: string) => datasets.filter((one) => one.results.ldm.versusFirst?.outcome === outcome).length;
  return {
    format: 'marginkit-comparison',
    formatVersion: 1,
    protocol: { models: ['svm', 'ldm'], metric: 'accuracy', repeats: 3, folds: 5, testFraction: 0.5, seed: 0 },
    datasets,
    winTieLoss: { ldm: { win: count('win'), tie: count('tie'), loss: count('loss') } },
    warnings: [],
    notices: [],
  };
}
