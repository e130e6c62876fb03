import { groupsFrom } from '../splits/keys.ts';
import type { Column } from '../table.ts';
import { cellsOf } from '../table.ts';
import type { Label } from '../types.ts';
import { hasIdName, wordsOf } from './names.ts';

// Columns through which a row's label reaches the model by another road than the row's own values.

/** With fewer values, a column such as `region_id` is a category. */
const LEAST_GROUPS = 20;

/** The column that seems to name the person or thing which several rows are about: of several, that with the most values. */
export function guessedGroup(columns: readonly Column[], people: ReadonlySet<Column>): Column | undefined {
  let [best, most]: [Column | undefined, number] = [undefined, 0];
  for (const column of columns.filter((each) => people.has(each) || hasIdName(each.name))) {
    if (column.kind === 'number' && column.values.some((value) => value % 1)) continue;
    const groups = groupsFrom(column);
    const count = new Set(groups).size;
    if (count > most && count <= 0.9 * groups.length && count >= (people.has(column) ? 5 : LEAST_GROUPS))
      [best, most] = [column, count];
  }
  return best;
}

/** Whether its values match the labels one to one, as `classes`; or, where they hardly repeat, rise or fall with them. */
export function matchOfLabel(column: Column, y: readonly Label[]): 'classes' | 'in step' | undefined {
  const cells = cellsOf(column);
  if (y.length < 10) return undefined;
  const [labelOf, labels] = [new Map<number, Label>(), new Set<Label>()];
  const areInStep = (): boolean => {
    const sorted = [...labelOf].sort(([a], [b]) => a - b).map(([, label]) => label);
    return (
      column.kind === 'number' &&
      sorted.every((label, at) => at === 0 || label > sorted[at - 1] === sorted[1] > sorted[0])
    );
  };
  for (let row = 0; row < y.length; row++) {
    if (labelOf.has(cells[row]) ? labelOf.get(cells[row]) !== y[row] : labels.has(y[row])) return undefined;
    labelOf.set(cells[row], y[row]);
    labels.add(y[row]);
    if (row === 200 && labelOf.size > 150 && !areInStep()) return undefined;
  }
  if (labelOf.size < 2) return undefined;
  if (typeof y[0] === 'number' && labelOf.size > 10) return areInStep() ? 'in step' : undefined;
  return labelOf.size <= y.length / 3 ? 'classes' : undefined;
}

const RECODING = /^(?:log|ln|sqrt|scaled|norm|normali[sz]ed|standardi[sz]ed|z|rank|copy|raw|code|id|encoded|num)$/;

/**
 * Whether a column that matches the label is the label itself: `label_code` or `isChurned` for classes, and `log_price` or
 * the same numbers for a quantity. Any other, such as a `subtotal` beside a `total`, may be its cause.
 */
export function isCopyOfLabel(
  column: Column,
  y: readonly Label[],
  labelName: string,
  match: 'classes' | 'in step',
): boolean {
  const [own, label] = [column.name, labelName].map((name) => wordsOf(name).split(' '));
  const holds = (whole: string[], part: string[]): boolean =>
    part[0] !== '' &&
    part.every((word) => whole.some((other) => (word.length > 3 ? other.startsWith(word) : other === word)));
  if (/^column \d+$/.test(labelName) || !(holds(own, label) || holds(label, own))) return false;
  const others = [...own, ...label].filter((word) => !(own.includes(word) && label.includes(word)));
  return (
    match === 'classes' ||
    others.every((word) => RECODING.test(word)) ||
    y.every((value, row) => value === cellsOf(column)[row])
  );
}
