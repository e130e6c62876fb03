import { range } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import type { ValueOutcome } from '../model/regression-errors.ts';

export interface MissedRow {
  /** From 1. */
  row: number;
  id?: string;
  label: number;
  value: number;
}

const MOST_ROWS = 10;

/** The rows that a regression missed by most, the worst first. */
export function worstRows({ values, scores, weights }: ValueOutcome, { ids }: Dataset): MissedRow[] {
  const sizes = values.map((label, row) => Math.abs(label - scores[row]));
  const rows = range(values.length).filter((row) => weights?.[row] !== 0);
  const worst = rows.sort((a, b) => sizes[b] - sizes[a]).subarray(0, MOST_ROWS);
  return Array.from(worst, (row) => ({ row: row + 1, id: ids?.values[row], label: values[row], value: scores[row] }));
}
