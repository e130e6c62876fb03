import { totalVariance } from '../data/statistics.ts';
import { sum } from '../data/vectors.ts';
import { weighClasses } from '../model/class-weights.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { FilledMachineSpec, KernelName, MachineSpec } from './spec.ts';

// docs/results.md says how these and the grids were chosen.
export const LDM_DEFAULTS = { C: 1, varianceWeight: 1 / 8, meanWeight: 1 / 2 };
export const ODM_DEFAULTS = { lambdaPerRow: 1 / 8, mu: 0.5, theta: 0.6 };

const COSTS = [1 / 16, 1 / 4, 1, 4, 16, 64, 256];

/** Powers of 4 throughout, so that many of LDM's points share a λ₁, and with it a factorisation. */
export const DEFAULT_GRIDS = {
  svm: { C: COSTS },
  ldm: { C: COSTS, varianceWeight: [1 / 8, 2], meanWeight: [1 / 2] },
  odm: { lambdaPerRow: COSTS.map((cost) => cost / 2), theta: [0.6, 0], mu: [0.5] },
};
/** A line often cannot make the margins alike, so a linear LDM also tries to be nearly an SVM. */
export const LINEAR_LDM_GRID = {
  ...DEFAULT_GRIDS.ldm,
  varianceWeight: [1 / 8, 2, 1 / 128],
  meanWeight: [1 / 2, 1 / 32],
};
/** In units of the default γ. */
export const GAMMA_FACTORS: number[] = [1 / 64, 1 / 16, 1 / 4, 1, 4];

/** What the defaults depend on. */
interface DataFacts {
  rows: number;
  /** The mean weight of a pair of classes. */
  duelWeight: number;
  /** Called only if it is needed. */
  gamma(): number;
}

export const UNKNOWN_DATA: DataFacts = { rows: 0, duelWeight: Number.NaN, gamma: () => Number.NaN };

function factsOf({ classWeight = null }: MachineSpec, set: TrainingSet): DataFacts {
  const { matrix, weights } = set;
  return {
    rows: weights.length,
    get duelWeight(): number {
      const weighed = weighClasses(set, classWeight);
      const present = weighed.members.filter((rows) => rows.length > 0).length;
      return (2 * sum(weighed.weights)) / Math.max(2, present);
    },
    gamma(): number {
      const gamma = 1 / totalVariance(matrix, weights);
      return gamma > 0 && Number.isFinite(gamma) ? gamma : 1;
    },
  };
}

export const hasGamma = (kernel: KernelName): boolean => ['rbf', 'exponential', 'poly', 'sigmoid'].includes(kernel);

export function scaleOf({ kernel, scale = 'minmax' }: MachineSpec): FilledMachineSpec['scale'] {
  return kernel === 'precomputed' ? 'none' : scale;
}

/** As many, up to 512, as keep the features within a gibibyte. */
const defaultLandmarks = (rows: number): number => 64 * Math.max(1, Math.min(8, Math.floor(2 ** 27 / rows / 64)));

export function fillMachineSpec(spec: MachineSpec, data: DataFacts): FilledMachineSpec {
  const { kernel = 'rbf', classWeight = null, probability = false, tol = 1e-3, solver = 'auto' } = spec;
  const shape = {
    kernel,
    ...(hasGamma(kernel) && { gamma: spec.gamma ?? data.gamma() }),
    ...(kernel === 'poly' && { degree: spec.degree ?? 3 }),
    ...((kernel === 'poly' || kernel === 'sigmoid') && { coef0: spec.coef0 ?? 0 }),
  };
  const rest = {
    classWeight,
    probability,
    scale: scaleOf(spec),
    tol,
    solver,
    ...(solver === 'asgd' && { epochs: spec.epochs ?? 50 }),
    ...(solver === 'nystrom' && { landmarks: spec.landmarks ?? defaultLandmarks(data.rows) }),
  };
  if (spec.model === 'svm')
    return { model: 'svm', ...shape, C: spec.C ?? 1, intercept: spec.intercept ?? 'free', ...rest };
  const { intercept = 'penalized' } = spec;
  if (spec.model === 'odm') {
    const {
      lambda = ODM_DEFAULTS.lambdaPerRow * data.duelWeight,
      mu = ODM_DEFAULTS.mu,
      theta = ODM_DEFAULTS.theta,
    } = spec;
    return { model: 'odm', ...shape, lambda, mu, theta, intercept, ...rest };
  }
  const { C, lambda1, lambda2, varianceWeight, meanWeight } = { ...LDM_DEFAULTS, ...spec };
  return {
    model: 'ldm',
    ...shape,
    C,
    ...(lambda1 === undefined ? { varianceWeight } : { lambda1 }),
    ...(lambda2 === undefined ? { meanWeight } : { lambda2 }),
    intercept,
    ...rest,
  };
}

export const fill = (spec: MachineSpec, set: TrainingSet): FilledMachineSpec =>
  fillMachineSpec(spec, factsOf(spec, set));

export function defaultGrid(spec: MachineSpec, set: TrainingSet): Record<string, number[]> {
  const data = factsOf(spec, set);
  const times = (unit: number, factors: number[]): number[] => factors.map((factor) => factor * unit);
  const isOpen = hasGamma(spec.kernel ?? 'rbf') && spec.gamma === undefined;
  const widths = isOpen && { gamma: times(data.gamma(), GAMMA_FACTORS) };
  if (spec.model === 'svm') return { ...DEFAULT_GRIDS.svm, ...widths };
  if (spec.model === 'odm') {
    const { lambdaPerRow, ...band } = DEFAULT_GRIDS.odm;
    return { lambda: times(data.duelWeight, lambdaPerRow), ...band, ...widths };
  }
  const { C, varianceWeight, meanWeight } = spec.kernel === 'linear' ? LINEAR_LDM_GRID : DEFAULT_GRIDS.ldm;
  return {
    C,
    ...(spec.lambda1 === undefined && { varianceWeight }),
    ...(spec.lambda2 === undefined && { meanWeight }),
    ...widths,
  };
}
