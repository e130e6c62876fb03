import { errorInCell } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue } from '../../base/messages.ts';
import type { Column, DecimalMark, NumberFormat, TextColumn } from '../table.ts';
import type { Cell } from './numbers.ts';
import { parseNumber } from './numbers.ts';
import { isMissingNumber } from './plain.ts';

/** A number with a bound or a unit, as in "<1" or "52.3 kg". A bound counts as its number. */
export interface Quantity {
  value: number;
  unit: string;
  isBound: boolean;
}

const QUANTITY = /^([<>≤≥~≈]=?)?\s*([^\p{L}°<>]*\d[%$€£¥₹]?|.*\d)\s*([\p{L}°][\p{L}°/²³]{0,9})?\.?$/u;
/** Two of these in one column are a mistake. Any other letters may be part of a code, such as a seat's. */
const KNOWN_UNIT =
  /^(?:[kmµμ]?g|lbs?|oz|[kcm]?m|mi|in|ft|[md]?l|m?s|secs?|mins?|h|hrs?|(?:hour|day|week|month|year)s?|°[cf]|[kmgt]b|k?wh?|mph|km\/h|m²|sqft|usd|eur|gbp|[mµμ]?(?:g|mol)\/[md]?l)$/i;

/** Where the cell is no number with that decimal mark, the other is tried. */
export function parseQuantity(text: string, decimal: DecimalMark): Quantity | undefined {
  const numberIn = (part: string): number => {
    const value = parseNumber(part, decimal);
    return Number.isNaN(value) ? parseNumber(part, decimal === '.' ? ',' : '.') : value;
  };
  const plain = numberIn(text);
  if (Number.isFinite(plain)) return { value: plain, unit: '', isBound: false };
  const [, bound, body = '', unit = ''] = (text.length <= 40 && QUANTITY.exec(text)) || [];
  const value = numberIn(body);
  return Number.isFinite(value) ? { value, unit: unit.toLowerCase(), isBound: bound !== undefined } : undefined;
}

/** The column as numbers, if every cell is a quantity in one unit; with a fault, if it mixes units; else undefined. */
export function asQuantities(column: TextColumn, decimal: DecimalMark, place: Provenance): Column | undefined {
  const { name, position, categories, codes } = column;
  const parsed: (Quantity | undefined)[] = [];
  for (const text of categories) {
    const quantity = parseQuantity(text, decimal);
    if (!quantity && !isMissingNumber(text)) return undefined;
    parsed.push(quantity);
  }
  const units = new Set(parsed.flatMap((quantity) => quantity?.unit || []));
  const exact = parsed.filter((quantity) => quantity && !quantity.isBound).length;
  // Two or three values, such as "<=50K" and ">50K", are no measurements.
  if (exact < 4 || (units.size === 0 && !parsed.some((quantity) => quantity?.isBound))) return undefined;
  const [unit] = units;
  if (units.size > 1) {
    if (exact < 10 || ![...units].every((each) => KNOWN_UNIT.test(each))) return undefined;
    const row = codes.findIndex((code) => (parsed[code]?.unit || unit) !== unit);
    const problem = `${describeValue(categories[codes[row]])} is not in ${unit}, as the cells above it are. Convert them to one unit.`;
    return { ...column, fault: errorInCell(place, row, name, problem).message };
  }
  const values = Float64Array.from(codes, (code) => parsed[code]?.value ?? Number.NaN);
  const spellings = Array.from(codes, (code) => categories[code] ?? '');
  return { kind: 'number', name, position, values, spellings, format: { unit, decimal } };
}

/** NaN for a gap, and undefined for a cell that is no number in that format. */
export function parseInFormat(text: string, { decimal = '.', unit }: NumberFormat): number | undefined {
  const quantity = parseQuantity(text.trim(), decimal);
  if (quantity) return quantity.unit === '' || quantity.unit === unit ? quantity.value : undefined;
  return isMissingNumber(text.trim()) ? Number.NaN : undefined;
}

/** "52,3" for "52,3 kg"; any other cell as it is. */
export function withoutUnit(cell: Cell): Cell {
  return (typeof cell === 'string' && cell.length <= 40 && cell.includes(',') && QUANTITY.exec(cell)?.[2]) || cell;
}
