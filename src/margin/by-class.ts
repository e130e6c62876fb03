import { checkLength, checkNumbers } from './check.ts';
import { type ClassLabel, sortedClasses } from './classes.ts';
import { type MarginSummary, summarizeSorted } from './summary.ts';

export interface ClassMarginSummary<L = string | number | boolean> extends MarginSummary {
  /** The rows' true class. */
  label: L;
}

/**
 * One summary for each true class, in sorted order. A rare class can have poor margins that the overall figures hide.
 *
 * @example
 * summarizeMarginsByClass([1, -1, 2], ['rock', 'mine', 'rock']);
 * // [{ label: 'mine', count: 1, mean: -1, ... }, { label: 'rock', count: 2, mean: 1.5, ... }]
 */
export function summarizeMarginsByClass<L extends string | number | boolean>(
  margins: ArrayLike<number>,
  labels: ArrayLike<L>,
): ClassMarginSummary<L>[] {
  return sortedMarginsByClass(margins, labels).map(({ label, sorted }) => ({ label, ...summarizeSorted(sorted) }));
}

export function sortedMarginsByClass<L extends ClassLabel>(
  margins: ArrayLike<number>,
  labels: ArrayLike<L>,
): { label: L; sorted: Float64Array }[] {
  checkNumbers(margins, 'margins');
  checkLength(labels, 'labels', margins.length);
  const groups = new Map(sortedClasses(labels).map((label): [L, number[]] => [label, []]));
  for (let i = 0; i < margins.length; i++) groups.get(labels[i])?.push(margins[i]);
  return Array.from(groups, ([label, group]) => ({ label, sorted: new Float64Array(group).sort() }));
}
