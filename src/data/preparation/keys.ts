import { distance } from 'fastest-levenshtein';
import { errorInRow } from '../../base/errors.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { looseName } from '../cells/plain.ts';
import type { Sheet } from '../schema/typing.ts';
import type { Column } from '../table.ts';
import { textsOf } from '../table.ts';
import type { Preparation } from './shape.ts';
import { columnsWithGaps } from './shape.ts';

const isFilled = (column: Column, row: number): boolean =>
  (textsOf(column)?.codes[row] ?? -1) >= 0 || (column.kind === 'number' && !Number.isNaN(column.values[row]));

/** One slip in a short name, or two in a longer one. Names that differ only in their digits are two of a series. */
function resembles(one: string, other: string): boolean {
  const [a, b] = [looseName(one), looseName(other)];
  const slips = Math.min(a.length, b.length) < 3 ? 0 : Math.max(a.length, b.length) < 6 ? 1 : 2;
  const isSwapped = a.length === b.length && a.length > 2 && `${[...a].sort()}` === `${[...b].sort()}`;
  return a === b || (a.replace(/\d/g, '') !== b.replace(/\d/g, '') && distance(a, b) <= (isSwapped ? 2 : slips));
}

/** A record may leave a key out and may have others, but not so that a slip of the pen is the likeliest cause. */
export function checkKeys(preparation: Preparation, sheet: Sheet, inputs: readonly Column[]): void {
  const { names = [], schema = [], width } = preparation;
  // Where any key may be absent, as with the words of a text, a record may have only new ones.
  if (width > 1 && columnsWithGaps(preparation).length === width) return;
  const { columns, shape } = sheet.x;
  const known = new Set([...schema.map(({ name }) => name), ...inputs.map(({ name }) => name)]);
  const strangers = columns.filter(({ name }) => !known.has(name));
  const lacksAll = !inputs.some((column) => columns.includes(column));
  const likely = new Map<Column, number[]>();
  for (let row = 0; row < shape[0] && (lacksAll || strangers.length > 0); row++) {
    if (inputs.every((column) => isFilled(column, row))) continue;
    const own = strangers.filter((column) => isFilled(column, row));
    for (const stranger of own) {
      if (!likely.has(stranger))
        likely.set(
          stranger,
          [...names.keys()].filter((at) => resembles(stranger.name, names[at])),
        );
      const meant = likely.get(stranger)?.find((at) => !isFilled(inputs[at], row));
      if (meant !== undefined)
        throw errorInRow(
          sheet,
          row,
          `the key ${describeValue(stranger.name)} is unknown, and ${describeValue(names[meant])} is missing. Correct its spelling.`,
        );
    }
    if (lacksAll || (own.length > 0 && !columns.some((column) => known.has(column.name) && isFilled(column, row))))
      throw errorInRow(
        sheet,
        row,
        `it has none of the keys that the model needs: ${listed(names.map(describeValue))}.`,
      );
  }
}
