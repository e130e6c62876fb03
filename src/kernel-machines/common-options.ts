import * as z from 'zod/mini';
import {
  CLASSIFIER_OPTIONS,
  choice,
  count,
  MULTICLASS,
  numeric,
  positive,
  SCALE,
  share,
  TRANSFORM,
} from '../model/spec-check.ts';
import type { OptionTable, SpecOption } from '../model/spec-option.ts';
import type { TaskName } from '../model/targets.ts';
import { USUAL_CONTAMINATION } from './formulations/options.ts';
import type { KernelName } from './spec.ts';

/** Their kernel matrix is factored, in O(landmarks³). */
export const MAX_LANDMARKS = 10_000;

export const KERNEL: SpecOption = {
  ...choice(['linear', 'rbf', 'laplacian', 'exponential', 'poly', 'sigmoid', 'precomputed', 'custom']),
  help: 'linear, rbf, laplacian, exponential, poly, sigmoid or precomputed',
  default: 'rbf',
};

const gamma = numeric(positive(), "the kernel's γ", "from the scaled columns' variances");
const degree = count(100, "the poly kernel's degree", 3);
const coef0 = numeric(z.number('a number'), 'the constant of the poly and sigmoid kernels', 0);

const BY_NAME = 'numbers by name, such as { width: 2 }';

export const KERNEL_OPTIONS: Readonly<Record<KernelName, OptionTable>> = {
  linear: {},
  rbf: { gamma },
  laplacian: { gamma },
  exponential: { gamma },
  poly: { gamma, degree, coef0 },
  sigmoid: { gamma, coef0 },
  precomputed: {},
  custom: {
    kernelParameters: {
      schema: z.record(z.string(), z.number(BY_NAME), BY_NAME),
      help: "a custom kernel's numbers",
      hasNoFlag: true,
    },
  },
};

export const hasGamma = (kernel: KernelName): boolean => 'gamma' in KERNEL_OPTIONS[kernel];

const SHARE = 'a number between 0 and 1';

export const TASK_OPTIONS: Readonly<Record<TaskName, OptionTable>> = {
  classification: { ...CLASSIFIER_OPTIONS, multiclass: MULTICLASS, scale: SCALE },
  regression: { transform: TRANSFORM, scale: SCALE },
  anomaly: {
    contamination: numeric(
      z.union([share(SHARE), z.null()], SHARE),
      'the share of new, normal rows to call anomalies',
      USUAL_CONTAMINATION,
    ),
    scale: { ...SCALE, default: 'standard' },
  },
};

export const SOLVING_OPTIONS: OptionTable = {
  tol: numeric(share(), 'the relative duality gap at which to stop', 1e-3),
  solver: {
    ...choice(['auto', 'dcd', 'qp', 'asgd', 'nystrom']),
    help: 'auto, dcd, qp, or the approximate asgd (linear) and nystrom',
    default: 'auto',
  },
};

export const SOLVER_OPTIONS: Readonly<Record<string, OptionTable>> = {
  asgd: { epochs: count(100_000, 'the most passes of asgd', 50) },
  nystrom: { landmarks: count(MAX_LANDMARKS, 'how many rows nystrom keeps', 'up to 512') },
};
