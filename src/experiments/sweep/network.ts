import { dot, nonZeroPositions, range, scaled, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { bestRidge } from '../../kernel-machines/ridge/leave-one-out.ts';
import { KernelSpace } from '../../kernel-machines/solver/kernel-space.ts';
import type { DualPoint, Problem } from '../../kernel-machines/solver/problem.ts';
import { coefficientsOf } from '../../kernel-machines/solver/problem.ts';
import type { Solution, SolverContext } from '../../kernel-machines/solver/solution.ts';
import { Solver } from '../../kernel-machines/solver/solver.ts';
import type { FeatureSpace, Members, SpaceMaker } from './features.ts';

/** The paper's RBF network: f(x) = Σⱼ weights[j]·φⱼ(x) + intercept, with a weight for every training row. */
export interface Network {
  weights: Float64Array;
  intercept: number;
  /** ‖w‖ */
  norm: number;
  supportVectors: number;
  solution: Solution;
}

/** Turns one row's distances into its φ. */
export function activate(distances: Float64Array, delta: number, out: Float64Array): Float64Array {
  for (let j = 0; j < out.length; j++) out[j] = Math.exp(-delta * distances[j]);
  return out;
}

/** A linear machine in a space of `members`, which are among the `count` rows that have activations. */
export function* fitNetwork(
  context: SolverContext,
  { gram, scoreOf }: FeatureSpace,
  count: number,
  members: Members,
  { problem, start }: { problem: Problem; start: DualPoint },
): Work<Network> {
  const solver = new Solver(new KernelSpace(context, { first: { gram, entryError: 0 } }));
  const solution = yield* solver.solve(problem, start);
  const { rescale, intercept: free } = solution.certificate;
  const coefficients = scaled(coefficientsOf(problem, solution), rescale);
  const { weights: own, constant, norm } = scoreOf(coefficients);
  const weights = new Float64Array(count);
  for (const [j, row] of members.rows.entries()) weights[row] = own[j];
  const intercept = constant + (members.intercept === 'penalized' ? sum(coefficients) : rescale * free);
  return { weights, intercept, norm, supportVectors: nonZeroPositions(coefficients).length, solution };
}

/** As shares of the rows' mean squared length: from 4⁻¹² to 1. */
const RIDGE_SHARES = Array.from({ length: 13 }, (_, step) => 4 ** (step - 12));

/**
 * Least squares, with a penalized intercept and the ridge whose left-out error is least, searching from `step`.
 * It gives each row's exact margin under the fit to all other rows, over the whole fit's ‖w‖. The row stays a centre.
 */
export function* leaveOneOut(
  workspace: Workspace,
  spaceOf: SpaceMaker,
  activations: Submatrix,
  { y, weights }: { y: Float64Array; weights: Float64Array },
  step: number = 5,
): Work<{ margins: Float64Array; step: number; ridge: number }> {
  const { gram, scoreOf } = yield* spaceOf(workspace, activations, {
    rows: range(y.length),
    weights,
    intercept: 'penalized',
  });
  const block = { values: gram.values as Float64Array, stride: gram.stride };
  const meanSquare = sum(y.map((_, i) => block.values[i * block.stride + i])) / y.length;
  const ridges = RIDGE_SHARES.map((share) => share * meanSquare);
  const fit = yield* bestRidge(workspace, { gram: block, targets: [y], weights, ridges }, step);
  const { norm } = scoreOf(fit.coefficients[0]);
  return {
    margins: fit.leftOutErrors[0].map((error, i) => (1 - y[i] * error) / norm),
    step: fit.step,
    ridge: ridges[fit.step],
  };
}

/** The signed distance of φ from the hyperplane. */
export const distanceOf = ({ weights, intercept, norm }: Network, phi: Float64Array): number =>
  (dot(weights, phi) + intercept) / norm;
