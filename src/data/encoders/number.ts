import { errorInCell } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue } from '../../base/messages.ts';
import { DAY, parseDate, SERIAL_EPOCH } from '../cells/dates.ts';
import { parseInFormat } from '../cells/quantities.ts';
import type { Column, NumberColumn, NumberFormat } from '../table.ts';
import { spelledOut } from '../table.ts';
import type { Encoder } from './encoder.ts';

export interface NumberEncoding extends NumberFormat {
  readonly kind: 'number';
  /** Whether training had gaps, which then have a 0/1 column after all the others. */
  readonly hasGaps?: boolean;
}

/** A few rows may have looked like text, through a stray word or a gap, or have been read in another format. */
export function asNumbers(column: Column, format: NumberFormat, place: Provenance): Float64Array {
  if (column.kind === 'number') {
    const { decimal, unit } = column.format ?? {};
    const isInFormat = decimal === format.decimal && unit === format.unit;
    if (isInFormat || !(unit || (format.decimal && column.spellings))) return column.values;
  }
  const { name, categories, codes, hasSerials } = spelledOut(column);
  const serialOf = (text: string): number | undefined =>
    (hasSerials && (parseDate(text, 'day-first') - SERIAL_EPOCH) / DAY) || undefined;
  const parsed = categories.map((text) => parseInFormat(text, format) ?? serialOf(text));
  return Float64Array.from(codes, (code, row) => {
    const value = code < 0 ? Number.NaN : parsed[code];
    if (value !== undefined) return value;
    const expected = `expected a number${format.unit ? ` in ${format.unit}` : ''}, as in training, but found ${describeValue(categories[code])}.`;
    throw errorInCell(place, row, name, `${expected} Correct it, or leave it empty to have it imputed.`);
  });
}

export const numberEncoder: Encoder<NumberEncoding> = {
  fit(column, { data }) {
    const { values, format } = column as NumberColumn;
    const hasGaps = !data.asPublished && values.some((value, row) => Number.isNaN(value) && data.weights?.[row] !== 0);
    return { kind: 'number', ...format, ...(hasGaps && { hasGaps }) };
  },
  apply: (learnt, column, { data }) => ({ numbers: asNumbers(column, learnt, data) }),
  width: () => 1,
  names: (_, name) => [name],
  isValid: ({ decimal = '.', unit = '', hasGaps = false }) =>
    ['.', ','].includes(decimal) && typeof unit === 'string' && typeof hasGaps === 'boolean',
};
