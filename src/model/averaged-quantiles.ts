import { range, sum } from '../base/vectors.ts';
import { FEWEST_ROWS, FIVE } from '../data/five-rows/owners.ts';

/** A run of neighbouring values: their mean, and the mean log-odds of their shares of the weight below. */
interface Run {
  value: number;
  place: number;
}

const logOdds = (share: number): number => Math.log(share / (1 - share));

function runsOf(values: Float64Array, weights: Float64Array, counts: Float64Array, most: number): Run[] {
  const order = range(values.length).sort((i, j) => values[i] - values[j]);
  const total = sum(weights);
  let left = counts.reduce((rows, count) => rows + Number(count > 0), 0);
  // Too few rows for two runs of five are outside the rule.
  const size = left < FEWEST_ROWS ? 1 : Math.max(FIVE, Math.floor(left / most));
  const runs: Run[] = [];
  let [below, rows, first, excess, place] = [0, 0, 0, 0, 0];
  for (const row of order) {
    const share = (below + weights[row] / 2) / total;
    below += weights[row];
    if (counts[row] === 0) continue;
    // Summing differences gives equal values back exactly.
    if (rows++ === 0) first = values[row];
    excess += values[row] - first;
    place += logOdds(Math.min(1 - 1e-12, Math.max(1e-12, share)));
    if (--left > 0 && (rows < size || left < size)) continue;
    runs.push({ value: first + excess / rows, place: place / rows });
    [rows, excess, place] = [0, 0, 0];
  }
  return runs;
}

/**
 * `count` evenly spaced quantiles of weighted values, which follow from the means of disjoint runs of five different rows
 * or more; a row whose `counts` is 0 is a copy. Between the runs and beyond them they are linear in the log-odds, as an
 * exponential tail is.
 */
export function averagedQuantiles(
  values: Float64Array,
  weights: Float64Array,
  counts: Float64Array,
  count: number,
): Float64Array {
  const runs = runsOf(values, weights, counts, count);
  const quantiles = new Float64Array(count);
  if (runs.length < 2) return quantiles.fill(runs[0]?.value ?? sum(values) / values.length);
  for (let at = 0, next = 1; at < count; at++) {
    const place = logOdds((at + 0.5) / count);
    while (next + 1 < runs.length && runs[next].place < place) next++;
    const [low, high] = [runs[next - 1], runs[next]];
    const along = (place - low.place) / (high.place - low.place || 1);
    quantiles[at] = low.value + along * (high.value - low.value);
  }
  return quantiles;
}

/** The value under which that share lies, from two or more such quantiles. */
export function quantileAt(quantiles: Float64Array, share: number): number {
  const below = Math.max(0, Math.min(quantiles.length - 2, Math.floor(share * quantiles.length - 0.5)));
  const [from, to] = [below, below + 1].map((at) => logOdds((at + 0.5) / quantiles.length));
  return quantiles[below] + ((logOdds(share) - from) / (to - from)) * (quantiles[below + 1] - quantiles[below]);
}
