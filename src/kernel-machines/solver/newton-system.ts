import type { Work } from '../../compute/job.ts';
import type { Reached } from './solution.ts';

/**
 * A dual point and the weights that go with it. With a kernel matrix `primal` is `a` itself. With the linear kernel
 * it is w, kept apart: on a column of large numbers, Σ aᵢxᵢ cancels so badly that its scores would be noise.
 */
export interface Iterate {
  a: Float64Array;
  primal: Float64Array;
}

/** Gives the step (K + diag(d))⁻¹·x. With `from`, the step also closes what lies between that iterate's two halves. */
export type NewtonStep = (x: Float64Array, from?: Iterate) => Work<Iterate>;

/** The linear algebra of a problem that has no variance term. */
export interface NewtonSystem<Result extends Reached> {
  /** The kernel's largest diagonal entry. */
  largestNorm: number;
  /** The size of the entries whose rounding can keep the matrix from being factored. */
  roundingScale: number;
  /** Weights to start from beside `a`. */
  primalFor(a: Float64Array): Float64Array;
  /** w·φᵢ */
  scores(primal: Float64Array): Work<Float64Array>;
  /** The inner product of two weight vectors, given the second's scores. */
  inner(one: Float64Array, other: Float64Array, otherScores: Float64Array): number;
  /** Nothing if K + diag(d) is not positive definite. */
  factor(d: Float64Array): Work<NewtonStep | undefined>;
  /** Certifies it, taking no step. */
  assess(iterate: Iterate): Work<Result>;
}
