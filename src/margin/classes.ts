import { shown } from './check.ts';

/** The same type as the data layer's `Label`, which this module may not import. */
export type ClassLabel = string | number | boolean;

/** The distinct labels in the order that models use: numbers by value, text by code unit, false before true. */
export function sortedClasses<L extends ClassLabel>(labels: ArrayLike<L>): L[] {
  const classes = new Set<L>();
  for (let i = 0; i < labels.length; i++) {
    const label = labels[i];
    if (typeof label !== 'string' && typeof label !== 'boolean' && !Number.isFinite(label)) {
      throw new RangeError(`labels[${i}]: expected a string, a finite number or a boolean but found ${shown(label)}.`);
    }
    classes.add(label);
  }
  return Array.from(classes).sort(compareLabels);
}

function compareLabels(a: ClassLabel, b: ClassLabel): number {
  if (typeof a !== typeof b) return typeof a < typeof b ? -1 : 1;
  return a < b ? -1 : 1;
}
