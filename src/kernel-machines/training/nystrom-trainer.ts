import { shuffled } from '../../base/random.ts';
import { concatenated, pick } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { landmarkFeatures } from '../gram/landmarks.ts';
import type { Kernel } from '../gram/of-spec.ts';
import { LandmarkRows } from '../solver/landmark-rows.ts';
import { LinearRows } from '../solver/linear-rows.ts';
import { LinearSpace } from '../solver/linear-space.ts';
import { smoothedNewton } from '../solver/smoothed-newton.ts';
import type { SolverContext } from '../solver/solution.ts';
import { Solver } from '../solver/solver.ts';
import type { FilledMachineSpec } from '../spec.ts';
import { linearBoundary } from './linear-trainer.ts';
import type { Part, Solve } from './trainer.ts';
import { solved, type Trainer } from './trainer.ts';

const landmarksAmong = (rows: Int32Array, { landmarks }: FilledMachineSpec, seed: number): Int32Array =>
  pick(rows, shuffled(rows.length, seed).subarray(0, landmarks)).sort();

/** `landmarkTrainer`, but the rows pass through in batches, so that memory does not grow with them. */
export function* streamingTrainer(
  context: SolverContext,
  matrix: Matrix,
  groups: Int32Array[],
  spec: FilledMachineSpec,
  kernel: Kernel,
): Work<Trainer> {
  const { workspace } = context;
  const landmarks = landmarksAmong(concatenated(groups), spec, context.seed);
  const points = selectMatrixRows(matrix, landmarks);
  const map = yield* landmarkFeatures(workspace, kernel, matrix, points, landmarks.subarray(0, 1));
  return {
    *begin(part: Part): Work<Solve> {
      const rows = new LandmarkRows(
        workspace,
        kernel,
        selectMatrixRows(matrix, part.rows),
        points,
        map,
        Number(spec.intercept !== 'none'),
      );
      yield;
      return function* (problem) {
        const solution = yield* workspace.scoped(smoothedNewton(context, rows, problem));
        const boundary = linearBoundary(solution);
        const coefficients = map.coefficientsOf(boundary.coefficients);
        return solved({ ...solution, method: 'newton' }, { ...boundary, rows: landmarks, coefficients });
      };
    },
  };
}

/** Solves problems as linear ones on Nyström features of random landmarks, which become the support vectors. */
export function* landmarkTrainer(
  context: SolverContext,
  matrix: Matrix,
  groups: Int32Array[],
  spec: FilledMachineSpec,
  kernel: Kernel,
): Work<Trainer> {
  const { workspace } = context;
  const rows = concatenated(groups);
  const landmarks = landmarksAmong(rows, spec, context.seed);
  const { store, coefficientsOf } = yield* landmarkFeatures(
    workspace,
    kernel,
    matrix,
    selectMatrixRows(matrix, landmarks),
    rows,
  );
  const starts = [0];
  for (const own of groups) starts.push(starts[starts.length - 1] + own.length);

  /** Neighbouring groups, such as the only two, lie side by side and need no copy. */
  const linesOf = (array: Float64Array, width: number, { groups: [first, second = first] }: Part): Float64Array => {
    const lines = (from: number, to: number): Float64Array =>
      array.subarray(starts[from] * width, starts[to + 1] * width);
    if (starts[first + 1] >= starts[second]) return lines(first, second);
    const [one, other] = [lines(first, first), lines(second, second)];
    const copy = workspace.heap.reserve(Float64Array, one.length + other.length);
    copy.set(one);
    copy.set(other, one.length);
    return copy;
  };

  return {
    *begin(part: Part): Work<Solve> {
      const values = linesOf(store.values as Float64Array, store.width, part);
      const norms = linesOf(store.norms as Float64Array, 1, part);
      const features = new LinearRows(
        context.workspace.heap,
        { ...store, count: part.rows.length, values, norms },
        Number(spec.intercept === 'penalized'),
      );
      const solver = new Solver(new LinearSpace(context, features));
      yield;
      return function* (problem, start) {
        const solution = yield* solver.solve(problem, start);
        const boundary = linearBoundary(solution);
        return solved(solution, { ...boundary, rows: landmarks, coefficients: coefficientsOf(boundary.coefficients) });
      };
    },
  };
}
