import { cutsOf } from '../../data/five-rows/cuts.ts';
import { FIVE } from '../../data/five-rows/owners.ts';
import { binOf } from './binned.ts';

/** The cuts of a column, from the ascending values of different rows, and how many more rows hold 0. */
export type Cutter = (sorted: Float64Array, zeros?: number, mostBins?: number) => Float64Array;

/** Writes the distinct values and what their rows are worth, and gives their number. */
function tally(sorted: Float64Array, values: Float64Array, holders: Float64Array, worth: number): number {
  let count = 0;
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    while (end < sorted.length && sorted[end] === sorted[start]) end++;
    values[count] = sorted[start];
    holders[count++] = worth * (end - start);
  }
  return count;
}

/** Bins keep the rule of five rows, unless leaves may be smaller. */
export function cutterFor(bins: number, minLeaf: number): Cutter {
  const worth = FIVE / Math.min(FIVE, minLeaf);
  let [values, holders] = [new Float64Array(0), new Float64Array(0)];
  return (sorted, zeros = 0, mostBins = bins) => {
    if (values.length <= sorted.length) [values, holders] = [0, 1].map(() => new Float64Array(sorted.length + 1));
    let count = tally(sorted, values, holders, worth);
    if (zeros > 0) {
      const at = binOf(values.subarray(0, count), 0) - 1;
      for (const list of [values, holders]) list.copyWithin(at + 1, at, count);
      [values[at], holders[at]] = [0, worth * zeros];
      count++;
    }
    const own = holders.subarray(0, count);
    return cutsOf({ values: values.subarray(0, count), holders: own, weights: own }, Math.min(bins, mostBins));
  };
}
