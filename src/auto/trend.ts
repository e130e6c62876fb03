import { addScaled, dot, pick } from '../base/vectors.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import { marginQuantile } from '../margin/order.ts';
import type { Trend } from '../model/label-scale.ts';

const YEAR = 365.2425;
/** Over a shorter period than this, a year's seasons cannot be told from a line. */
const SEASONAL_DAYS = 1.3 * YEAR;

/** What a line in time is fitted to. */
export interface Series {
  column: number;
  times: Float64Array;
  /** Whether the times are days, and so have seasons. */
  areDates: boolean;
  targets: Float64Array;
  weights: Float64Array;
}

/** The least-squares line through some of the rows. A year's seasons are fitted beside it, so that they do not tilt it. */
export function trendOf({ column, times: all, areDates, targets, weights }: Series, rows: Int32Array): Trend {
  const own = pick(all, rows);
  const [low, high] = [0.02, 0.98].map((share) => marginQuantile(own, share));
  // The ends are set from within, so that neither a placeholder nor any one row's time is among them.
  const [first, last] = [low - (high - low) / 48, high + (high - low) / 48];
  const times = own.map((time) => Math.min(last, Math.max(first, time)) - first);
  const roots = pick(weights, rows).map(Math.sqrt);
  const waves = areDates && last - first > SEASONAL_DAYS ? [1, 2] : [];
  const seasons = waves.flatMap((turns) =>
    [Math.sin, Math.cos].map((wave) => times.map((time) => wave((2 * Math.PI * turns * time) / YEAR))),
  );
  const basis: Float64Array[] = [];
  const orthogonal = (values: Float64Array): Float64Array =>
    basis.reduce(
      (rest, unit) => addScaled(rest, -dot(rest, unit), unit),
      values.map((value, at) => value * roots[at]),
    );
  for (const values of [times.map(() => 1), ...seasons]) {
    const rest = orthogonal(values);
    const length = Math.sqrt(dot(rest, rest));
    // Yearly rows have no seasons.
    if (length > 0.1 * Math.sqrt(dot(roots, roots))) basis.push(rest.map((value) => value / length));
  }
  const line = orthogonal(times);
  const slope = dot(line, orthogonal(pick(targets, rows))) / dot(line, line) || 0;
  const slack = (last - first) / 20;
  return {
    column,
    slope: rounded(slope, Math.abs(slope) / 1000),
    first: rounded(first, slack),
    last: rounded(last, slack),
  };
}
