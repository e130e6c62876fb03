import { expect } from 'vitest';
import { InputError } from '../../src/index.ts';

export function expectClose(found: unknown[], wanted: unknown[], tolerance: number) {
  const [a, b] = [found.flat(), wanted.flat()] as number[][];
  expect(a.length).toBe(b.length);
  expect(a.length).toBeGreaterThan(0);
  expect(a.reduce((worst, value, i) => Math.max(worst, Math.abs(value - b[i])), 0)).toBeLessThanOrEqual(tolerance);
}

/** The message of the InputError that `action` must throw or reject with. */
export async function refusalOf(action: () => unknown): Promise<string> {
  try {
    await action();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  throw new Error('Expected an InputError, but nothing was thrown.');
}

/** Fractions stay within 0..1, never fall within a stage, and cover exactly these stages. */
export function expectSteadyProgress(seen: { stage: string; fraction: number }[], stages: string[]) {
  expect([...new Set(seen.map(({ stage }) => stage))]).toEqual(stages);
  for (const name of stages) {
    const fractions = [0, ...seen.filter(({ stage }) => stage === name).map(({ fraction }) => fraction), 1];
    expect(fractions.every(Number.isFinite)).toBe(true);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  }
}
