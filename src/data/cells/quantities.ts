import type { DecimalMark, NumberFormat } from '../schema/schema.ts';
import type { Cell } from './numbers.ts';
import { parseNumber } from './numbers.ts';
import { CASED_UNIT, isMissingNumber } from './plain.ts';

/** A number, perhaps with a bound or a unit, as in "<1" or "52.3 kg". A bound counts as its number. */
interface Quantity {
  value: number;
  unit: string;
  isBound: boolean;
}

const QUANTITY = /^([<>≤≥~≈]=?)?\s*([^\p{L}°<>]*\d[%$€£¥₹]?|.*\d)\s*([\p{L}°][\p{L}°/²³]{0,9})?\.?$/u;

/** The power of ten that a suffix stands for. */
export const MAGNITUDES: ReadonlyMap<string, number> = new Map(Object.entries({ '': 0, k: 3, m: 6, b: 9, bn: 9 }));

export function parseQuantity(text: string, decimal: DecimalMark): Quantity | undefined {
  const plain = parseNumber(text, decimal);
  if (Number.isFinite(plain)) return { value: plain, unit: '', isBound: false };
  const [, bound, body = '', unit = ''] = (text.length <= 40 && QUANTITY.exec(text)) || [];
  const value = parseNumber(body, decimal);
  if (!Number.isFinite(value)) return undefined;
  return { value, unit: CASED_UNIT.test(unit) ? unit : unit.toLowerCase(), isBound: bound !== undefined };
}

/** NaN for a gap, and undefined for a cell that is no number in that format, nor with the other decimal mark. */
export function parseInFormat(text: string, { decimal = '.', unit, hasMagnitudes }: NumberFormat): number | undefined {
  const found = parseQuantity(text, decimal) ?? parseQuantity(text, decimal === '.' ? ',' : '.');
  if (!found) return isMissingNumber(text) ? Number.NaN : undefined;
  if (found.unit === '' || found.unit === unit || found.unit.toLowerCase() === unit) return found.value;
  const power = hasMagnitudes ? MAGNITUDES.get(found.unit) : undefined;
  return power && Number((found.value * 10 ** power).toPrecision(15));
}

/** "52,3" for "52,3 kg"; any other cell as it is. */
export function withoutUnit<Given extends Cell>(cell: Given): Given | string {
  return (typeof cell === 'string' && cell.length <= 40 && cell.includes(',') && QUANTITY.exec(cell)?.[2]) || cell;
}
