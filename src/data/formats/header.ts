import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { isInfinite, isMissingNumber, looseName } from '../cells/plain.ts';
import { LABEL_NAMES } from '../schema/names.ts';
import type { Expected } from './options.ts';

export function isWord(cell: Cell | undefined): cell is string {
  return typeof cell === 'string' && !isMissingNumber(cell) && !isInfinite(cell) && !isNumeric(cell);
}

export const namesLabel = (cell: Cell): boolean => LABEL_NAMES.includes(String(cell).toLowerCase());

/** Whether a row names the columns, judged by how it differs from the rows below it. */
export function looksLikeHeader(first: readonly Cell[], body: readonly Cell[][], expected?: Expected): boolean {
  const known = expected && knownHeader(first, expected);
  if (known !== undefined) return known;
  if (body.length === 0) return !expected && !first.some(isNumeric);

  const sample = body.slice(0, Math.max(20, Math.ceil(4000 / first.length)));
  const votes = { wordOverNumbers: 0, number: 0, newWord: 0, repeatedWord: 0 };
  for (const [j, cell] of first.entries()) {
    const below = sample.map((row) => row[j] ?? '');
    if (!isWord(cell)) votes.number += Number(isNumeric(cell));
    else if (below.filter(isNumeric).length > below.filter(isWord).length) {
      if (namesLabel(cell)) return true;
      votes.wordOverNumbers++;
    } else if (body.some((row) => row[j] === cell)) votes.repeatedWord++;
    else if (cell.length > 1 && namesLabel(cell)) return true;
    else votes.newWord++;
  }
  if (votes.number === 0) return votes.wordOverNumbers > 0 || votes.newWord > votes.repeatedWord;
  if (votes.wordOverNumbers >= votes.number) return true;
  return votes.repeatedWord === 0 && countsUp(first, sample, votes.wordOverNumbers + votes.newWord > 0);
}

/** Names that are themselves numbers: pandas' 0, 1, 2, ..., or years beside a word. */
function countsUp(first: readonly Cell[], sample: readonly Cell[][], besideWords: boolean): boolean {
  const isRun = (row: readonly Cell[]): boolean => {
    const numbers = row.filter((cell) => typeof cell === 'number');
    const start = numbers[0];
    const plausible = start === 0 || (besideWords && (start === 1 || (start >= 1900 && start <= 2100)));
    return numbers.length >= 3 && plausible && numbers.every((value, i) => value === start + i);
  };
  if (!isRun(first) || sample.some(isRun)) return false;
  // Among small whole numbers, 0, 1, 2 is as likely a row as any other.
  const recurs = first.every((cell, j) => sample.some((row) => row[j] === cell));
  // A column of two or three values, as labels are, and another above them.
  const isStranger = (cell: Cell, j: number): boolean => {
    const values = new Set(sample.map((row) => row[j]));
    return 10 * values.size <= sample.length && !values.has(cell);
  };
  if (first.some(isStranger)) return true;
  return (
    !recurs &&
    (first.length > 5 || sample.some((row) => row.some((cell) => isNumeric(cell) && !Number.isInteger(cell))))
  );
}

function knownHeader(first: readonly Cell[], { names, categories }: Expected): boolean | undefined {
  const cells = new Set(first.map((cell) => looseName(String(cell))));
  if (names && names.filter((name) => cells.has(looseName(name))).length > names.length / 2) return true;
  const seen = categories.filter((own) => own.some((category) => cells.has(looseName(category))));
  return seen.length > categories.length / 2 ? false : undefined;
}
