import type { Provenance } from '../../base/messages.ts';
import type { DateOrder, TextColumn } from '../table.ts';
import { asDates } from './dates.ts';

/** What the user has said that some columns hold. */
export interface KindOptions {
  words?: boolean;
  dates?: boolean;
  dateOrder?: DateOrder;
  /** Whether it is the only feature, which short texts such as names may then be. */
  isAlone?: boolean;
}

/** Scripts that put no blanks between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

const wordCount = (text: string): number =>
  text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length + (text.match(UNSPACED)?.length ?? 0) / 2;

/** Its values have three words or more on average, and too many differ for them to be categories. */
function looksLikeWords({ categories, codes }: TextColumn, isAlone?: boolean): boolean {
  const present = codes.reduce((count, code) => count + Number(code >= 0), 0);
  const { length } = categories;
  if (length < Math.min(20, Math.max(4, 0.9 * present)) || length < Math.min(200, present / 5)) return false;
  if (isAlone && length >= Math.max(20, present / 2)) return true;
  const sample = categories.filter((_, at) => at % Math.ceil(length / 200) === 0);
  return sample.reduce((total, text) => total + Math.min(8, wordCount(text.slice(0, 400))), 0) >= 3 * sample.length;
}

/** Settles whether a text column holds dates, words or categories. */
export function withKind(
  column: TextColumn,
  place: Provenance,
  { words, dates, dateOrder, isAlone }: KindOptions = {},
): TextColumn {
  if (words) return { ...column, holds: 'words', fault: undefined };
  return (
    asDates(column, place, dateOrder, dates) ??
    (!column.fault && looksLikeWords(column, isAlone) ? { ...column, holds: 'words' } : column)
  );
}
