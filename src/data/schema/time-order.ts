import { range } from '../../base/vectors.ts';
import { timesOf } from '../cells/dates.ts';
import type { Column } from '../table.ts';
import { cellText, textColumn } from '../table.ts';
import type { Inferred } from './infer.ts';
import { hasBirthName, hasTimeName } from './names.ts';
import type { Sheet } from './typing.ts';

/** So many rows, evenly spaced, are looked at. They must have so many different times. */
const [SAMPLED_ROWS, FEWEST_TIMES] = [200, 10];
const FEWEST_ROWS = 30;

function sampledTimes(column: Column, sheet: Sheet): Float64Array {
  const [rows] = sheet.x.shape;
  const count = Math.min(rows, SAMPLED_ROWS);
  const sample = range(count).map((at) => Math.floor((at * (rows - 1)) / (count - 1)));
  if (column.kind === 'number') return Float64Array.from(sample, (row) => column.values[row]);
  const texts = Array.from(sample, (row) => cellText(column, row) ?? '');
  return timesOf(textColumn(column.name, column.position, texts), column.dateOrder, {});
}

/** Dates may run either way, and a count must rise. A row in fifty may be out of place, or have no time. */
function isInOrder({ entry, column }: Inferred, sheet: Sheet): boolean {
  const isDate = entry.kind === 'date';
  if (isDate ? hasBirthName(entry.name) : entry.kind !== 'number' || !hasTimeName(entry.name)) return false;
  const sample = sampledTimes(column, sheet);
  const times = sample.filter(Number.isFinite);
  const [rises, falls] = [1, -1].map((sign) => times.filter((time, at) => sign * (time - times[at - 1]) > 0).length);
  const [along, against] = isDate && falls > rises ? [falls, rises] : [rises, falls];
  // A table of one series after another also falls only now and then, but each fall is followed by times it has had.
  const direction = along === rises ? 1 : -1;
  const sorted = times.map((time) => direction * time).sort();
  const isNear = (time: number, at: number): boolean =>
    direction * time >= sorted[Math.max(0, at - 5)] && direction * time <= sorted[Math.min(times.length - 1, at + 5)];
  const strays = Math.max(against, sample.length - times.filter(isNear).length);
  return along >= FEWEST_TIMES - 1 && strays <= sample.length / 50;
}

/** Gives the role of the time to the first feature that the rows are in order of, if they are not tied to people. */
export function withGuessedTime(columns: Inferred[], sheet: Sheet): Inferred[] {
  const hasNamedGroup = columns.some(({ entry }) => entry.role === 'group' && !entry.hasOffsets);
  if (hasNamedGroup || sheet.x.shape[0] < FEWEST_ROWS) return columns;
  const time = columns.find(
    (each) => each.entry.role === 'feature' && !each.entry.overruledBy && isInOrder(each, sheet),
  );
  return columns.map((each) =>
    each === time
      ? { ...each, entry: { ...each.entry, role: 'time', reason: 'is what the rows are in order of' } }
      : each,
  );
}
