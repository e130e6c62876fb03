import { InputError } from '../../base/errors.ts';
import { pick, range, sum } from '../../base/vectors.ts';
import type { Block } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Matrix } from '../../data/types.ts';
import { hingeProblem } from '../../kernel-machines/formulations/losses.ts';
import { feasibleStart } from '../../kernel-machines/solver/problem.ts';
import { summarizeMargins } from '../../margin/index.ts';
import { Distances } from './distances.ts';
import { activate, distanceOf, fitNetwork, lineOf, type Network } from './network.ts';
import type { HeldOutMargins, SweepPoint, SweepProtocol } from './result.ts';

export interface SignedRows {
  matrix: Matrix;
  /** ±1; or 0 for a label that training never saw, which makes the row an error. */
  y: Float64Array;
  weights: Float64Array;
}

export interface SweepPlan extends SweepProtocol {
  deltas: number[];
  unit: number;
  /** Each list is empty, or tests every training row once. */
  rowFolds: Split[];
  groupFolds: Split[];
  onShare(share: number): void;
}

/** Test rows are scored so many at a time, so there can be any number of them. */
const TEST_BATCH = 512;

/** Fits the rows `members` at each δ in turn. */
type Fitter = (delta: number) => Work<Network>;

function fitterOf(workspace: Workspace, plan: SweepPlan, train: SignedRows, phi: Block, members: Int32Array): Fitter {
  const context = { workspace, seed: plan.seed, onShare() {} };
  const rows = { targets: pick(train.y, members), weights: pick(train.weights, members) };
  const problem = hingeProblem({ intercept: 'free', tol: plan.tol }, rows, plan.C);
  let start = feasibleStart(problem);
  return function* (delta) {
    const network = yield* workspace.scoped(fitNetwork(context, phi, train.y.length, members, problem, start));
    if (!(network.norm > 1e-9 && Number.isFinite(network.norm))) {
      throw new InputError(
        `At δ = ${delta} the SVM finds no direction that parts the classes, so there are no margins. ` +
          'Check that their rows differ, or leave this δ out of `deltas`.',
      );
    }
    start = network.solution;
    return network;
  };
}

function heldOutOf(margins: Float64Array, weights: Float64Array): HeldOutMargins {
  const { errorRate, mean, variance, nmv } = summarizeMargins(margins, { weights });
  return { errorRate, mean, variance, nmv, meanOverDeviation: variance > 0 ? mean / Math.sqrt(variance) : null };
}

function* testErrors(
  { heap }: Workspace,
  distances: Distances,
  { matrix, y, weights }: SignedRows,
  { deltas, unit, onShare }: SweepPlan,
  networks: Network[],
): Work<number[]> {
  const wrong = deltas.map(() => 0);
  const phi = new Float64Array(networks[0].weights.length);
  const all = range(y.length);
  for (let first = 0; first < y.length; first += TEST_BATCH) {
    const rows = all.subarray(first, first + TEST_BATCH);
    const mark = heap.mark();
    const block = yield* distances.from(matrix, rows);
    for (const [line, row] of rows.entries()) {
      for (const [at, delta] of deltas.entries()) {
        const margin = y[row] * distanceOf(networks[at], activate(lineOf(block, line), delta / unit, phi));
        if (margin <= 0) wrong[at] += weights[row];
      }
      yield;
    }
    heap.release(mark);
    onShare((deltas.length + (first + rows.length) / y.length) / (deltas.length + 1));
  }
  const total = sum(weights);
  return wrong.map((weight) => weight / total);
}

/** Every distance is computed once, and serves all δ and all folds. */
export function* measure(
  workspace: Workspace,
  plan: SweepPlan,
  train: SignedRows,
  test: SignedRows,
): Work<SweepPoint[]> {
  const { y, weights } = train;
  const all = range(y.length);
  const distances = new Distances(workspace, train.matrix);
  const among = yield* distances.from(train.matrix, all);
  const phi = { values: new Float64Array(y.length ** 2), stride: y.length };
  const [whole, rowFolds, groupFolds] = [[{ train: all, test: all }], plan.rowFolds, plan.groupFolds].map((splits) =>
    splits.map((split) => ({ fitAt: fitterOf(workspace, plan, train, phi, split.train), scored: split.test })),
  );

  const networks: Network[] = [];
  const points: Omit<SweepPoint, 'delta' | 'testError'>[] = [];
  for (const delta of plan.deltas) {
    for (const row of all) {
      activate(lineOf(among, row), delta / plan.unit, lineOf(phi, row));
      yield;
    }
    const fits: Network[] = [];
    const marginsFrom = function* (folds: typeof whole): Work<Float64Array> {
      const margins = new Float64Array(y.length);
      for (const { fitAt, scored } of folds) {
        const network = yield* fitAt(delta);
        fits.push(network);
        for (const row of scored) margins[row] = y[row] * distanceOf(network, lineOf(phi, row));
      }
      return margins;
    };
    const { mean, variance, nmv } = summarizeMargins(yield* marginsFrom(whole), { weights });
    const heldOut = rowFolds.length > 0 ? heldOutOf(yield* marginsFrom(rowFolds), weights) : null;
    const heldOutGroups = groupFolds.length > 0 ? heldOutOf(yield* marginsFrom(groupFolds), weights) : null;
    const { norm, supportVectors } = fits[0];
    const gap = Math.max(...fits.map(({ solution }) => solution.certificate.gap));
    const converged = fits.every(({ solution }) => solution.stop === 'converged');
    networks.push(fits[0]);
    points.push({
      geometricMargin: 2 / norm,
      mean,
      variance,
      nmv,
      supportVectors,
      heldOut,
      heldOutGroups,
      gap,
      converged,
    });
    plan.onShare(points.length / (plan.deltas.length + 1));
  }
  const errors = yield* testErrors(workspace, distances, test, plan, networks);
  return points.map((point, at) => ({ delta: plan.deltas[at], testError: errors[at], ...point }));
}
