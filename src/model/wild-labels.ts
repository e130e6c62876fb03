import type { Provenance } from '../base/messages.ts';
import { describeRow, listed } from '../base/messages.ts';
import { nonZeroPositions, pick, range, sum } from '../base/vectors.ts';
import { FIVE } from '../data/five-rows/owners.ts';

/** The tail's own pace is measured on up to so many labels before the gap, and on no fewer than so many. */
const [MOST_NEIGHBOURS, FEWEST_NEIGHBOURS] = [40, 8];
/** A wild label lies so many times as far from the median as the next, and the gap is so many of the tail's own steps. */
const [LEAST_RATIO, LEAST_STEPS] = [4, 7.5];
/** Five labels or more may be a kind of row. Up to this share of the rows are wild all the same beyond a gap of that ratio. */
const [MOST_SHARE, RATIO_OF_MANY] = [0.01, 1000];

/**
 * How many of some descending distances from the median lie beyond a gap that their tail cannot explain. In a tail that
 * falls as a power, k · log(dₖ / dₖ₊₁) has one mean for all k, and a lighter tail's falls with k.
 */
function countBeyondGap(distances: Float64Array, most: number, ofOtherSide: number): number {
  const stepAt = (k: number): number => k * Math.log(distances[k - 1] / distances[k]);
  for (let count = Math.min(most, distances.length - FEWEST_NEIGHBOURS); count > 0; count--) {
    const ratio = distances[count - 1] / Math.max(distances[count], ofOtherSide);
    if (ratio < (count < FIVE ? LEAST_RATIO : RATIO_OF_MANY)) continue;
    // Near the median the distances shrink to nothing, which says nothing of the tail.
    const steps = Math.min(MOST_NEIGHBOURS, Math.floor((distances.length - count) / 2));
    let total = 0;
    for (let k = count + 1; k <= count + steps; k++) total += (stepAt(k) * (k - count)) / k;
    if (Math.log(ratio) * Math.sqrt(count) > (LEAST_STEPS * total) / steps) return count;
  }
  return 0;
}

/** The rows whose labels are so far beyond all the others, and beyond what their tail leads to, that they must be errors. */
function wildRows(values: Float64Array): number[] {
  const sorted = values.toSorted();
  const [count, middle] = [sorted.length, sorted[sorted.length >> 1]];
  const most = Math.max(Math.min(FIVE - 1, Math.floor(count / 15)), Math.floor(MOST_SHARE * count));
  const kept = 2 * (most + MOST_NEIGHBOURS);
  const sides = [sorted.subarray(-kept).toReversed(), sorted.subarray(0, kept)].map((side, at) =>
    side.map((value) => (at === 0 ? value - middle : middle - value)).filter((distance) => distance > 0),
  );
  const [above, below] = sides.map((side, at) => {
    const wild = countBeyondGap(side, most, sides[1 - at][most] ?? 0);
    return wild > 0 ? side[wild - 1] : Number.POSITIVE_INFINITY;
  });
  const rows: number[] = [];
  for (let row = 0; row < count; row++)
    if (values[row] - middle >= above || middle - values[row] >= below) rows.push(row);
  return rows;
}

/** Rows that weigh as much as many others, as in a table of counts, are no slip. */
export function wildAmong(values: Float64Array, weights?: Float64Array): number[] {
  const present = weights ? nonZeroPositions(weights) : range(values.length);
  const rows = wildRows(pick(values, present)).map((at) => present[at]);
  const most = weights && (FIVE * sum(weights)) / present.length;
  return rows.filter((row) => !most || weights[row] < most);
}

/** The rows that a fit uses: all but those of weight 0, and the `wild` ones. Undefined if that is every row. */
export function rowsInUse(count: number, weights: Float64Array | undefined, wild: number[]): Int32Array | undefined {
  const isWild = new Set(wild);
  if (wild.length === 0 && !weights?.includes(0)) return undefined;
  return range(count).filter((row) => weights?.[row] !== 0 && !isWild.has(row));
}

/** It quotes no label and no file, since the model keeps it. */
export function wildNotice(data: Provenance, rows: readonly number[]): string {
  const places = rows.map((row) => {
    const [place, own] = [describeRow({ origin: data.origin }, row), data.lineWord ?? 'line'];
    return data.lines && !data.parts ? `${place} (${own} ${data.lines[row]} of the file)` : place;
  });
  const [labels, them] = rows.length === 1 ? ['label is', 'it'] : ['labels are', 'them'];
  return `Left out ${listed(places)}, whose ${labels} far beyond all the others. If that is a typing error, correct ${them}.`;
}
