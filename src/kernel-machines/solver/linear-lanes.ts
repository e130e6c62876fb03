import { range } from '../../base/vectors.ts';
import { job, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Matrix } from '../../data/types.ts';
import { loadRows } from '../gram/row-store.ts';

/** Linear problems with the squared hinge loss on the same rows, as linear_lanes.c states them. */
export interface LaneProblems {
  count: number;
  /** Writes a problem's signed cost for each row into `costs`, which are zeros. */
  costsOf(problem: number, costs: Float32Array): void;
  /** Gets each row's score; and each feature's weight, and then the intercept. Both arrays are used again. */
  receive(problem: number, scores: Float32Array, weights: Float32Array): void;
}

/** As in the routine. */
const [PROBLEMS, STATE_LENGTH] = [16, 4];
/** On five sets of messages, a hundredth of this changed no accuracy by over a tenth of a point. */
const TOL = 0.01;
/** Rows of length 1 take ten to twenty sweeps. */
const MOST_SWEEPS = 500;
/** Keeps one call of the routine to tens of milliseconds. */
const VALUES_A_CALL = 1e7;

/** Solves them 16 at a time on each thread, and tells whether all converged. */
export function* solveInLanes(
  { heap, threads }: Workspace,
  matrix: Matrix,
  problems: LaneProblems,
  { seed, onShare }: { seed: number; onShare(share: number): void },
): Work<boolean> {
  const [count, width] = matrix.shape;
  const { values, features, starts, norms } = loadRows(heap, matrix, range(count), { sparse: true }, 'f32');
  const chunkBytes = 4 * PROBLEMS * (4 * count + width);
  const most = Math.max(1, Math.min(3 * threads, Math.floor(heap.available / 2 / chunkBytes)));
  const [ofRows, ofFeatures] = [new Float32Array(count), new Float32Array(width + 1)];
  const sweeps = Math.ceil(VALUES_A_CALL / (values.length + count));
  let converged = true;
  for (let first = 0; first < problems.count; first += most * PROBLEMS) {
    const [mark, own] = [heap.mark(), Math.min(most * PROBLEMS, problems.count - first)];
    const chunks = Math.ceil(own / PROBLEMS);
    const [costs, a, scores, weights] = [count, count, count, width + 1].map((length) =>
      heap.zeros(Float32Array, chunks * PROBLEMS * length),
    );
    const [order, states] = [count, STATE_LENGTH].map((length) => heap.zeros(Int32Array, chunks * length));
    const startOf = (lane: number, { length }: Float32Array): number =>
      (lane - (lane % PROBLEMS)) * length + (lane % PROBLEMS);
    for (let lane = 0; lane < own; lane++) {
      problems.costsOf(first + lane, ofRows.fill(0));
      for (let row = 0, to = startOf(lane, ofRows); row < count; row++, to += PROBLEMS) costs[to] = ofRows[row];
    }
    const fields = {
      values,
      features,
      starts,
      norms,
      count,
      width,
      costs,
      a,
      scores,
      weights,
      order,
      states,
      sweeps,
      seed,
    };
    for (let made = 0; !range(chunks).every((chunk) => states[STATE_LENGTH * chunk]); made += sweeps) {
      // Past the limit any gap will do, so that the scores are written.
      converged &&= made < MOST_SWEEPS;
      const tol = made < MOST_SWEEPS ? TOL : 1e30;
      yield job('linear_lanes', 'f32', { ...fields, tol }, chunks, chunks * sweeps * PROBLEMS * values.length);
      if (made > 2 * MOST_SWEEPS) break;
    }
    for (let lane = 0; lane < own; lane++) {
      for (const [from, to] of [
        [scores, ofRows],
        [weights, ofFeatures],
      ])
        for (let at = 0, place = startOf(lane, to); at < to.length; at++, place += PROBLEMS) to[at] = from[place];
      problems.receive(first + lane, ofRows, ofFeatures);
    }
    heap.release(mark);
    onShare((first + own) / problems.count);
  }
  return converged;
}
