import { toBfloat16 } from '../../base/bfloat16.ts';
import { largest, nonZeroPositions, pick, placeAmong, range, sum } from '../../base/vectors.ts';
import type { Column, TextColumn } from '../table.ts';
import { categoryCounts, spelledOut } from '../table.ts';
import type { SparseMatrix } from '../types.ts';
import type { Encoder } from './encoder.ts';
import { HashIndex } from './hash-index.ts';
import { saltOf } from './hidden-names.ts';
import { countNGrams, isOfCharacters, plainText, salted } from './n-grams.ts';

export interface WordsEncoding {
  readonly kind: 'words';
  /** Of the n-grams that have a column. The text itself is not kept. */
  readonly hashes: Int32Array;
  readonly salt: number;
  /** Whether optional marks, such as Arabic's vowels, make no difference. */
  readonly dropsMarks: boolean;
  /** Each one's inverse document frequency, rounded so that it is small in a file. */
  readonly idf: Float64Array;
}

/** Past this many n-grams, only the commonest are kept. */
const MOST_GRAMS = 2 ** 18;
/** For how often an n-gram occurs in a text. */
const COUNT_BITS = 12;
const MOST_COUNT = 2 ** COUNT_BITS - 1;
/** With fewer texts than this, even an n-gram that occurs in only one is needed. */
const FEW_TEXTS = 50;

const indices = new WeakMap<WordsEncoding, HashIndex>();

function indexOf(learnt: WordsEncoding): HashIndex {
  if (!indices.has(learnt)) indices.set(learnt, HashIndex.of(learnt.hashes));
  return indices.get(learnt) as HashIndex;
}

/** For each column that a text has, the words that it comes from. A word is what blanks surround, and is listed as often as it counts. */
export function wordsBehind(learnt: WordsEncoding, text: string): Map<number, string[]> {
  const words = plainText(text, learnt.dropsMarks).trim().split(' ');
  const pieces = [...words.map((word) => [word]), ...words.slice(1).map((word, at) => [words[at], word])];
  const { starts, grams, hashes } = countNGrams(
    pieces.map((piece) => piece.join(' ')),
    learnt.dropsMarks,
  );
  const [index, behind, ofOneWord] = [indexOf(learnt), new Map<number, string[]>(), new Set<number>()];
  for (const [at, piece] of pieces.entries()) {
    for (const gram of grams.subarray(starts[at], starts[at + 1])) {
      const column = index.find(salted(hashes[gram], learnt.salt));
      if (piece.length === 1) ofOneWord.add(column);
      else if (ofOneWord.has(column)) continue;
      if (!behind.get(column)?.push(...piece)) behind.set(column, [...piece]);
    }
  }
  return behind;
}

type Vectors = SparseMatrix<Float64Array, Int32Array>;

/** Sorts each row's entries by their columns. Many rows are dealt out by column and gathered again, which compares nothing. */
function sortRows(entries: Int32Array, indptr: Int32Array, width: number): void {
  const rows = indptr.length - 1;
  if (entries.length < width) {
    for (let row = 0; row < rows; row++)
      if (indptr[row] < indptr[row + 1]) entries.subarray(indptr[row], indptr[row + 1]).sort();
    return;
  }
  const [next, dealt, owners] = [width + 1, entries.length, entries.length].map((length) => new Int32Array(length));
  for (let at = 0; at < entries.length; at++) next[1 + (entries[at] >> COUNT_BITS)]++;
  for (let column = 0; column < width; column++) next[column + 1] += next[column];
  for (let row = 0; row < rows; row++) {
    for (let at = indptr[row]; at < indptr[row + 1]; at++) {
      const to = next[entries[at] >> COUNT_BITS]++;
      dealt[to] = entries[at];
      owners[to] = row;
    }
  }
  const ends = indptr.slice();
  for (let at = 0; at < dealt.length; at++) entries[ends[owners[at]]++] = dealt[at];
}

