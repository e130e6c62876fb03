import type { Heap } from '../../compute/heap.ts';
import { type Job, job, type Work } from '../../compute/job.ts';
import type { Certificate } from './certificate.ts';
import type { DualPoint, Problem } from './problem.ts';
import { RESULT, storeProblems } from './stored-problem.ts';

/** How fast the dual rises as each variable rises, and as it falls. It is −Infinity where a bound is in the way. */
export class Slopes {
  readonly rise: Float64Array;
  readonly fall: Float64Array;
  readonly #result: Float64Array;
  readonly #job: Job;

  /** The point and the scores lie in the heap. */
  constructor(heap: Heap, problem: Problem, point: DualPoint, scores: Float64Array) {
    const { size } = problem;
    const [rise, fall, result] = [size, size, RESULT.length].map((length) => heap.reserve(Float64Array, length));
    [this.rise, this.fall, this.#result] = [rise, fall, result];
    const fields = { ...point, problem: storeProblems(heap, [problem]), result, size, scores, rise, fall };
    this.#job = job('assess_rows', 'f64', fields);
  }

  /** Brings them up to date. The figures that it gives on the way are right where the cost is finite. */
  *update(): Work<Pick<Certificate, 'gap' | 'dual' | 'normSquared' | 'intercept'>> {
    yield this.#job;
    const [gap, dual, normSquared, intercept] = [RESULT.gap, RESULT.dual, RESULT.normSquared, RESULT.intercept].map(
      (place) => this.#result[place],
    );
    return { gap, dual, normSquared, intercept };
  }

  /** By how much a row breaks optimality. It is negative for a row that rests on a bound, or at 0. */
  violation(i: number): number {
    return Math.max(this.rise[i], this.fall[i]);
  }

  worst(rows: Int32Array): number {
    let worst = 0;
    for (let at = 0; at < rows.length; at++) worst = Math.max(worst, this.violation(rows[at]));
    return worst;
  }
}
