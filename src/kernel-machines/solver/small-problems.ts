import { sum } from '../../base/vectors.ts';
import type { Heap } from '../../compute/heap.ts';
import { job, type Precision, padded, realsOf, STRIP, type Work } from '../../compute/job.ts';
import { placesIn } from '../../compute/records.ts';
import { stepCost } from './block.ts';
import type { Problem } from './problem.ts';
import { type Exposure, targetOf } from './rounding.ts';
import type { SolverContext } from './solution.ts';
import { RESULT, storeProblems } from './stored-problem.ts';

/** Keeps one call of the routine to tens of milliseconds. */
const MOST_ENTRIES = 1e8;
/** Tiny tasks share a chunk, until it has about this many matrix entries. */
const CHUNK_ENTRIES = 1e5;
/** A problem of more rows than this may need a RowBlock or LooseRows, which take at most so many reals. */
const [SIMPLE_ROWS, BLOCK_REALS] = [256, 512 * (512 + 16)];
const TASK = placesIn('TaskRecord');

/** Problems on the same rows, in the heap, to be solved in turn. Tasks on other rows may share them. */
export interface ProblemList {
  problems: Problem[];
  size: number;
  records: number;
  hasVariance: boolean;
  /** The doubles of a task that solves them: its results, its coefficients and its point. */
  taskLength: number;
  /** What each result is judged by, beside its own figures. */
  exposures: Exposure[];
}

/** `efforts` are the most multiply-adds for each. The routine stops at a problem that has none. */
export function problemList(heap: Heap, problems: Problem[], efforts: number[]): ProblemList {
  const { size } = problems[0];
  const maxSteps = problems.map((problem, at) => Math.ceil(efforts[at] / stepCost(problem) / padded(size)));
  const records = storeProblems(heap, problems, maxSteps).byteOffset;
  const exposures = problems.map((problem) => ({
    target: targetOf(problem),
    totalWeight: sum(problem.weights),
    scale: 0,
    coefficientSquares: 0,
    scoreDeviation: 0,
    weightOnHinge: 0,
  }));
  const hasVariance = problems.some(({ variance }) => variance);
  const taskLength = problems.length * (RESULT.length + size) + (hasVariance ? 2 : 1) * size;
  return { problems, size, records, hasVariance, taskLength, exposures };
}

/** What pairs of groups need to work out their matrices. With `selves`, rows are worked out only as they are used. */
export interface PairKernel {
  kernel: Float64Array;
  selves?: Float64Array;
  /** The rows' columns, or what is as costly. */
  width: number;
}

/** The descent's own room, and all that one thread needs, for tasks of up to `size` rows. */
export function scratchOf(size: number, precision: Precision, pairs?: PairKernel): { room: number; bytes: number } {
  const [stride, realBytes] = [padded(size), realsOf(precision).BYTES_PER_ELEMENT];
  const room = 48 * stride + (size > SIMPLE_ROWS ? realBytes * BLOCK_REALS : 0);
  const lines = pairs ? size + (pairs.selves ? pairs.width + 1 : 0) : 0;
  return { room, bytes: room + 32 * stride + realBytes * stride * lines + STRIP };
}

/** Tasks for one job. Each is a list of problems, and its one or two of the routine's group records. */
export interface Tasks {
  lists: ProblemList[];
  groups: number[];
}

/** Where a job's tasks ended. The arrays lie in the heap. */
export interface TaskResults {
  /** From `starts[task]` on: a ResultRecord for each problem, the coefficients of each, then a, and then u if there is one. */
  values: Float64Array;
  starts: Int32Array;
  /** How many of its problems a task has solved, and whether it has taken steps on the next. */
  doneBy(task: number): number;
  hasBegunNext(task: number): boolean;
}

/**
 * Descent on many sets of rows side by side, each wholly inside one routine, from its start to its certificate. What
 * happens to one depends on no other, and so not on the threads.
 */
export function* solveSmall(
  context: SolverContext,
  { lists, groups }: Tasks,
  precision: Precision,
  pairs?: PairKernel,
): Work<TaskResults> {
  const { heap, threads } = context.workspace;
  const [count, problemCount] = [lists.length, lists[0].problems.length];
  const starts = new Int32Array(count + 1);
  let [entries, largest] = [0, 0];
  for (let task = 0; task < count; task++) {
    const { size } = lists[task];
    starts[task + 1] = starts[task] + lists[task].taskLength;
    entries += size * padded(size);
    largest = Math.max(largest, size);
  }
  const values = heap.zeros(Float64Array, starts[count] + STRIP);
  const tasks = heap.zeros(Float64Array, count * TASK.length);
  for (let task = 0, at = 0; task < count; task++, at += TASK.length) {
    const { size, records, hasVariance } = lists[task];
    const coefficients = values.byteOffset + 8 * (starts[task] + problemCount * RESULT.length);
    tasks[at + TASK.first] = groups[2 * task];
    tasks[at + TASK.second] = groups[2 * task + 1];
    tasks[at + TASK.problems] = records;
    tasks[at + TASK.results] = values.byteOffset + 8 * starts[task];
    tasks[at + TASK.coefficients] = coefficients;
    tasks[at + TASK.a] = coefficients + 8 * problemCount * size;
    tasks[at + TASK.u] = hasVariance ? coefficients + 8 * (problemCount + 1) * size : 0;
  }

  const { room, bytes } = scratchOf(largest, precision, pairs);
  const slots = Math.max(1, Math.min(threads, count, Math.floor(heap.available / bytes)));
  const isScratchByChunk = slots < threads;
  const chunkTasks = Math.ceil(isScratchByChunk ? count / slots : (CHUNK_ENTRIES * count) / entries);
  const fields = {
    kernel: pairs?.kernel,
    selves: pairs?.selves,
    tasks,
    count,
    chunkTasks,
    problemCount,
    seed: context.seed,
    mostEntries: MOST_ENTRIES,
    scratch: heap.reserve(Uint8Array, slots * bytes),
    scratchBytes: bytes,
    roomBytes: room,
    isScratchByChunk: Number(isScratchByChunk),
  };
  const cost = entries * (100 * problemCount + (pairs?.width ?? 0) / 4);
  const solving = job('solve_small', precision, fields, Math.ceil(count / chunkTasks), cost);
  for (let open = 0; open < count; ) {
    yield solving;
    while (open < count && tasks[open * TASK.length + TASK.isEnded]) open++;
  }
  return {
    values,
    starts,
    doneBy: (task) => tasks[task * TASK.length + TASK.done],
    hasBegunNext: (task) => tasks[task * TASK.length + TASK.steps] > 0,
  };
}
