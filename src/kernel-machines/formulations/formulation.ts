import type { OptionTable } from '../../model/spec-option.ts';
import type { TaskName } from '../../model/targets.ts';
import type { HingePenalties } from '../solver/averaged-sgd.ts';
import type { Problem } from '../solver/problem.ts';
import type { KernelName } from '../spec.ts';

export type MachineName = 'svm' | 'ldm' | 'odm';

/** The rows of one problem. A target is ±1 for a class, a regression's scaled value, or 1 for a normal row. */
export interface ProblemRows {
  targets: Float64Array;
  weights: Float64Array;
}

/** The options of every formulation that bear on its problem. */
export interface Shared {
  intercept: 'free' | 'penalized' | 'none';
  tol: number;
}

/** What defaults depend on. Each is worked out only if it is asked for. */
export interface DataFacts {
  rows: number;
  /** The mean total weight of a problem's rows. */
  weight(): number;
  /** The default γ of a kernel. */
  gamma(kernel: KernelName): number;
  meanDistance(): number;
}

type Given<Own> = Partial<Own> & { kernel: KernelName };

/** One model for one task: its options, and the problem that they make. `Own` are its `penalties`, filled in. */
export interface Formulation<Own extends object = object> {
  model: MachineName;
  task: TaskName;
  /** An option whose presence chooses this one over the next of the same model and task. */
  selectedBy?: string;
  /** The options that leave the kernel matrix as it is, so that a grid of them shares one. */
  penalties: OptionTable;
  /** Its intercept, and any common option for which it has a default of its own. */
  settings: OptionTable;
  /** The defaults that are not constants. One that gives undefined leaves its option out. */
  defaults?(given: Given<Own>, data: DataFacts): Record<string, () => unknown>;
  /** The penalties that `tune` tries, the simplest model's first. */
  grid?(given: Given<Own>, data: DataFacts): Record<string, number[]>;
  /** A grid is solved in ascending order of these, each point starting from the solution of the last. */
  path?(spec: Own, totalWeight: number): number[];
  /** Why the rows admit no solution, where that can be seen without solving. */
  refusal?(spec: Own & Shared, rows: ProblemRows): string | undefined;
  problem(spec: Own & Shared, rows: ProblemRows): Problem;
  /** What would make a slow problem easier. */
  remedies(spec: Own): string[];
  /** Present if averaged SGD can train it. */
  stochastic?(spec: Own, totalWeight: number): HingePenalties;
}
