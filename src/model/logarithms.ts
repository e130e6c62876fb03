import { optionError } from '../base/errors.ts';
import { dot, largest } from '../base/vectors.ts';
import { FEWEST_ROWS } from '../data/five-rows/owners.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import { marginQuantile } from '../margin/order.ts';
import type { LabelScale } from './label-scale.ts';
import { valuesFrom } from './label-scale.ts';
import { momentsOf } from './regression-errors.ts';

/** What a regression fits: the label, its logarithm, or with `auto` whichever does better on held-out rows. */
export type Transform = 'auto' | 'none' | 'log';

/** Labels, with their rows' weights. */
export interface Amounts {
  values: Float64Array;
  weights: Float64Array;
}

export const areAmounts = (values: Float64Array): boolean => values.every((value) => value >= 0);

export function demandAmounts(values: Float64Array): void {
  const count = values.reduce((total, value) => total + Number(value < 0), 0);
  if (count === 0) return;
  throw optionError(
    `\`transform: 'log'\` needs labels of 0 or more, but ${count === 1 ? '1 is' : `${count} are`} negative. Correct ${count === 1 ? 'it' : 'them'}, or leave the option out.`,
  );
}

export function skewnessOf({ values, weights }: Amounts): number {
  const { mean, variance } = momentsOf(values, weights);
  const cubes = values.map((value) => ((value - mean) / Math.sqrt(variance)) ** 3);
  return variance > 0 ? momentsOf(cubes, weights).mean : 0;
}

/** About a quarter of a value, and too round to be a row's own. */
const roughly = (value: number): number => rounded(value, value / 4);

/** What is added before the logarithm is taken: nothing, unless some labels are 0 or next to it. */
export function leastShift(values: Float64Array): number {
  const positive = values.filter((value) => value > 0);
  if (positive.length === 0) return 1;
  const [low, median] = [0.05, 0.5].map((share) => marginQuantile(positive, share));
  if (positive.length < values.length) return roughly(median / 4);
  // One label far below the rest would stand out among the logarithms, as a wild one does among the labels.
  return positive.some((value) => value < low / 100) ? roughly(low / 10) : 0;
}

/** With the mean added, the logarithm only bends the tail. It lies between the plain one and none. */
export const gentleShift = ({ values, weights }: Amounts): number => roughly(momentsOf(values, weights).mean) || 1;

export const logarithmsOf = (values: Float64Array, shift: number): Float64Array =>
  values.map((value) => Math.log(value + shift));

/** The way back from a fit of `targets`, which are logarithms, before its factor is known. Outputs may pass them by about `headroom`. */
export function logarithmicScale(targets: Float64Array, shift: number, headroom = 0.25): LabelScale {
  return { isAmount: true, logarithm: { shift, ceiling: rounded(largest(targets) + headroom, 0.5, 1), factor: 1 } };
}

/** A factor beyond these comes from a few huge rows. */
const [LEAST_FACTOR, MOST_FACTOR] = [0.5, 100];

/**
 * The scale with the factor that makes held-out answers sum to their labels. A large answer counts in proportion to
 * itself, or else the few largest rows would set the factor for all. `heights` are the trend's.
 */
export function withFactor(
  scale: LabelScale,
  outputs: Float64Array,
  { values, weights }: Amounts,
  heights?: Float64Array,
): LabelScale {
  if (!scale.logarithm || values.length < FEWEST_ROWS) return scale;
  const answers = valuesFrom(scale, outputs, heights);
  const typical = marginQuantile(values, 0.5) || momentsOf(values, weights).mean || 1;
  const shares = weights.map((weight, row) => weight / (answers[row] + typical));
  const ratio = dot(values, shares) / dot(answers, shares);
  const factor = rounded(Math.min(MOST_FACTOR, Math.max(LEAST_FACTOR, ratio || 1)), 0.001);
  return { ...scale, logarithm: { ...scale.logarithm, factor: factor * scale.logarithm.factor } };
}

/** Poisson's mean deviance, which a few large rows do not rule as they do the squared error. */
export function devianceOf(answers: Float64Array, { values, weights }: Amounts): number {
  // Without a little on both sides, an answer of 0 would be infinitely wrong.
  const little = momentsOf(values, weights).mean / 20 || 1;
  const each = values.map((value, row) => {
    const [label, answer] = [value + little, Math.max(0, answers[row]) + little];
    return 2 * (label * Math.log(label / answer) - label + answer);
  });
  return momentsOf(each, weights).mean;
}
