import { limitError } from '../../base/errors.ts';
import { mix } from '../../base/random.ts';
import { grown } from '../../base/vectors.ts';
import { HashIndex } from './hash-index.ts';

// Stored models hold these hashes, so nothing here may change.

const [FNV_START, FNV_PRIME] = [0x811c9dc5 | 0, 0x01000193];
const SPACE = 32;
const LONGEST_GRAM = 5;
/** From here on scripts put few blanks between words, and one character means something. */
const IDEOGRAPHS = 0x2e80;
const WORD = /[\p{L}\p{N}\p{M}]+|[^\s\p{L}\p{N}\p{M}]/gu;

/** About 35 MB of English. */
const MOST_ENTRIES = 2 ** 27;

/**
 * What writers put in or leave out at will: the vowel marks of Arabic, Hebrew and Syriac, the stroke that stretches an Arabic
 * word, the stress on a Cyrillic vowel, soft hyphens and marks of direction. Other scripts' marks are part of the spelling.
 */
const OPTIONAL_MARKS =
  /(?=\p{Mn})[\u0591-\u074a\u08ca-\u08ff]|[\u0640\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\ufeff]|(?<=\p{sc=Cyrillic})\u0301/gu;

/** Case and Unicode form make no difference. */
export function plainText(text: string, dropsMarks: boolean): string {
  const normal = text.normalize('NFKC');
  return ` ${(dropsMarks ? normal.replace(OPTIONAL_MARKS, '') : normal).toLowerCase().replace(/\s+/g, ' ').trim()} `;
}

const step = (hash: number, code: number): number => Math.imul(hash ^ code, FNV_PRIME);

/** The last bit of a hash says whether it is of characters or of words. */
export const isOfCharacters = (hash: number): number => hash & 1;

/** A hash as a model with that salt stores it. A salt of 0 leaves it as it is. */
export const salted = (hash: number, salt: number): number =>
  salt === 0 ? hash : (mix(hash ^ salt) & ~1) | (hash & 1);

/**
 * Writes to `hashes`, and counts, the hash of each word and pair of words, where a mark of punctuation counts as a word, and of each run of two to
 * five characters within what blanks surround, those blanks included.
 */
function hashNGrams(text: string, hashes: Int32Array): number {
  let count = 0;
  let previous = FNV_START;
  for (const word of text.match(WORD) ?? []) {
    let hash = FNV_START;
    for (let at = 0; at < word.length; at++) hash = step(hash, word.charCodeAt(at));
    hashes[count++] = mix(hash) & ~1;
    // The first word makes a pair with the start of the text.
    hashes[count++] = mix(Math.imul(previous, 31) + mix(hash)) & ~1;
    previous = hash;
  }
  for (let start = 0; start < text.length - 1; start++) {
    const first = text.charCodeAt(start);
    let hash = step(FNV_START, first);
    if (first >= IDEOGRAPHS) hashes[count++] = mix(hash) | 1;
    for (let at = start + 1; at < Math.min(text.length, start + LONGEST_GRAM); at++) {
      const code = text.charCodeAt(at);
      hash = step(hash, code);
      hashes[count++] = mix(hash) | 1;
      if (code === SPACE) break;
    }
  }
  return count;
}

/** Which n-grams some texts have, and how often. */
export interface CountedNGrams {
  /** Of every n-gram that occurs. */
  readonly hashes: Int32Array;
  /** Text i has the entries from `starts[i]` up to `starts[i + 1]`, one for each of its different n-grams. */
  readonly starts: Int32Array;
  /** Places in `hashes`. */
  readonly grams: Int32Array;
  readonly counts: Int32Array;
}

/** Folds and their models share a column's texts, which are thus gone through once. */
const [withMarks, withoutMarks] = [0, 1].map(() => new WeakMap<readonly string[], CountedNGrams>());

export function countNGrams(texts: readonly string[], dropsMarks: boolean): CountedNGrams {
  const counted = dropsMarks ? withoutMarks : withMarks;
  const known = counted.get(texts);
  if (known) return known;
  const index = new HashIndex();
  const starts = new Int32Array(texts.length + 1);
  /** `latest` has one more than each n-gram's latest entry. */
  let [grams, counts, latest] = [new Int32Array(1024), new Int32Array(1024), new Int32Array(1024)];
  let hashes = new Int32Array(1024);
  let end = 0;
  for (let code = 0; code < texts.length; code++) {
    const text = plainText(texts[code], dropsMarks);
    hashes = grown(hashes, (LONGEST_GRAM + 2) * text.length);
    const found = hashNGrams(text, hashes);
    if (end + found > MOST_ENTRIES)
      throw limitError(
        `A column of words has more than the limit of ${MOST_ENTRIES} n-grams. Use fewer rows, or shorter texts.`,
      );
    grams = grown(grams, end + found);
    counts = grown(counts, end + found);
    latest = grown(latest, index.size + found);
    const start = end;
    for (let at = 0; at < found; at++) {
      const gram = index.add(hashes[at]);
      if (latest[gram] <= start) {
        grams[end] = gram;
        latest[gram] = ++end;
      }
      counts[latest[gram] - 1]++;
    }
    starts[code + 1] = end;
  }
  const result = { hashes: index.keys.subarray(0, index.size), starts, grams, counts };
  counted.set(texts, result);
  return result;
}
