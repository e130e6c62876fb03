const PLAIN_NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const MISSING = /^(?:|\?|NA|NaN|nan|NULL|null|<NA>|#?[Nn]\/[Aa]|\\N)$/;
const MISSING_NUMBER = /^(?:n\.?a\.?|[+-]?nan|null|none|nil|missing|#nv|[.–—]|-{1,3})$/i;
const INFINITE = /^[+-]?(?:inf|infinity|∞|1\.#inf)$/i;

/** A decimal number with a point and no thousands marks, or NaN. Unlike `Number`, it refuses "" and "0x1f". */
export function parsePlainNumber(text: string): number {
  return PLAIN_NUMBER.test(text) ? Number(text) : Number.NaN;
}

/** Whether a cell of any column stands for a missing value. */
export function isMissing(text: string): boolean {
  return text.length <= 4 && MISSING.test(text);
}

/** Whether a cell of a number column stands for a missing value. Among words, "none" and "-" are categories. */
export function isMissingNumber(text: string): boolean {
  return isMissing(text) || MISSING_NUMBER.test(text);
}

export function isInfinite(text: string): boolean {
  return INFINITE.test(text);
}

/** Ends a unit in which case tells bits from bytes, or milli from mega. */
export const CASED_UNIT = /(?:^|\d\s?)(?:[kmgt]b(?:ps|\/s)?|m(?:wh?|j|pa|hz|v))$/i;

/** Equal for spellings that differ only in case, blanks, a closing stop or Unicode form. */
export function spellingKey(text: string): string {
  const key = text.normalize('NFKC').replace(/\s+|(?<=.)\.\s*$/g, '');
  return /^\d/.test(key) && CASED_UNIT.test(key) ? key : key.toLowerCase();
}

/** The same for `Sepal Length`, `sepal.length` and `sepal_length`. Marks between digits count, so that x1.1 is not x11. */
export const looseName = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/(?<!\d)[\s_.()-]+|[\s_.()-]+(?!\d)/g, '') || name.trim();
