import type { DecimalMark } from '../table.ts';
import { parsePlainNumber } from './plain.ts';

/** A cell of a table. A number is one whose spelling is certain and is `String(value)`; text is trimmed. */
export type Cell = string | number;

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const DRESSED =
  /^(\()?([+-]?)\s?(?:[$€£¥₹]\s?)?([+-]?)([\d.,][\d.,'’\s]*?)(?:[eEdD]([+-]\d+)|[eE](\d+))?\s?(%|[$€£¥₹])?(\))?$/;
const DIGITS = {
  '.': /^(\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?$/,
  ',': /^(\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
};

/** A number as a spreadsheet shows it (1,234.5, 1.234,5, 12%, $5, (3), −2), or NaN. */
export function parseNumber(text: string, decimal: DecimalMark): number {
  if (decimal === '.') {
    const plain = parsePlainNumber(text);
    if (!Number.isNaN(plain)) return plain;
  }
  const dressed = text.length <= 64 && DRESSED.exec(withPlainSign(text));
  if (!dressed) return Number.NaN;
  const [, open, sign, lateSign, body, signedPower, power, unit, close] = dressed;
  const digits = DIGITS[decimal].exec(body);
  if (!digits || !/\d/.test(body) || !open !== !close || (sign && lateSign)) return Number.NaN;
  const exponent = Number(signedPower ?? power ?? 0) - (unit === '%' ? 2 : 0);
  const size = Number(`${digits[1].replace(/\D/g, '')}.${digits[2] ?? ''}e${exponent}`);
  return open || sign === '-' || lateSign === '-' ? -size : size;
}

/** Makes full-width digits and typographic minus signs ASCII, and moves an accountant's trailing minus to the front. */
function withPlainSign(text: string): string {
  const narrow = text.replace(/[＋-９]/g, (character) => character.normalize('NFKC')).replace(/[−–]/g, '-');
  return narrow.endsWith('-') ? `-${narrow.slice(0, -1)}` : narrow;
}

/** Whether a cell is a number under either decimal mark. */
export function isNumeric(cell: Cell): boolean {
  return typeof cell === 'number' || !Number.isNaN(parseNumber(cell, '.')) || !Number.isNaN(parseNumber(cell, ','));
}

/**
 * The cell in `text` from `start` to `end`. Plain numbers never become strings, which is what lets a large table fit
 * in memory. Where `pointIsCertain` is false, a form such as 1.234 stays text until the decimal mark is known.
 */
export function cellAt(text: string, start: number, end: number, pointIsCertain: boolean): Cell {
  const first = text.charCodeAt(start) === 45 ? start + 1 : start;
  let mantissa = 0;
  let point = -1;
  let i = first;
  for (; i < end; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) mantissa = mantissa * 10 + digit;
    else if (digit === -2 && point < 0) point = i;
    else break;
  }
  const whole = (point < 0 ? end : point) - first;
  const decimals = point < 0 ? 0 : end - point - 1;
  const canonical =
    i === end &&
    whole > 0 &&
    whole + decimals <= 15 &&
    (whole === 1 || text.charCodeAt(first) !== 48) &&
    (point < 0 || (decimals > 0 && text.charCodeAt(end - 1) !== 48 && (pointIsCertain || decimals !== 3)));
  const size = canonical ? (point < 0 ? mantissa : mantissa / POWERS_OF_TEN[decimals]) : Number.NaN;
  if (size >= 1e-6 || (size === 0 && first === start)) return first === start ? size : -size;
  return tidyCell(text.slice(start, end));
}

/** Takes off blanks, invisible marks, single quotes and the `="..."` that keeps Excel from changing a code. */
export function tidyCell(text: string): string {
  const cell = text.trim();
  const first = cell.charCodeAt(0);
  if (first === 39 && cell.length > 1 && cell.endsWith("'")) return cell.slice(1, -1).trim();
  if (first === 61 && /^=".*"$/.test(cell)) return cell.slice(2, -1);
  return /[^ -~]/.test(cell)
    ? cell
        .replace(/[\u200b\u200e\u200f\ufeff]/g, '')
        .replaceAll('\u00a0', ' ')
        .normalize()
    : cell;
}
