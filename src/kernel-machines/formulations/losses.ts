import { scaled, zeroed } from '../../base/vectors.ts';
import type { Problem } from '../solver/problem.ts';
import type { ProblemRows, Shared } from './formulation.ts';

// The losses that formulations are made of, each as a whole problem.

const common = (
  { intercept, tol }: Shared,
  { weights }: ProblemRows,
  cost: number,
): Omit<Problem, 'floor' | 'ceiling' | 'lower' | 'upper'> => ({
  size: weights.length,
  weights,
  total: intercept === 'free' ? 0 : undefined,
  cost,
  constant: 0,
  tol,
});

function shifted(values: Float64Array, by: number): Float64Array {
  if (by === 0) return values;
  const moved = new Float64Array(values.length);
  for (let i = 0; i < moved.length; i++) moved[i] = values[i] + by;
  return moved;
}

/** C Σ pᵢ·max(0, 1 − yᵢfᵢ) */
export function hingeProblem(spec: Shared, rows: ProblemRows, C: number): Problem {
  const { targets, weights } = rows;
  const [lower, upper] = zeroed(2, targets.length);
  for (let i = 0; i < targets.length; i++) (targets[i] > 0 ? upper : lower)[i] = targets[i] * weights[i] * C;
  return { ...common(spec, rows, C), floor: targets, ceiling: targets, lower, upper };
}

/** C Σ pᵢ·max(0, |yᵢ − fᵢ| − ε) */
export function tubeProblem(spec: Shared, rows: ProblemRows, C: number, epsilon: number): Problem {
  const { targets, weights } = rows;
  const [floor, ceiling] = [shifted(targets, -epsilon), shifted(targets, epsilon)];
  return { ...common(spec, rows, C), floor, ceiling, lower: scaled(weights, -C), upper: scaled(weights, C) };
}

/**
 * (c/2) Σ pᵢ·max(0, |yᵢ − fᵢ| − halfWidth)². A score beyond its band, on the side away from 0, costs only `beyond` times
 * that.
 */
export function bandProblem(spec: Shared, rows: ProblemRows, c: number, halfWidth: number, beyond = 1): Problem {
  const { targets, weights } = rows;
  const [lower, upper, rise, fall] = zeroed(4, targets.length);
  const outerLimit = beyond > 0 ? Number.POSITIVE_INFINITY : 0;
  for (let i = 0; i < targets.length; i++) {
    const inner = 1 / (c * weights[i]);
    const outer = inner / (beyond || 1);
    const isAbove = targets[i] > 0;
    rise[i] = isAbove ? inner : outer;
    fall[i] = isAbove ? outer : inner;
    upper[i] = isAbove ? Number.POSITIVE_INFINITY : outerLimit;
    lower[i] = isAbove ? 0 - outerLimit : Number.NEGATIVE_INFINITY;
  }
  const [floor, ceiling] = [shifted(targets, -halfWidth), shifted(targets, halfWidth)];
  return { ...common(spec, rows, c), floor, ceiling, lower, upper, curvature: { rise, fall } };
}
