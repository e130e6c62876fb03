import { positionsByKey } from '../base/vectors.ts';
import { canRunRoutines } from '../compute/engine.ts';
import type { Work } from '../compute/job.ts';
import type { Resources } from '../compute/pool.ts';
import { compute } from '../compute/pool.ts';
import { computeNow } from '../compute/resident.ts';
import { finish } from '../compute/steps.ts';
import { splitWord, TREE_ROUTINES, treeJob } from '../compute/tree-job.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { CodedColumn } from '../data/preparation/coded.ts';
import { binnerOf, MOST_CUTS, rowsAtOnce } from './bins/binner.ts';
import type { Forest } from './forest.ts';
import { ABOVE_OR_GAP, EQUAL, treeCount } from './forest.ts';
import { walkerOf } from './walk.ts';

/** As in sum_trees.c. */
const TILE_ROWS = 256;
/** Fewer rows are walked one by one sooner than a tile is summed. */
const FEWEST_BINNED = 24;
const TREES_PER_PAUSE = 2 ** 17;

/** Adds the trees' values to `sums`, which has each row's outputs together. */
type Summer = (columns: readonly CodedColumn[], sums: Float64Array) => Work;

/** Cuts each feature at the thresholds that are asked of it. One with too many for a byte is binned more than once. */
function binningsOf({ questions, thresholds }: Forest): {
  binnings: { feature: number; cuts: number[] }[];
  /** For each question, its binning and its range of bins. */
  asked: Int32Array;
} {
  const binnings: { feature: number; cuts: number[] }[] = [];
  const asked = new Int32Array(2 * questions.length);
  for (const [feature, own] of positionsByKey(questions.map((question) => question >> 2))) {
    let cuts: number[] | undefined;
    for (const at of own.sort((a, b) => thresholds[a] - thresholds[b])) {
      const [kind, threshold] = [questions[at] & 3, thresholds[at]];
      if (!cuts || cuts.length + 2 > MOST_CUTS) {
        cuts = [];
        binnings.push({ feature, cuts });
      }
      const lower = kind === EQUAL ? threshold - 0.5 : threshold;
      if (cuts.at(-1) !== lower) cuts.push(lower);
      const low = cuts.length + 1;
      if (kind === EQUAL) cuts.push(threshold + 0.5);
      asked[2 * at] = binnings.length - 1;
      asked[2 * at + 1] = splitWord(0, low, kind === EQUAL ? 0 : 255 - low + Number(kind === ABOVE_OR_GAP));
    }
  }
  return { binnings, asked };
}

function loadForest({ heap }: Workspace, forest: Forest): Summer {
  const { binnings, asked } = binningsOf(forest);
  const [step, outputs, trees] = [
    rowsAtOnce(forest.features.length + forest.base.length),
    forest.base.length,
    treeCount(forest),
  ];
  const stride = step + 64;
  const bins = heap.zeros(Uint8Array, binnings.length * stride);
  const bin = binnerOf(
    heap,
    forest.features,
    binnings.map((binning, at) => ({ ...binning, bins: bins.subarray(at * stride) })),
  );
  const splits = heap.reserve(Int32Array, 2 * forest.splits.length);
  for (let at = 0; at < forest.splits.length; at++) {
    const question = forest.splits[at] >> 8;
    splits[2 * at] = asked[2 * question];
    splits[2 * at + 1] = asked[2 * question + 1] | (forest.splits[at] & 255);
  }
  const [starts, values] = [heap.copy(Int32Array, forest.starts), heap.copy(Float32Array, forest.values)];
  const sums = heap.reserve(Float64Array, step * outputs);
  return function* (columns, out) {
    for (let first = 0, rows = out.length / outputs; first < rows; first += step) {
      const count = Math.min(step, rows - first);
      yield* bin(columns, first, count, 0);
      const cost = count * (forest.splits.length + 10 * trees * outputs);
      yield treeJob(
        'sum_trees',
        { bins, stride, splits, starts, trees, values, outputs, sums },
        Math.ceil(count / TILE_ROWS),
        cost,
      );
      out.set(sums.subarray(0, count * outputs), first * outputs);
    }
  };
}

function* walkRows(forest: Forest, columns: readonly CodedColumn[], sums: Float64Array): Work {
  const [walker, outputs, trees] = [walkerOf(forest), forest.base.length, treeCount(forest)];
  const rowsPerPause = Math.ceil(TREES_PER_PAUSE / trees);
  for (let row = 0; row < sums.length / outputs; row++) {
    walker.read(columns, row);
    walker.add(0, trees, sums, row * outputs);
    if ((row + 1) % rowsPerPause === 0) yield;
  }
}

/** Turns sums of leaves into outputs, in place. */
export function asOutputs({ base, unit }: Forest, sums: Float64Array): Float64Array {
  for (let at = 0; at < sums.length; at += base.length)
    for (let k = 0; k < base.length; k++) sums[at + k] = base[k] + unit * sums[at + k];
  return sums;
}

const takesRoutines = (rows: number): boolean => rows >= FEWEST_BINNED && canRunRoutines(TREE_ROUTINES);

/** Row after row. The routines and plain JavaScript add in the same order, so they agree to the last bit. */
export function forestOutputs(forest: Forest, columns: readonly CodedColumn[], rows: number): Float64Array {
  const sums = new Float64Array(rows * forest.base.length);
  if (!takesRoutines(rows)) finish(walkRows(forest, columns, sums));
  else
    computeNow(
      forest,
      (workspace) => loadForest(workspace, forest),
      (_, sum) => sum(columns, sums),
      TREE_ROUTINES,
    );
  return asOutputs(forest, sums);
}

export async function forestOutputsAsync(
  forest: Forest,
  columns: readonly CodedColumn[],
  rows: number,
  { threads, signal }: Resources,
): Promise<Float64Array> {
  const sums = new Float64Array(rows * forest.base.length);
  if (!takesRoutines(rows)) await compute({ threads, signal }, () => walkRows(forest, columns, sums));
  else await compute({ threads, signal }, (workspace) => loadForest(workspace, forest)(columns, sums), TREE_ROUTINES);
  return asOutputs(forest, sums);
}
