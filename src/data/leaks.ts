import type { Dataset } from './dataset.ts';
import { trusted } from './features.ts';
import { hasIdName } from './identifiers.ts';
import { groupsFrom, holdsEmails } from './splits/keys.ts';
import type { Column } from './table.ts';
import { cellsOf, isTable } from './table.ts';
import type { Label } from './types.ts';

// Columns through which a row's label reaches the model by another road than the row's own values.

/** With fewer values, a column such as `region_id` is a category. */
const LEAST_GROUPS = 20;

/** The column that seems to name the person or thing which several rows are about: of several, that with the most values. */
export function guessedGroup(columns: readonly Column[], isFree: (column: Column) => boolean): Column | undefined {
  let [best, most]: [Column | undefined, number] = [undefined, 0];
  for (const column of columns.length > 1 ? columns.filter(isFree) : []) {
    const isEmail = holdsEmails(column);
    if (!isEmail && !hasIdName(column.name)) continue;
    if (column.kind === 'number' && column.values.some((value) => value % 1)) continue;
    const groups = groupsFrom(column);
    const count = new Set(groups).size;
    if (count > most && count <= 0.9 * groups.length && count >= (isEmail ? 5 : LEAST_GROUPS))
      [best, most] = [column, count];
  }
  return best;
}

/** Whether the column says just what the label does. Values that hardly repeat do so only if they rise or fall with it. */
export function copiesLabel(column: Column, y: readonly Label[]): boolean {
  const cells = cellsOf(column);
  if (y.length < 10) return false;
  const [labelOf, cellOf] = [new Map<number, Label>(), new Map<Label, number>()];
  for (let row = 0; row < y.length; row++) {
    if (labelOf.has(cells[row]) ? labelOf.get(cells[row]) !== y[row] : cellOf.has(y[row])) return false;
    labelOf.set(cells[row], y[row]);
    cellOf.set(y[row], cells[row]);
    if (row === 200 && labelOf.size > 150 && !areInStep(labelOf, column)) return false;
  }
  return labelOf.size > 1 && (labelOf.size <= y.length / 3 || areInStep(labelOf, column));
}

function areInStep(labelOf: ReadonlyMap<number, Label>, column: Column): boolean {
  const labels = [...labelOf].sort(([a], [b]) => a - b).map(([, label]) => label);
  const rises = labels[1] > labels[0];
  return column.kind === 'number' && labels.every((label, at) => at === 0 || label > labels[at - 1] === rises);
}

const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];

/** As `label_code` and `isChurned` are after `label` and `churn`. */
export function isNamedAfter(name: string, labelName: string): boolean {
  const [own, label] = [wordsOf(name), wordsOf(labelName)];
  const holds = (whole: string[], part: string[]): boolean =>
    part.length > 0 &&
    part.every((word) => whole.some((other) => (word.length > 3 ? other.includes(word) : other === word)));
  return !/^column \d+$/.test(labelName) && (holds(own, label) || holds(label, own));
}

/** Records with their group found and left out, as a file's reader does it. */
export function withGuessedGroup(data: Dataset): Dataset {
  const { x } = data;
  if (!isTable(x) || !x.ofRecords || x.leftOut) return data;
  const isFree = ({ name }: Column): boolean => !x.kept?.includes(name);
  const group = guessedGroup(x.columns, isFree);
  const others = x.columns.length > 1 ? x.columns.filter(isFree).filter(holdsEmails) : [];
  if (!group && others.length === 0) return data;
  const leftOut = Object.fromEntries(others.map(({ position }) => [position, 'holds emails']));
  if (group) leftOut[group.position] = 'looks like a group of rows; use it with `keep`';
  const groups = data.groups ?? (group && !data.times ? groupsFrom(group) : undefined);
  return { ...data, x: trusted({ ...x, leftOut }), groups };
}
