import { checkInteger, checkNumbers } from './check.ts';
import { countAtMost, interpolate } from './order.ts';

export interface MarginHistogram {
  /** One more than there are bins. Bin i holds `edges[i] ≤ γ < edges[i + 1]`; the last holds its upper edge too. */
  edges: number[];
  counts: number[];
  /** How many margins lie below the range. */
  below: number;
  /** How many lie above it. */
  above: number;
}

export interface MarginHistogramOptions {
  /** How many bins of equal width; 20 by default. */
  bins?: number;
  /** The first and the last edge; by default the least and the greatest margin. Give two models the same one. */
  range?: readonly [low: number, high: number];
}

/**
 * Counts the margins in bins of equal width, as `numpy.histogram` does.
 *
 * @example
 * marginHistogram([-1, 0.5, 1, 1], { bins: 2 }); // { edges: [-1, 0, 1], counts: [1, 3], below: 0, above: 0 }
 */
export function marginHistogram(
  margins: ArrayLike<number>,
  { bins = 20, range }: MarginHistogramOptions = {},
): MarginHistogram {
  checkNumbers(margins, 'margins');
  checkInteger(bins, 'bins', 1);
  if (range !== undefined) checkRange(range);
  const [low, high] = range ?? coveringRange(margins);
  const edges = Array.from({ length: bins + 1 }, (_, i) => (i === bins ? high : interpolate(low, high, i / bins)));
  const histogram = { edges, counts: new Array<number>(bins).fill(0), below: 0, above: 0 };
  for (let i = 0; i < margins.length; i++) {
    if (margins[i] < low) histogram.below++;
    else if (margins[i] > high) histogram.above++;
    else histogram.counts[Math.min(bins, countAtMost(edges, margins[i])) - 1]++;
  }
  return histogram;
}

function checkRange(range: readonly [number, number]): void {
  checkNumbers(range, 'range');
  if (range.length !== 2 || range[0] >= range[1]) {
    throw new RangeError(`range: expected [low, high] with low < high but found [${range.join(', ')}].`);
  }
}

function coveringRange(margins: ArrayLike<number>): [number, number] {
  let low = margins[0];
  let high = margins[0];
  for (let i = 1; i < margins.length; i++) {
    low = Math.min(low, margins[i]);
    high = Math.max(high, margins[i]);
  }
  if (low < high) return [low, high];
  // Half a unit is lost to rounding beside a very large margin.
  const padding = Math.max(0.5, Math.abs(low) * 1e-9);
  return [Math.max(-Number.MAX_VALUE, low - padding), Math.min(Number.MAX_VALUE, high + padding)];
}
