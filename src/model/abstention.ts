import { positionsByKey, range } from '../base/vectors.ts';
import { ArrayReader } from './array-reader.ts';
import { averagedQuantiles, quantileAt } from './averaged-quantiles.ts';
import type { Outcome } from './metrics.ts';
import type { Predictions } from './predictions.ts';
import { bestMargins, marginsOf } from './predictions.ts';
import type { StoredArrays } from './stored.ts';

/** What it takes to say that a row fits no class. */
export interface Abstention {
  /** Evenly spaced quantiles of the held-out rows' best margins. */
  best: Float64Array;
  /**
   * Past two classes, a prediction set that may miss a share α of the rows is empty for the α/2 with the lowest best
   * margins. This is how much of α is then left for the margins to miss: at each of `MISSES`, for all the rows and then for
   * each class. It is more than half, since many of those rows would be missed anyway. A class that would lose clearly more
   * than α has 0, and is offered to any row whose margin reaches it.
   */
  left?: Float64Array;
}

const MISSES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const MOST_QUANTILES = 200;
const STEPS = 16;

/** `isEmpty` tells of some rows, in the order of their margins, whether they get an empty set. */
function shareLeft(isEmpty: readonly boolean[], miss: number): number {
  const [allowed, empty] = [miss * (isEmpty.length + 1), isEmpty.filter(Boolean).length];
  if (empty > allowed + 2 * Math.sqrt(allowed)) return 0;
  let [rank, emptyAbove] = [0, empty];
  while (rank < isEmpty.length && rank + 1 + emptyAbove - Number(isEmpty[rank]) <= allowed)
    emptyAbove -= Number(isEmpty[rank++]);
  return Math.max(1, Math.round((STEPS * (allowed - emptyAbove)) / allowed)) / STEPS;
}

/** `counts` are 0 for rows that are copies. */
export function abstentionOf(outcome: Outcome & Predictions & Record<'weights' | 'counts', Float64Array>): Abstention {
  const { truth, classCount, weights, counts } = outcome;
  const [own, margins] = [bestMargins(outcome, classCount, true), marginsOf(outcome, truth, classCount)];
  const best = averagedQuantiles(own, weights, counts, Math.max(2, Math.min(truth.length, MOST_QUANTILES)));
  if (classCount === 2) return { best };
  const order = Array.from(range(truth.length).sort((i, j) => margins[i] - margins[j]));
  const places = positionsByKey(order.map((row) => truth[row]));
  const groups = [order, ...Array.from(range(classCount), (index) => places.get(index)?.map((at) => order[at]) ?? [])];
  const left = groups.flatMap((rows) =>
    MISSES.map((miss) => {
      const least = quantileAt(best, miss / 2);
      return shareLeft(
        rows.map((row) => own[row] < least),
        miss,
      );
    }),
  );
  return { best, left: Float64Array.from(left) };
}

/** The shares that are left at the listed miss that is nearest to this one: for all the rows, and then for each class. */
export function sharesLeftAt(left: Float64Array, miss: number): Float64Array {
  const distances = MISSES.map((each) => Math.abs(Math.log(each / miss)));
  const nearest = distances.indexOf(Math.min(...distances));
  return left.filter((_, at) => at % MISSES.length === nearest);
}

export const storeAbstention = (own?: Abstention): StoredArrays => ({
  ...(own && { bestMargins: own.best }),
  ...(own?.left && { missesLeft: own.left }),
});

export function restoreAbstention(arrays: StoredArrays, classCount: number): Abstention | undefined {
  const read = new ArrayReader(arrays);
  return (
    arrays.bestMargins && {
      best: read.numbers('bestMargins', Math.max(2, arrays.bestMargins.length)),
      left: arrays.missesLeft && read.numbers('missesLeft', (classCount + 1) * MISSES.length),
    }
  );
}
