import { InputError } from '../../base/errors.ts';
import { pick, range, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Matrix } from '../../data/types.ts';
import { formulationOf } from '../../kernel-machines/formulations/all.ts';
import { feasibleStart } from '../../kernel-machines/solver/problem.ts';
import type { FilledMachineSpec } from '../../kernel-machines/spec.ts';
import { summarizeMargins } from '../../margin/index.ts';
import { Distances } from './distances.ts';
import type { SpaceMaker } from './features.ts';
import { kernelSpace, lineOf, networkSpace } from './features.ts';
import { activate, distanceOf, fitNetwork, leaveOneOut, type Network } from './network.ts';
import type { HeldOutMargins, PointWithMargins, SweepMargins, SweepPoint, SweepProtocol } from './result.ts';

export interface SignedRows {
  matrix: Matrix;
  /** ±1; or 0 for a label that training never saw, which makes the row an error. */
  y: Float64Array;
  weights: Float64Array;
}

export interface SweepPlan extends Pick<SweepProtocol, 'seed'> {
  /** With the linear kernel it is the paper's network. */
  machine: FilledMachineSpec;
  deltas: number[];
  unit: number;
  /** Each list is empty, or tests every training row once. */
  rowFolds: Split[];
  groupFolds: Split[];
  onShare(share: number): void;
}

/** Test rows are scored so many at a time, so there can be any number of them. */
const TEST_BATCH = 512;

const spaceMakerOf = ({ machine }: SweepPlan): SpaceMaker => (machine.kernel === 'linear' ? networkSpace : kernelSpace);

/** Fits the rows `members` at each δ in turn. */
type Fitter = (delta: number) => Work<Network>;

function fitterOf(
  workspace: Workspace,
  plan: SweepPlan,
  train: SignedRows,
  phi: Submatrix,
  members: Int32Array,
): Fitter {
  const context = { workspace, seed: plan.seed, onShare() {} };
  const rows = { targets: pick(train.y, members), weights: pick(train.weights, members) };
  const { machine } = plan;
  const formulation = formulationOf(machine);
  const refusal = formulation.refusal?.(machine, rows);
  if (refusal !== undefined) throw new InputError(`Cannot sweep: ${refusal}`);
  const problem = formulation.problem(machine, rows);
  let start = feasibleStart(problem);
  const fitted = { rows: members, weights: rows.weights, intercept: machine.intercept };
  function* solve(): Work<Network> {
    return yield* fitNetwork(context, yield* spaceMakerOf(plan)(workspace, phi, fitted), train.y.length, fitted, {
      problem,
      start,
    });
  }
  return function* (delta) {
    const network = yield* workspace.scoped(solve());
    if (!(network.norm > 1e-9 && Number.isFinite(network.norm))) {
      throw new InputError(
        `At δ = ${delta} the ${machine.model.toUpperCase()} finds no direction that parts the classes, so there are no margins. ` +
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

function* testMargins(
  { heap }: Workspace,
  distances: Distances,
  { matrix, y }: SignedRows,
  { deltas, unit, onShare }: SweepPlan,
  networks: Network[],
): Work<Float64Array[]> {
  const margins = deltas.map(() => new Float64Array(y.length));
  const phi = new Float64Array(networks[0].weights.length);
  const all = range(y.length);
  for (let first = 0; first < y.length; first += TEST_BATCH) {
    const rows = all.subarray(first, first + TEST_BATCH);
    const mark = heap.mark();
    const block = yield* distances.from(matrix, rows);
    for (const [line, row] of rows.entries()) {
      for (const [at, delta] of deltas.entries()) {
        margins[at][row] = y[row] * distanceOf(networks[at], activate(lineOf(block, line), delta / unit, phi));
      }
      yield;
    }
    heap.release(mark);
    onShare((deltas.length + (first + rows.length) / y.length) / (deltas.length + 1));
  }
  return margins;
}

/** Every distance is computed once, and serves all δ and all folds. */
export function* measure(
  workspace: Workspace,
  plan: SweepPlan,
  train: SignedRows,
  test: SignedRows,
): Work<PointWithMargins[]> {
  const { y, weights } = train;
  const all = range(y.length);
  const distances = new Distances(workspace, train.matrix, plan.machine.kernel);
  const among = yield* distances.from(train.matrix, all);
  const phi = { values: new Float64Array(y.length ** 2), stride: y.length };
  const [whole, rowFolds, groupFolds] = [[{ train: all, test: all }], plan.rowFolds, plan.groupFolds].map((splits) =>
    splits.map((split) => ({ fitAt: fitterOf(workspace, plan, train, phi, split.train), scored: split.test })),
  );

  const networks: Network[] = [];
  const points: Omit<SweepPoint, 'delta' | 'testError' | 'margins'>[] = [];
  const kept: Omit<SweepMargins, 'test'>[] = [];
  let step: number | undefined;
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
    const training = yield* marginsFrom(whole);
    const { mean, variance, nmv } = summarizeMargins(training, { weights });
    const byRows = rowFolds.length > 0 ? yield* marginsFrom(rowFolds) : null;
    const byGroups = groupFolds.length > 0 ? yield* marginsFrom(groupFolds) : null;
    const leftOut = yield* workspace.scoped(leaveOneOut(workspace, spaceMakerOf(plan), phi, train, step));
    step = leftOut.step;
    const [heldOut, heldOutGroups] = [byRows, byGroups].map((margins) => margins && heldOutOf(margins, weights));
    kept.push({
      training: [...training],
      heldOut: byRows && [...byRows],
      heldOutGroups: byGroups && [...byGroups],
      leaveOneOut: [...leftOut.margins],
    });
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
      leaveOneOut: heldOutOf(leftOut.margins, weights),
      gap,
      converged,
    });
    plan.onShare(points.length / (plan.deltas.length + 1));
  }
  const tested = yield* testMargins(workspace, distances, test, plan, networks);
  return points.map((point, at) => ({
    delta: plan.deltas[at],
    testError: sum(test.weights.filter((_, row) => tested[at][row] <= 0)) / sum(test.weights),
    ...point,
    margins: { ...kept[at], test: [...tested[at]] },
  }));
}
