import { range } from '../../base/vectors.ts';
import { MEGABYTE } from '../../compute/heap.ts';
import { padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import { storeRecord } from '../../compute/records.ts';
import { formulationOf } from '../formulations/all.ts';
import type { BuiltInSource } from '../gram/built-in.ts';
import { diagonalOf } from '../gram/gram.ts';
import type { KernelSource } from '../gram/source.ts';
import type { BatchPlan } from '../plan/matrices.ts';
import { batchEffort } from '../plan/methods.ts';
import { uniform } from '../solver/problem.ts';
import { isSpoilt, type Rounding } from '../solver/rounding.ts';
import type { PairKernel, ProblemList, TaskResults, Tasks } from '../solver/small-problems.ts';
import { problemList, scratchOf, solveSmall } from '../solver/small-problems.ts';
import type { SolverContext } from '../solver/solution.ts';
import { RESULT } from '../solver/stored-problem.ts';
import type { Paths } from './trainer.ts';
import { rowsOf, type Workload } from './workload.ts';

export interface Batch {
  context: SolverContext;
  source: KernelSource;
  workload: Workload;
  plan: BatchPlan;
  /** The kernel's constant, which carries a penalized intercept. */
  offset: number;
}

/** The problems of one job take about this much of the heap, and the groups' own matrices at most that much. */
const [WAVE_BYTES, MOST_GROUP_BYTES] = [8 * MEGABYTE, 1024 * MEGABYTE];
/** With fewer at a time for each thread, some would stand idle at the end of each job. */
const LEAST_PER_THREAD = 8;
const NO_ROWS = new Int32Array(0);

/** Pairs of classes that are alike in their sizes and weights have the same problems, and so the same kind. */
function kindsOf({ groups, weights, pairs }: Workload): (problem: number) => number {
  if (!pairs) return (problem) => problem;
  const names = groups.map((rows, group) =>
    rows.every((row) => weights[row] === weights[rows[0]]) ? `${rows.length} ${weights[rows[0]]}` : `${group}`,
  );
  const places = new Map(names.map((name, group) => [name, group]));
  const kinds = names.map((name) => places.get(name) as number);
  return (problem) => kinds[pairs[2 * problem]] * groups.length + kinds[pairs[2 * problem + 1]];
}

/** Moves the paths on as far as the routine has taken them, unless rounding may have spoilt a result. */
function collect(batch: Batch, paths: Paths, wave: Int32Array, lists: ProblemList[], results: TaskResults): void {
  const { source, offset } = batch;
  const { groups, pairs, outputs } = batch.workload;
  const { values, starts } = results;
  const count = paths.specs.length;
  const rounding: Rounding = {
    entryError: source.entryError,
    single: source.precision === 'f32',
    scoresOnly: count > 1,
  };
  const own = [groups[0], NO_ROWS];
  for (let task = 0; task < wave.length; task++) {
    const { problems, exposures, size, hasVariance } = lists[task];
    const index = wave[task];
    const output = outputs[index];
    const solved = results.doneBy(task);
    const coefficients = starts[task] + count * RESULT.length;
    if (pairs) {
      own[0] = groups[pairs[2 * index]];
      own[1] = groups[pairs[2 * index + 1]];
    }
    let done = 0;
    for (let at = starts[task]; done < solved; done++, at += RESULT.length) {
      const exposure = exposures[done];
      exposure.scale = values[at + RESULT.scale];
      exposure.coefficientSquares = values[at + RESULT.coefficientSquares];
      exposure.scoreDeviation = values[at + RESULT.scoreDeviation];
      exposure.weightOnHinge = values[at + RESULT.weightOnHinge];
      if (isSpoilt(problems[done], exposure, rounding)) break;
      const fits = paths.fits[done];
      fits.addSolved(output, own, values, coefficients + done * size, values[at + RESULT.intercept], offset);
      fits.single &&= rounding.single;
      fits.objectives[output] = values[at + RESULT.objective];
      fits.duals[output] = values[at + RESULT.dual];
      fits.gaps[output] = values[at + RESULT.gap];
      fits.normsSquared[output] = values[at + RESULT.normSquared];
    }
    paths.done[index] = done;
    paths.ended += done;
    const last = results.hasBegunNext(task) ? solved : solved - 1;
    if (done === count || last < 0 || Number.isNaN(values[starts[task] + last * RESULT.length + RESULT.gap])) continue;
    const from = coefficients + count * size;
    const u = hasVariance ? values.slice(from + size, from + 2 * size) : new Float64Array(size);
    paths.starts.set(index, { problem: problems[last], point: { a: values.slice(from, from + size), u } });
  }
}

/** Puts the groups that the problems use in the heap, and gives their records. Nothing if they would not fit. */
function* storeGroups(batch: Batch, small: Int32Array, spareBytes: number): Work<number[] | undefined> {
  const { source, plan } = batch;
  const { groups, pairs } = batch.workload;
  const { heap } = batch.context.workspace;
  const isUsed = new Uint8Array(groups.length).fill(Number(!pairs));
  for (let at = 0; pairs && at < 2 * small.length; at++) isUsed[pairs[2 * small[at >> 1] + (at & 1)]] = 1;
  const Values = realsOf(source.precision);
  const lengths = groups.map(({ length }, group) => (plan.storesGroups && isUsed[group] ? length * padded(length) : 0));
  const bytes = Values.BYTES_PER_ELEMENT * lengths.reduce((total, length) => total + length);
  if (bytes > MOST_GROUP_BYTES || bytes + spareBytes > heap.available) return undefined;
  const records: number[] = [];
  for (const [group, rows] of groups.entries()) {
    const matrix = lengths[group] > 0 ? heap.reserve<Reals>(Values, lengths[group]) : undefined;
    if (matrix) yield* source.storeSquare(rows, matrix);
    records.push(storeRecord(heap, 'GroupRecord', { list: heap.copy(Int32Array, rows), size: rows.length, matrix }));
  }
  return records;
}

function pairKernelOf({ context, source, workload, plan }: Batch): PairKernel {
  const builtIn = source as BuiltInSource;
  if (plan.storesGroups) return { kernel: builtIn.storeJob(), width: source.entryCost };
  const selves = context.workspace.heap.copy(Float64Array, diagonalOf(source, range(workload.weights.length)));
  return { kernel: builtIn.storeJob(), selves, width: builtIn.packedWidth as number };
}

/** The problems that the plan puts in the batch, and the most rows of any. */
function smallProblemsOf({ workload: { groups, pairs, outputs }, plan }: Batch): {
  small: Int32Array;
  largest: number;
} {
  const small = new Int32Array(outputs.length);
  let [count, largest] = [0, 0];
  for (let index = 0; index < outputs.length; index++) {
    const first = groups[pairs ? pairs[2 * index] : 0].length;
    const second = pairs ? groups[pairs[2 * index + 1]].length : 0;
    if (!plan.takes(first, second)) continue;
    small[count++] = index;
    largest = Math.max(largest, first + second);
  }
  return { small: small.subarray(0, count), largest };
}

/** The first of some problems, and as many more as fit in `bytes` of the heap. */
function nextTasks(
  { context, workload }: Batch,
  specs: Paths['specs'],
  problems: Int32Array,
  records: number[],
  bytes: number,
): Tasks {
  const { heap } = context.workspace;
  const { pairs } = workload;
  const [kindOf, known] = [kindsOf(workload), new Map<number, ProblemList>()];
  const tasks: Tasks = { lists: [], groups: [] };
  for (let at = 0, left = bytes; at < problems.length && (at === 0 || left > 0); at++) {
    const index = problems[at];
    let list = known.get(kindOf(index));
    if (!list) {
      const [rows, mark] = [rowsOf(workload, index), heap.mark()];
      const own = specs.map((spec) => uniform(formulationOf(spec).problem(spec, rows)));
      list = problemList(
        heap,
        own,
        own.map((problem) => batchEffort(problem, specs.length)),
      );
      known.set(kindOf(index), list);
      left -= heap.mark() - mark;
    }
    tasks.lists.push(list);
    tasks.groups.push(records[pairs ? pairs[2 * index] : 0], pairs ? records[pairs[2 * index + 1]] : 0);
    left -= 8 * list.taskLength + 128;
  }
  return tasks;
}

/**
 * Solves the small problems of a workload, thousands in one job. It leaves a path where descent is too slow or too
 * imprecise, for a trainer to go on with.
 */
export function* solveBatch(batch: Batch, paths: Paths): Work {
  const { context, source, workload } = batch;
  const { heap, threads } = context.workspace;
  const { pairs } = workload;
  const { specs } = paths;
  const { small, largest } = smallProblemsOf(batch);
  if (small.length === 0) return;
  const kernel = pairs && pairKernelOf(batch);
  const [scratchBytes, taskBytes] = [
    scratchOf(largest, source.precision, kernel).bytes,
    128 * specs.length * padded(largest),
  ];
  const records = yield* storeGroups(batch, small, scratchBytes + 2 * taskBytes + 32 * workload.weights.length);
  if (!records) return;

  const mostBytes = Math.min(
    heap.available - scratchBytes - taskBytes,
    Math.max(WAVE_BYTES, LEAST_PER_THREAD * threads * taskBytes),
  );
  for (let first = 0; first < small.length; ) {
    const mark = heap.mark();
    const tasks = nextTasks(batch, specs, small.subarray(first), records, mostBytes);
    const end = first + tasks.lists.length;
    collect(
      batch,
      paths,
      small.subarray(first, end),
      tasks.lists,
      yield* solveSmall(context, tasks, source.precision, kernel),
    );
    heap.release(mark);
    context.onShare(0);
    first = end;
  }
}
