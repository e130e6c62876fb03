import { range } from '../../base/vectors.ts';
import { categoryEncoder } from '../../data/encoders/category.ts';
import { linesOf } from '../../data/preparation/scaling.ts';
import { outputWidth, type Preparation } from '../../data/preparation/shape.ts';
import { summarizeColumns } from '../../data/statistics.ts';
import type { Net } from '../../deep/net.ts';
import { isLinear } from '../../kernel-machines/decision.ts';
import type { Model } from '../../model/model.ts';
import type { Machine } from '../machine.ts';
import { categoryEncodings } from './inputs.ts';

/** A value this many times the least difference that matters would keep under four digits of it in single precision. */
const FAR_FROM_ZERO = 1000;

/** For a column as the model sees it: its size over a difference in it that moves the score by about 1. */
type Remoteness = (column: number, mean: number | undefined) => number;

function ofMachine({ decision, spec, preparation }: Machine): Remoteness {
  const width = outputWidth(preparation);
  if (isLinear(decision)) {
    const { weights, intercepts } = decision;
    // Sparse training keeps no means, but only a large intercept can make up for a large term.
    const term = (output: number, column: number, mean?: number): number =>
      Math.abs(mean === undefined ? intercepts[output] : mean * weights[output * width + column]);
    return (column, mean) => intercepts.reduce((most, _, output) => Math.max(most, term(output, column, mean)), 0);
  }
  if (!decision.basis?.shape[0]) return () => 0;
  const { min, max } = summarizeColumns(decision.basis);
  const { kernel, gamma = 0 } = spec;
  const kernelWidth =
    kernel === 'rbf' ? gamma ** -0.5 : kernel === 'exponential' || kernel === 'laplacian' ? 1 / gamma : undefined;
  return (column) =>
    Math.max(-min[column], max[column]) / (kernelWidth ?? (max[column] - min[column] || Number.POSITIVE_INFINITY));
}

function ofRange({ low, high, divisor }: Preparation): Remoteness {
  return (column) =>
    divisor || !low || !high ? 0 : Math.abs(low[column]) / (high[column] - low[column] || Number.POSITIVE_INFINITY);
}

function ofNet({ centring: { mean, deviation } }: Net): Remoteness {
  return (column) => Math.abs(mean[column]) / deviation;
}

/** The first input column that single precision would blur, whether or not the model scales it; or −1. */
export function blurredColumn(model: Model, machine: Machine | undefined, preparation: Preparation): number {
  const { width, shift, divisor, fill, ranks } = preparation;
  const encodings = categoryEncodings(preparation);
  const remoteness = machine
    ? ofMachine(machine)
    : model.spec.model === 'net'
      ? ofNet(model as Net)
      : ofRange(preparation);
  for (let column = 0, encoded = 0, next = 0; column < width; column++) {
    if (encodings[next]?.column === column) {
      encoded += categoryEncoder.width(encodings[next++]);
      continue;
    }
    const line = (ranks && linesOf(ranks)[column]) ?? -1;
    if (ranks && line >= 0) {
      const { starts, knots, levels } = ranks;
      const isSteep = (at: number): boolean =>
        Math.abs(knots[at]) * (levels[at + 1] - levels[at]) > FAR_FROM_ZERO * (knots[at + 1] - knots[at]);
      if (range(starts[line + 1] - starts[line] - 1).some((at) => isSteep(starts[line] + at))) return column;
      encoded++;
      continue;
    }
    const [origin, unit] = [shift?.[column] ?? 0, divisor?.[column] ?? 1];
    const mean = fill && (fill[column] - origin) / unit;
    if (Math.abs(origin / unit) + remoteness(encoded++, mean) > FAR_FROM_ZERO) return column;
  }
  return -1;
}
