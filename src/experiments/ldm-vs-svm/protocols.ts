import type { Entrant } from '../contest/task.ts';

const powersOfTwo = (...exponents: number[]): number[] => exponents.map((exponent) => 2 ** exponent);

const PAPER = { intercept: 'none', C: [10, 50, 100] };
const QUOTED = powersOfTwo(-8, -5, -2);
const WIDE = powersOfTwo(-5, -3, -1, 1, 3, 5, 7);

/** The columns of the table. */
export const PROTOCOLS = {
  'SVM paper': { model: 'svm', ...PAPER },
  'LDM paper': { model: 'ldm', ...PAPER, lambda1: QUOTED, lambda2: QUOTED },
  'SVM fair': { model: 'svm', intercept: 'penalized', C: WIDE },
  'LDM relative': {
    model: 'ldm',
    intercept: 'penalized',
    C: WIDE,
    varianceWeight: [1 / 16, 1 / 2, 4],
    meanWeight: [0, 1 / 8, 1],
  },
  ODM: { model: 'odm', intercept: 'penalized', lambdaPerRow: WIDE, mu: [0.2, 0.8], theta: [0, 0.3, 0.6] },
} satisfies Record<string, Entrant>;

export type Column = keyof typeof PROTOCOLS;
export const COLUMNS = Object.keys(PROTOCOLS) as Column[];

export const KERNELS = { linear: { kernel: 'linear' }, RBF: { kernel: 'rbf', width: [4, 2, 1, 1 / 2, 1 / 4] } };
export type TableKernel = keyof typeof KERNELS;

/** The pairs of columns that are tested, the challenger first. */
export const MATCHES: [Column, Column][] = [
  ['LDM paper', 'SVM paper'],
  ['SVM fair', 'SVM paper'],
  ['LDM relative', 'SVM paper'],
  ['LDM relative', 'SVM fair'],
  ['ODM', 'SVM fair'],
  ['ODM', 'LDM relative'],
];
