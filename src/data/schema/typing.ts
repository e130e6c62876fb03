import { dataError, errorInCell } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue } from '../../base/messages.ts';
import { DAY, parseDate, SERIAL_EPOCH } from '../cells/dates.ts';
import { parseNumber } from '../cells/numbers.ts';
import { isMissing, isMissingNumber } from '../cells/plain.ts';
import { parseInFormat, withoutUnit } from '../cells/quantities.ts';
import type { Column, NumberColumn, Table, TextColumn } from '../table.ts';
import { categoryCounts, cellText, spelledOut, textColumn, textsOf } from '../table.ts';
import type { DecimalMark, Reading } from './schema.ts';

// Reads a column as a schema says. Only the decimal mark may still be open, since it belongs to a file and not to a column.

/** A table, and what the user has said of its decimal mark. */
export interface Sheet extends Provenance {
  readonly x: Table;
  readonly decimal?: DecimalMark;
}

/** As 1.234 does. */
const mayGroupThousands = ({ values, decimals }: NumberColumn, row: number): boolean =>
  decimals?.[row] === 3 && Math.abs(values[row]) >= 1 && Math.abs(values[row]) < 1000;

/** How many cells are numbers only with a decimal point, and only with a comma; and a row that differs by the mark, or -1. */
function marksIn(column: Column): { point: number; comma: number; ambiguous: number } {
  const [found, texts] = [{ point: 0, comma: 0, ambiguous: -1 }, textsOf(column)];
  for (let row = 0; column.kind === 'number' && row < column.values.length; row++) {
    if (!mayGroupThousands(column, row))
      found.point += Number(
        (column.values[row] % 1 !== 0 && !Number.isNaN(column.values[row])) || Boolean(column.decimals?.[row]),
      );
    else if (found.ambiguous < 0) found.ambiguous = row;
  }
  if (!texts) return found;
  let words = 0;
  for (const [code, count] of categoryCounts(texts).counts.entries()) {
    const text = withoutUnit(texts.categories[code]);
    const [withPoint, withComma] = [parseNumber(text, '.'), parseNumber(text, ',')];
    if (Number.isNaN(withPoint) && Number.isNaN(withComma)) words += isMissingNumber(text) ? 0 : count;
    else if (Number.isNaN(withComma)) found.point += count;
    else if (Number.isNaN(withPoint)) found.comma += count;
    else if (withPoint !== withComma && found.ambiguous < 0) found.ambiguous = texts.codes.indexOf(code);
    if (words > texts.codes.length / 2) return { point: 0, comma: 0, ambiguous: -1 };
  }
  return found;
}

const marksOfTable = new WeakMap<Table, ReturnType<typeof marksIn>[]>();

/** A column settles its own mark if it can, then the other columns, then the separator. */
export function decimalMarkOf(column: Column, sheet: Sheet): DecimalMark {
  if (sheet.decimal) return sheet.decimal;
  const mayDiffer = textsOf(column)?.categories.some((text) => /,|\.\d{3}(?!\d)/.test(text));
  if (!mayDiffer && !(column.kind === 'number' && column.decimals?.includes(3))) return '.';
  const own = marksIn(column);
  if (own.point + own.comma > 0 || own.ambiguous < 0) return own.comma > own.point ? ',' : '.';
  const { x } = sheet;
  const all = marksOfTable.get(x) ?? x.columns.map(marksIn);
  marksOfTable.set(x, all);
  const [point, comma] = [all.some((each) => each.point > each.comma), all.some((each) => each.comma > each.point)];
  if (point !== comma) return comma ? ',' : '.';
  const cell = withoutUnit(cellText(column, own.ambiguous) as string);
  const isBesideWholes =
    x.separator === ';' &&
    column.kind === 'number' &&
    column.values.some((value, row) => value > 9 && !column.decimals?.[row]);
  if (!comma && ((x.separator ?? ',') === ',' || (cell.includes('.') && !isBesideWholes))) return '.';
  const problem = `"${cell}" may be ${parseNumber(cell, '.')} or ${parseNumber(cell, ',')}. Say which mark is the decimal one, with \`decimal: '.'\` or \`decimal: ','\``;
  throw errorInCell(sheet, own.ambiguous, column.name, problem);
}

