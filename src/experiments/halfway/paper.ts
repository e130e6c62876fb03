// Szymanski et al. (2017), "Effects of the optimisation of the margin distribution on generalisation in
// deep architectures".

export const NET_KINDS = ['small', 'large', 'cnn'] as const;
export type NetKind = (typeof NET_KINDS)[number];

/** The mean and the deviation of the test error over ten trials, in percent. */
type Published = [mean: number, std: number];

export interface PaperSet {
  title: string;
  batchSize: number;
  validationFraction: number;
  /** Table 1. */
  errors: Record<NetKind, { softmax: Published; halfway: Published }>;
}

export const PAPER_PROTOCOL = { epochs: 2000, trials: 10 };

export const PAPER_SETS: Record<string, PaperSet> = {
  mnist: {
    title: 'MNIST',
    batchSize: 500,
    validationFraction: 5000 / 60_000,
    errors: {
      small: { softmax: [2.26, 0.09], halfway: [2.32, 0.11] },
      large: { softmax: [1.96, 0.11], halfway: [1.62, 0.12] },
      cnn: { softmax: [0.62, 0.05], halfway: [0.55, 0.04] },
    },
  },
  smallnorb: {
    title: 'smallNORB',
    batchSize: 405,
    validationFraction: 4860 / 24_300,
    errors: {
      small: { softmax: [31.99, 2.75], halfway: [31.75, 5.56] },
      large: { softmax: [27.84, 3.55], halfway: [22.64, 1.5] },
      cnn: { softmax: [12.51, 1.07], halfway: [11.01, 1.16] },
    },
  },
  cifar10: {
    title: 'CIFAR-10',
    batchSize: 500,
    validationFraction: 5000 / 50_000,
    errors: {
      small: { softmax: [50.12, 0.5], halfway: [51.65, 0.69] },
      large: { softmax: [51.29, 0.49], halfway: [46.6, 0.43] },
      cnn: { softmax: [30.06, 0.94], halfway: [27.83, 0.47] },
    },
  },
};
