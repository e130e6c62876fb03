import { cutsOf } from '../../data/five-rows/cuts.ts';
import { FIVE } from '../../data/five-rows/owners.ts';

/** The cuts of a column, from the ascending values of different rows, and how many more rows hold 0. */
export type Cutter = (sorted: Float64Array, zeros?: number, mostBins?: number) => Float64Array;

/** Bins keep the rule of five rows, unless leaves may be smaller. */
export function cutterFor(bins: number, minLeaf: number): Cutter {
  const worth = FIVE / Math.min(FIVE, minLeaf);
  let [values, holders] = [new Float64Array(0), new Float64Array(0)];
  return (sorted, zeros = 0, mostBins = bins) => {
    if (values.length <= sorted.length) [values, holders] = [0, 1].map(() => new Float64Array(sorted.length + 1));
    let count = 0;
    for (let at = 0; at <= sorted.length; at++) {
      if (zeros > 0 && (at === sorted.length || sorted[at] > 0)) {
        values[count] = 0;
        holders[count++] = worth * zeros;
        zeros = 0;
      }
      if (at === sorted.length) break;
      if (count === 0 || sorted[at] !== values[count - 1]) {
        values[count] = sorted[at];
        holders[count++] = 0;
      }
      holders[count - 1] += worth;
    }
    const own = holders.subarray(0, count);
    return cutsOf({ values: values.subarray(0, count), holders: own, weights: own }, Math.min(bins, mostBins));
  };
}