function asNumbers(column: Column, reading: Reading, sheet: Sheet): NumberColumn {
  const [given, texts] = [column.kind === 'number' ? column : undefined, textsOf(column)];
  if (given && !texts && !given.decimals) return given;
  const { unit, hasMagnitudes } = reading;
  const was = given?.format;
  if (
    given &&
    was &&
    was.unit === unit &&
    was.hasMagnitudes === hasMagnitudes &&
    (reading.decimal ?? was.decimal) === was.decimal
  )
    return given;
  const decimal = sheet.decimal ?? reading.decimal ?? decimalMarkOf(column, sheet);
  const format = { decimal: reading.decimal ?? decimal, unit, hasMagnitudes };
  if (given && !texts && decimal === '.') return { ...given, format };

  const serialOf = (text: string): number | undefined =>
    (column.declared === 'serials' && (parseDate(text, 'day-first') - SERIAL_EPOCH) / DAY) || undefined;
  const parsed =
    texts?.categories.map(
      (text) => parseInFormat(text, { ...format, decimal }) ?? BOOLEANS.get(text.toLowerCase()) ?? serialOf(text),
    ) ?? [];
  const values = given?.values.slice() ?? new Float64Array(sheet.x.shape[0]).fill(Number.NaN);
  for (let row = 0; row < values.length; row++) {
    const code = texts ? texts.codes[row] : -1;
    if (code < 0) {
      if (decimal === ',' && given && mayGroupThousands(given, row)) values[row] = Math.round(1000 * values[row]);
    } else if (parsed[code] === undefined) {
      const expected = `expected a number${unit ? ` in ${unit}` : ''}, as in training, but found ${describeValue(cellText(column, row))}.`;
      throw errorInCell(sheet, row, column.name, `${expected} Correct it, or leave it empty to have it imputed.`);
    } else values[row] = parsed[code];
  }
  const { name, position, declared } = column;
  return {
    kind: 'number',
    name,
    position,
    declared,
    values,
    texts,
    decimals: decimal === '.' ? given?.decimals : undefined,
    format,
  };
}

const BOOLEANS: ReadonlyMap<string, number> = new Map(Object.entries({ false: 0, true: 1 }));
const truthOf = (text: string): string =>
  /^(?:true|1(?:\.0+)?)$/i.test(text) ? 'true' : /^(?:false|0(?:\.0+)?)$/i.test(text) ? 'false' : text;

export function asText(given: Column, { kind, gaps, isBoolean, dateOrder }: Reading): TextColumn {
  const column = spelledOut(given);
  const isGap = (text: string): boolean => (gaps ? gaps.includes(text) : isMissing(text));
  const texts = column.categories.map((text) => (isGap(text) ? null : isBoolean ? truthOf(text) : text));
  const holds = kind === 'date' ? 'dates' : kind === 'words' ? kind : undefined;
  if (texts.every((text, code) => text === column.categories[code]))
    return holds === column.holds && dateOrder === column.dateOrder ? column : { ...column, holds, dateOrder };
  const { categories, codes } = textColumn('', 0, texts);
  return {
    ...column,
    holds,
    dateOrder,
    categories,
    codes: column.codes.map((code) => (code < 0 ? code : codes[code])),
  };
}

/** Reading a column again in the same way changes nothing. */
export function typed(column: Column, reading: Reading, sheet: Sheet): Column {
  if (column.fault) throw dataError(column.fault);
  return reading.kind === 'number' ? asNumbers(column, reading, sheet) : asText(column, reading);
}