/** The used texts' known n-grams, each as its column and its count in one number. */
function entriesOf(
  learnt: WordsEncoding,
  texts: readonly string[],
  isUsed: Uint8Array,
): { entries: Int32Array; indptr: Int32Array } {
  const index = indexOf(learnt);
  const { starts, grams, counts, hashes } = countNGrams(texts, learnt.dropsMarks);
  const columnOf = hashes.map((hash) => index.find(salted(hash, learnt.salt)));
  const most = texts.reduce((total, _, code) => total + isUsed[code] * (starts[code + 1] - starts[code]), 0);
  const [entries, indptr] = [new Int32Array(most), new Int32Array(texts.length + 1)];
  for (let code = 0, end = 0; code < texts.length; code++) {
    for (let at = starts[code], last = isUsed[code] * starts[code + 1]; at < last; at++) {
      const column = columnOf[grams[at]];
      if (column >= 0) entries[end++] = (column << COUNT_BITS) | Math.min(counts[at], MOST_COUNT);
    }
    indptr[code + 1] = end;
  }
  return { entries: entries.subarray(0, indptr[texts.length]), indptr };
}

/** Turns one text's entries into its columns, and writes its values. Its words have length 1 together, and so have its characters. */
function weigh(
  { hashes, idf }: WordsEncoding,
  entries: Int32Array,
  data: Float64Array,
  start: number,
  end: number,
): void {
  let ofWords = 0;
  let ofCharacters = 0;
  for (let at = start; at < end; at++) {
    const count = entries[at] & MOST_COUNT;
    const column = entries[at] >> COUNT_BITS;
    const value = (count > 1 ? 1 + Math.log(count) : 1) * idf[column];
    entries[at] = column;
    data[at] = value;
    if (isOfCharacters(hashes[column])) ofCharacters += value * value;
    else ofWords += value * value;
  }
  ofWords = Math.sqrt(ofWords);
  ofCharacters = Math.sqrt(ofCharacters);
  for (let at = start; at < end; at++) data[at] /= isOfCharacters(hashes[entries[at]]) ? ofCharacters : ofWords;
}

/** The vectors of all of a column's texts, once they have been made. Its folds and its other views then share them. */
const ofAllTexts = new WeakMap<readonly string[], { learnt: WordsEncoding; vectors: Vectors }>();

/** TF-IDF with 1 + log(count) as the frequency. A text that is not used may be left empty. */
function vectorsOf(learnt: WordsEncoding, texts: readonly string[], isUsed: Uint8Array): Vectors {
  const known = ofAllTexts.get(texts);
  if (known?.learnt === learnt) return known.vectors;
  const { entries, indptr } = entriesOf(learnt, texts, isUsed);
  sortRows(entries, indptr, learnt.hashes.length);
  const data = new Float64Array(entries.length);
  for (let code = 0; code < texts.length; code++) weigh(learnt, entries, data, indptr[code], indptr[code + 1]);
  const vectors = { data, indices: entries, indptr, shape: [texts.length, learnt.hashes.length] as const };
  if (!isUsed.includes(0)) ofAllTexts.set(texts, { learnt, vectors });
  return vectors;
}

/**
 * How much of each row's length, from 0 to 1, is in n-grams that have a column. An unknown one weighs as the rarest
 * known one does. A training text's rarest are known only thanks to it, so they count as unknown.
 */
export function familiarShares(learnt: WordsEncoding, column: Column, isTraining: boolean): Float64Array {
  const [{ categories, codes }, index, rarest] = [spelledOut(column), indexOf(learnt), largest(learnt.idf)];
  const { starts, grams, hashes } = countNGrams(categories, learnt.dropsMarks);
  return Float64Array.from(codes, (code) => {
    let [known, all] = [0, 0];
    for (let at = starts[code]; at < starts[code + 1]; at++) {
      const idf = learnt.idf[index.find(salted(hashes[grams[at]], learnt.salt))];
      all += (idf ?? rarest) ** 2;
      if (isTraining ? idf < rarest : idf !== undefined) known += idf * idf;
    }
    return Math.sqrt(known / all) || 0;
  });
}

