import type { Scale } from '../data/preparation/scaling.ts';
import type { Multiclass } from '../model/decoders/scheme.ts';
import type { Transform } from '../model/logarithms.ts';
import type { TaskName } from '../model/targets.ts';

export type KernelName = 'linear' | 'rbf' | 'laplacian' | 'exponential' | 'poly' | 'sigmoid' | 'precomputed' | 'custom';

/** What SVM, LDM and ODM have in common. */
export interface KernelMachineSpec {
  /**
   * By default `regression` where the labels are a quantity, and else `classification`. `anomaly` needs no labels, and
   * is for SVM and ODM.
   */
  task?: TaskName;
  /** For a regression: `log` fits the label's logarithm, and `auto` does so if that is better on held-out rows. Answers stay in the label's units. By default `none`. */
  transform?: Transform;
  /**
   * `linear` a·b, `rbf` exp(−γ‖a−b‖²), `laplacian` exp(−γ‖a−b‖₁), `exponential` exp(−γ‖a−b‖),
   * `poly` (γ a·b + coef0)^degree, `sigmoid` tanh(γ a·b + coef0). With `precomputed`, each row of x holds its kernel values against every training row.
   * With `custom`, pass the function as the `kernel` option. `rbf` by default.
   */
  kernel?: KernelName;
  /** The kernel's γ. By default 1 / the sum of the scaled columns' variances, or for `laplacian` of their mean absolute deviations. */
  gamma?: number;
  /** The `poly` kernel's degree; 3 by default. */
  degree?: number;
  /** The constant of the `poly` and `sigmoid` kernels; 0 by default. */
  coef0?: number;
  /** Numbers by name, which a `custom` kernel gets as its third argument. In a grid, each may be a list. */
  kernelParameters?: Readonly<Record<string, number>>;
  /** Makes each row of a class count this many times. `balanced` gives every class the same total. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** Also fit probabilities, on five held-out folds. Training takes about four times as long. */
  probability?: boolean;
  /** How more than two classes are told apart; `one-vs-one` by default. */
  multiclass?: Multiclass;
  /** For a regression: an error up to this size costs nothing. It is in the scaled label's units, and 0.1 by default. */
  epsilon?: number;
  /** For anomalies: the share of new, normal rows to flag; 0.05 or `nu` by default. With null, the score is f(x) itself. */
  contamination?: number | null;
  /**
   * How number columns are scaled: `robust` by default, and `standard` for anomalies. Unless it is `none`, a
   * regression's label is standardised too. The model stores all this and applies it itself.
   */
  scale?: Scale;
  /** The relative duality gap at which to stop; 0.001 by default. */
  tol?: number;
  /**
   * `dcd`, which `auto` picks, is dual coordinate descent. `qp` is an active-set method for up to 400 rows.
   * Two are approximate: `asgd`, averaged SGD for the linear kernel, and `nystrom`, for any other.
   */
  solver?: 'auto' | 'dcd' | 'qp' | 'asgd' | 'nystrom';
  /** For `asgd`: the most passes over the rows; 50 by default. */
  epochs?: number;
  /** For `nystrom`: how many random rows stand in for all. 512 by default. */
  landmarks?: number;
}

/** The support vector machine: it makes the smallest margins large. */
export interface SvmSpec extends KernelMachineSpec {
  model: 'svm';
  /** What a margin below 1 costs. `'inf'` forbids one: the hard margin. 1 by default. */
  C?: number | 'inf';
  /**
   * The least share of the rows that are support vectors, and the most that are margin errors. It takes the place of
   * `C` in ν-SVC and of `epsilon` in ν-SVR. For anomalies it is the contamination by default.
   */
  nu?: number;
  /** `free`, the default, is LIBSVM's. `penalized` is a constant feature of 1, which counts in ‖w‖. */
  intercept?: 'free' | 'penalized' | 'none';
}

/** The Large margin Distribution Machine: it also raises the margins' mean and lowers their variance. */
export interface LdmSpec extends KernelMachineSpec {
  model?: 'ldm';
  /** What a margin below 1 costs. `'inf'` forbids one: the hard margin. 2 by default, and 1 for a regression. */
  C?: number | 'inf';
  /** `penalized`, the default, is a constant feature of 1, which counts in ‖w‖. The paper has `none`. */
  intercept?: 'penalized' | 'none';
  /** How hard to pull the margins together; 0 leaves their variance free. The paper's λ₁ is this × C × rows. */
  varianceWeight?: number;
  /** How hard to push the mean margin up. The paper's λ₂ is this × C × rows. */
  meanWeight?: number;
  /** The paper's λ₁, in place of `varianceWeight`. It acts only once it nears C × rows. */
  lambda1?: number;
  /** The paper's λ₂, in place of `meanWeight`. */
  lambda2?: number;
}

/** The Optimal margin Distribution Machine: it pins the margins to a band around 1. It has no `asgd` solver. */
export interface OdmSpec extends KernelMachineSpec {
  model: 'odm';
  /** `penalized`, the default, is a constant feature of 1, which counts in ‖w‖. The paper has `none`. */
  intercept?: 'penalized' | 'none';
  /** What straying from the band costs. It weighs a mean over the rows, so its default grows with their number. */
  lambda?: number;
  /** What a margin above the band costs, relative to one as far below it. */
  mu?: number;
  /** The band is 1 ± θ, for 0 ≤ θ < 1. Rows inside it cost nothing and are not support vectors. */
  theta?: number;
}

export type MachineSpec = SvmSpec | LdmSpec | OdmSpec;

type AlwaysFilled =
  'model' | 'task' | 'kernel' | 'classWeight' | 'probability' | 'scale' | 'tol' | 'solver' | 'intercept';
type Filled<Spec extends MachineSpec, Own extends keyof Spec> = Spec & Required<Pick<Spec, AlwaysFilled | Own>>;

/** A spec with every option that applies to it filled in, and no other. The type is that of a classifier with a `C`, or of ODM. */
export type FilledMachineSpec =
  Filled<SvmSpec, 'C'> | Filled<LdmSpec, 'C'> | Filled<OdmSpec, 'lambda' | 'mu' | 'theta'>;
