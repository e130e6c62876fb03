import { platform } from '#platform';
import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { largest, range } from '../base/vectors.ts';
import type { FeatureInput } from '../data/features.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { addRow, dotRow, isSparse, rowNorm } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import { decoded } from '../model/base-model.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';

export interface UncertainOptions extends AsyncPredictOptions {
  /** How many rows to list. */
  count: number;
}

export interface Uncertain {
  /** The most useful first. Rows count from 1, and a margin is the best class's lead over the next. */
  rows: { row: number; margin: number }[];
}

/** A near copy is within this share of the usual squared distance. Sparse rows, as of texts, are all about as far apart. */
const NEAR = { sparse: 0.15, dense: 0.002 };
/** Copies are sought among so many times as many rows as are asked for, and among no fewer than so many. */
const [SHORTLIST_FACTOR, SHORTEST_LIST] = [5, 2000];
/** Each row is compared with all that are chosen. */
const MOST_COUNT = 10_000;

/** With tags, it is the least distance of a tag from its threshold. */
function leadsOf({ task, classes }: Model, { scores, predicted }: Predictions): Float64Array {
  const width = scores.length / predicted.length;
  return Float64Array.from(predicted, (_, row) => {
    const own = scores.subarray(row * width, (row + 1) * width);
    return task === 'tags' || classes.length === 2 ? -largest(own.map((score) => -Math.abs(score))) : largest(own);
  });
}

/** The mean squared distance between two of the rows. */
function usualDistance(matrix: Matrix, norms: Float64Array): number {
  const mean = new Float64Array(matrix.shape[1]);
  for (const row of norms.keys()) addRow(mean, 1 / norms.length, matrix, row);
  return 2 * norms.reduce((total, norm, row) => total + (norm - dotRow(matrix, row, mean)) / norms.length, 0);
}

/** The first `count` rows that are no near copy of an earlier one of them. */
async function withoutNearCopies(matrix: Matrix, count: number, signal?: AbortSignal): Promise<number[]> {
  const [rows, width] = matrix.shape;
  const norms = Float64Array.from(range(rows), (row) => rowNorm(matrix, row));
  const near = NEAR[isSparse(matrix) ? 'sparse' : 'dense'] * usualDistance(matrix, norms);
  const [chosen, dense] = [[] as number[], new Float64Array(width)];
  for (let row = 0; row < rows && chosen.length < count; row++) {
    addRow(dense, 1, matrix, row);
    const isNear = (other: number): boolean =>
      norms[row] + norms[other] - 2 * dotRow(matrix, other, dense) <= near + 1e-12 * norms[row];
    if (!chosen.some(isNear)) chosen.push(row);
    addRow(dense, -1, matrix, row);
    if (row % 256 === 255) await platform.nextTurn();
    signal?.throwIfAborted();
  }
  return chosen;
}

/**
 * Lists the rows whose labels would teach a classifier most: those with the smallest margins, without near copies of
 * each other. Where only some of the rows have a label, it chooses among the others.
 */
export async function uncertain(
  model: Model,
  x: FeatureInput | DataInput,
  options: UncertainOptions,
): Promise<Uncertain> {
  const { count } = options ?? {};
  checkOptionNames('uncertain', options, ['count', ...RUN_OPTIONS]);
  if (!(Number.isInteger(count) && count >= 1 && count <= MOST_COUNT))
    throw optionError(`\`count\`: expected a whole number from 1 to ${MOST_COUNT} but found ${describeValue(count)}.`);
  const { preparation, viewsOf, predictViewsAsync } = internalsOf(model);
  if (model.task === 'regression') throw new InputError('uncertain is for a classifier, but this model gives numbers.');
  const data = decoded(toDataset(x), preparation);
  const views = viewsOf(data, options);
  const leads = leadsOf(model, await predictViewsAsync(views, options));
  const order = range(views.count)
    .filter((row) => data.someLabels?.[row] === undefined)
    .sort((a, b) => leads[a] - leads[b] || a - b);
  let chosen: number[] = [];
  // Only a table with very many copies needs a longer list.
  for (
    let length = Math.max(SHORTEST_LIST, SHORTLIST_FACTOR * count), seen = 0;
    chosen.length < count && seen < order.length;
    length *= 4
  ) {
    const shortlist = order.subarray(0, length);
    chosen = await withoutNearCopies(views.select(shortlist).matrix, count, options.signal);
    seen = shortlist.length;
  }
  return { rows: chosen.map((at) => ({ row: order[at] + 1, margin: leads[order[at]] })) };
}
