import type { Heap } from '../../compute/heap.ts';
import { placesIn, storeRecord } from '../../compute/records.ts';
import { rowArrays } from './block.ts';
import { feasibleStart, type Problem } from './problem.ts';
import { VarianceSteps } from './variance.ts';

export const [PROBLEM, RESULT] = [placesIn('ProblemRecord'), placesIn('ResultRecord')];

/** Puts problems in the heap as problem.h reads them, one record after another. They share the arrays that they can. */
export function storeProblems(heap: Heap, problems: Problem[], maxSteps: number[] = []): Float64Array {
  const copies = new Map<Float64Array, Float64Array>();
  const inHeap = (values?: Float64Array): Float64Array | undefined =>
    values && (copies.get(values) ?? copies.set(values, heap.copy(Float64Array, values)).get(values));
  const records = heap.reserve(Float64Array, problems.length * PROBLEM.length);
  for (const [at, problem] of problems.entries()) {
    const { floor, pull, weights, variance, total, constant, cost, tol } = problem;
    const { dots, ridgeDots, ...arrays } = rowArrays(problem, variance && new VarianceSteps(problem, variance));
    const fields = {
      ...Object.fromEntries(
        Object.entries({ ...arrays, floor, weights, pull }).map(([name, values]) => [name, inHeap(values)]),
      ),
      start: total ? inHeap(feasibleStart(problem).a) : undefined,
      isSigned: Number(variance?.signs !== undefined),
      fixesTotal: Number(total !== undefined),
      total,
      constant,
      cost,
      // Another way of summing must not find it just over.
      gap: 0.999 * tol,
      maxSteps: maxSteps[at],
    };
    storeRecord(heap, 'ProblemRecord', fields, records.subarray(at * PROBLEM.length));
  }
  return records;
}
