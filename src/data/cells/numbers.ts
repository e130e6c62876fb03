import type { DecimalMark } from '../schema/schema.ts';
import { parsePlainNumber } from './plain.ts';

/** A cell of a grid: a plain number, or trimmed text. */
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

/** What a product lost by rounding, exactly (Dekker). */
function productError(a: number, b: number): number {
  const aHigh = 134217729 * a - (134217729 * a - a);
  const bHigh = 134217729 * b - (134217729 * b - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** (head · scale + tail) / divisor, correctly rounded; or NaN where that is too near a tie to tell. */
function longQuotient(head: number, scale: number, tail: number, divisor: number): number {
  const quotient = (head * scale) / divisor;
  const rest = head * scale - quotient * divisor - productError(quotient, divisor) + productError(head, scale) + tail;
  const value = quotient + (rest / divisor) * (1 + 1e-12);
  return value === quotient + (rest / divisor) * (1 - 1e-12) ? value : Number.NaN;
}

/** What `scanNumber` found: the value, and its `decimals` as a number column keeps them. */
export const scanned = new Float64Array(2);

/**
 * Reads a plain number at `start` without making a string, and gives its end; or -1. What may be a code is left as
 * text: 007, +1, 1E5, and whole numbers of over 15 digits.
 */
export function scanNumber(text: string, start: number): number {
  const first = text.charCodeAt(start) === 45 ? start + 1 : start;
  let head = 0;
  let tail = 0;
  let scale = 1;
  let point = -1;
  let at = first;
  for (; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit === -2 && point < 0) point = at;
    else if (digit < 0 || digit > 9) break;
    else if (head < 1e14) head = head * 10 + digit;
    else {
      tail = tail * 10 + digit;
      scale *= 10;
    }
  }
  const whole = (point < 0 ? at : point) - first;
  const decimals = point < 0 ? 0 : at - point - 1;
  if (whole === 0 || (whole > 1 && text.charCodeAt(first) === 48) || (point < 0 ? scale > 1 : decimals === 0))
    return -1;
  const digitsEnd = at;
  if (at < text.length && (text.charCodeAt(at) | 32) === 101 && /^[+-]\d/.test(text.slice(at + 1, at + 3)))
    for (at += 3; text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57; ) at++;
  let size = Number.NaN;
  if (at === digitsEnd && decimals <= 22 && scale <= 1e5)
    size = scale === 1 ? head / POWERS_OF_TEN[decimals] : longQuotient(head, scale, tail, POWERS_OF_TEN[decimals]);
  if (Number.isNaN(size)) size = Number(text.slice(first, at));
  if (size === Number.POSITIVE_INFINITY || (size === 0 && first > start)) return -1;
  const isOddlySpelt = decimals === 3 || size < 1e-6 || text.charCodeAt(at - 1) === 48;
  scanned[0] = first > start ? -size : size;
  scanned[1] = isOddlySpelt && at === digitsEnd && scale === 1 && decimals <= 22 ? decimals : 0;
  return at;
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