/** About each n-gram's mean square in a row: a share p of the rows have it, as its idf tells, and those of a kind sum to 1. */
export function meanSquaresOf({ hashes, idf }: WordsEncoding): Float64Array {
  const [squares, totals] = [idf.map((own) => Math.exp(1 - own) * own * own), [0, 0]];
  for (const [gram, square] of squares.entries()) totals[isOfCharacters(hashes[gram])] += square;
  return squares.map((square, gram) => square / totals[isOfCharacters(hashes[gram])]);
}

/** The n-grams that `least` texts have, by how many do and then by their hashes. Sorting plain numbers is several times as quick. */
function inOrderOfUse(hashes: Int32Array, texts: Int32Array, least: number): Int32Array {
  const used = range(hashes.length).filter((at) => texts[at] >= least);
  const keys = new Float64Array(used.length).map((_, at) => hashes[used[at]] - texts[used[at]] * 2 ** 32);
  const [sorted, order] = [keys.toSorted(), new Int32Array(used.length).fill(-1)];
  for (let at = 0; at < used.length; at++) order[placeAmong(sorted, keys[at])] = used[at];
  return order.filter((at) => at >= 0);
}

export const wordsEncoder: Encoder<WordsEncoding> = {
  fit(column, { data }) {
    const { categories } = column as TextColumn;
    const { counts } = categoryCounts(column as TextColumn, data.weights);
    const dropsMarks = !data.isExact;
    const { starts, grams, ...found } = countNGrams(categories, dropsMarks);
    const salt = data.isExact ? 0 : saltOf(categories.filter((_, code) => counts[code] > 0));
    const hashes = found.hashes.map((hash) => salted(hash, salt));
    /** For each n-gram: the rows that have it, and the different texts that do. */
    const [rows, texts] = [new Float64Array(hashes.length), new Int32Array(hashes.length)];
    for (let code = 0; code < categories.length; code++) {
      for (let at = starts[code]; counts[code] > 0 && at < starts[code + 1]; at++) {
        rows[grams[at]] += counts[code];
        texts[grams[at]]++;
      }
    }
    const least = nonZeroPositions(counts).length < FEW_TEXTS ? 1 : 2;
    // The commonest come first, so that a solver finds most of a row's weights in the processor's cache.
    // Two may share a salted hash, and then a column.
    const taken = new HashIndex();
    const kept = inOrderOfUse(hashes, texts, least)
      .filter((at) => taken.size === taken.add(hashes[at]))
      .subarray(0, MOST_GRAMS);
    const total = sum(counts);
    const idf = pick(rows, kept).map((count) => 1 + Math.log((1 + total) / (1 + count)));
    return {
      kind: 'words',
      hashes: pick(hashes, kept),
      salt,
      dropsMarks,
      idf: data.isExact ? idf : idf.map(toBfloat16),
    };
  },

  apply(learnt, column) {
    const { categories, codes } = spelledOut(column);
    // Some rows of a table still list all of its texts.
    const isUsed = new Uint8Array(categories.length);
    for (const code of codes) if (code >= 0) isUsed[code] = 1;
    return { vectors: vectorsOf(learnt, categories, isUsed), codes };
  },

  width: ({ hashes }) => hashes.length,
  names: ({ hashes }, name) =>
    Array.from(
      hashes,
      (hash) => `${name}: ${isOfCharacters(hash) ? 'letters' : 'words'} #${(hash >>> 0).toString(16)}`,
    ),
  isValid: ({ hashes, salt, dropsMarks, idf }) =>
    Number.isInteger(salt) &&
    typeof dropsMarks === 'boolean' &&
    hashes instanceof Int32Array &&
    idf instanceof Float64Array &&
    idf.length === hashes.length &&
    hashes.length <= MOST_GRAMS &&
    idf.every((value) => value > 0 && value < 1e3),
};
