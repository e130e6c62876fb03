import { printable } from '../base/printable.ts';
import type { Claim } from '../experiments/claims.ts';
import type { Accuracy } from '../model/baseline.ts';
import type { Model } from '../model/model.ts';
import { flagOf } from './wording.ts';

export const percent = (fraction: number): string => `${(100 * fraction).toFixed(2)}%`;

export const baselineText = ({ label, accuracy }: Accuracy['baseline']): string =>
  `always answering ${label} gives ${percent(accuracy)}`;

export const accuracyText = ({ accuracy, baseline }: Pick<Accuracy, 'accuracy' | 'baseline'>): string =>
  `${percent(accuracy)}; ${baselineText(baseline)}`;

/** Four significant digits. */
export const figure = (value: number | null): string => (value === null ? '-' : String(Number(value.toPrecision(4))));

/** Lines with their cells aligned. */
export function table(given: string[][]): string[] {
  const rows = given.map((row) => row.map((cell) => printable(cell).replace(/[\t\n]/g, ' ')));
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.slice(0, -1).entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** The options that shape a model, as the flags that set them. */
export function specFlags(spec: object): string {
  const usual: Record<string, unknown> = {
    task: 'classification',
    multiclass: 'one-vs-one',
    classWeight: null,
    monotone: null,
    probability: false,
    tol: 1e-3,
    solver: 'auto',
    scale: 'robust',
    effort: 'normal',
    transform: Object(spec).model === 'auto' ? 'auto' : 'none',
  };
  const text = (value: unknown): string => {
    if (typeof value === 'number') return ` ${Number(value.toPrecision(6))}`;
    if (typeof value !== 'object') return value === true ? '' : ` ${value}`;
    return ` ${JSON.stringify(
      Object.entries(value as object)
        .map((entry) => entry.join('='))
        .join(','),
    )}`;
  };
  return Object.entries(spec)
    .filter(([key, value]) => usual[key] !== value && key !== 'chosen')
    .map(([key, value]) => flagOf(key) + text(value))
    .join(' ');
}

export const decisionLines = ({ decision }: Pick<Model, 'decision'>): string[][] =>
  decision
    ? [['Threshold', `answers ${decision.positive} from ${decision.threshold} on, which was cheapest on held-out rows`]]
    : [];

export const claimLines = (claims: readonly Claim[]): string[] =>
  claims.flatMap(({ claim, statement = claim, evidence }) => [statement, `  ${evidence}`, '']);
