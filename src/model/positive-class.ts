import { optionError } from '../base/errors.ts';
import { describeValue, listed } from '../base/messages.ts';
import { findAcrossTypes } from '../data/classes.ts';
import type { Label } from '../data/types.ts';

export function namedPositive(given: Label, classes: readonly Label[]): number {
  const index = findAcrossTypes(given, classes);
  if (index >= 0) return index;
  throw optionError(
    `\`positive\`: ${describeValue(given)} is not a class. The classes are ${listed(classes.map(describeValue))}.`,
  );
}

const NEGATIVES: Readonly<Record<string, RegExp>> = { 1: /^(?:0|-1)$/, true: /^false$/i, yes: /^no$/i };

/** Of two classes, the one that their names make positive: 1 beside 0 or −1, true beside false, yes beside no. */
export function conventionalPositive(classes: readonly Label[]): number | undefined {
  return [1, 0].find((index) => {
    const name = String(classes[index]).toLowerCase();
    return Object.hasOwn(NEGATIVES, name) && NEGATIVES[name].test(String(classes[1 - index]));
  });
}

/** The index of the class that F1 is about. With more than two classes there is one only if it is given. */
export function positiveClass(classes: readonly Label[], totals: readonly number[], given?: Label): number | undefined {
  if (given !== undefined) return namedPositive(given, classes);
  if (classes.length > 2) return undefined;
  return conventionalPositive(classes) ?? Number(totals[1] <= totals[0]);
}
