import type { Decision } from '../../kernel-machines/decision.ts';
import type { TaskName } from '../../model/targets.ts';

/** The kernels by LIBSVM's names for them. */
export const KERNELS = {
  linear: 'linear',
  polynomial: 'poly',
  rbf: 'rbf',
  sigmoid: 'sigmoid',
  precomputed: 'precomputed',
} as const;

/** In the order of svm-train's -s. */
export const SVM_TYPES = {
  c_svc: 'classification',
  nu_svc: 'classification',
  one_class: 'anomaly',
  epsilon_svr: 'regression',
  nu_svr: 'regression',
} as const;

export type SvmType = keyof typeof SVM_TYPES;

export const taskField = (task: TaskName): Pick<ImportedSpec, 'task'> => (task === 'classification' ? {} : { task });

/** All that a model file tells of how it was trained. */
export interface ImportedSpec {
  readonly model: 'libsvm' | 'liblinear';
  /** The file's `svm_type` or `solver_type`. */
  readonly type: string;
  /** Absent for a classifier. */
  readonly task?: 'regression' | 'anomaly';
  readonly kernel: (typeof KERNELS)[keyof typeof KERNELS];
  readonly gamma?: number;
  readonly degree?: number;
  readonly coef0?: number;
  readonly probability: boolean;
}

/** A LIBSVM or LIBLINEAR model. Classes keep the file's order, since that breaks ties. */
export interface ModelFile {
  spec: ImportedSpec;
  /** Empty unless it is a classifier. */
  labels: number[];
  supportVectors: number | null;
  /** The feature indices that the model uses, ascending. The decision has one column for each. */
  features: Int32Array;
  /** LIBSVM has an output for each pair of classes, and LIBLINEAR one a class; with fewer than three, one. A pair's is positive for its first class. */
  decision: Decision;
  /** LIBSVM's probA and probB, in turn for each pair. */
  sigmoids?: Float64Array;
  /** A regression's probA: the scale of a Laplace distribution of its residuals. */
  laplaceScale?: number;
}
