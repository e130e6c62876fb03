import { toBfloat16 } from '../../base/bfloat16.ts';
import { largest, nonZeroPositions, pick, range, sum } from '../../base/vectors.ts';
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

/** TF-IDF with 1 + log(count) as the frequency. A text's words have length 1 together, and so have its characters. */
function vectorsOf(
  learnt: WordsEncoding,
  texts: readonly string[],
  isUsed: Uint8Array,
): SparseMatrix<Float64Array, Int32Array> {
  const { hashes, idf } = learnt;
  const index = indexOf(learnt);
  const { starts, grams, counts, ...found } = countNGrams(texts, learnt.dropsMarks);
  const columnOf = found.hashes.map((hash) => index.find(salted(hash, learnt.salt)));
  const most = texts.reduce((total, _, code) => total + isUsed[code] * (starts[code + 1] - starts[code]), 0);
  const [data, columns, indptr] = [new Float64Array(most), new Int32Array(most), new Int32Array(texts.length + 1)];
  const squares = new Float64Array(2);
  for (let code = 0, end = 0; code < texts.length; code++) {
    const start = end;
    // A column and its count share one number while they are sorted.
    for (let at = starts[code]; isUsed[code] && at < starts[code + 1]; at++) {
      if (columnOf[grams[at]] >= 0)
        columns[end++] = (columnOf[grams[at]] << COUNT_BITS) | Math.min(counts[at], MOST_COUNT);
    }
    columns.subarray(start, end).sort();
    squares.fill(0);
    for (let at = start; at < end; at++) {
      const count = columns[at] & MOST_COUNT;
      const column = columns[at] >> COUNT_BITS;
      columns[at] = column;
      data[at] = (count > 1 ? 1 + Math.log(count) : 1) * idf[column];
      squares[isOfCharacters(hashes[column])] += data[at] * data[at];
    }
    for (let kind = 0; kind < 2; kind++) squares[kind] = Math.sqrt(squares[kind]);
    for (let at = start; at < end; at++) data[at] /= squares[isOfCharacters(hashes[columns[at]])];
    indptr[code + 1] = end;
  }
  const end = indptr[texts.length];
  return {
    data: data.subarray(0, end),
    indices: columns.subarray(0, end),
    indptr,
    shape: [texts.length, hashes.length],
  };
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

export const wordsEncoder: Encoder<WordsEncoding> = {
  fit(column, { data }) {
    const { categories } = column as TextColumn;
    const { counts } = categoryCounts(column as TextColumn, data.weights);
    const { starts, grams, ...found } = countNGrams(categories, true);
    const salt = saltOf(categories.filter((_, code) => counts[code] > 0));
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
    const kept = range(hashes.length)
      .filter((at) => texts[at] >= least)
      .sort((a, b) => texts[b] - texts[a] || hashes[a] - hashes[b])
      .filter((at) => taken.size === taken.add(hashes[at]))
      .subarray(0, MOST_GRAMS);
    const total = sum(counts);
    return {
      kind: 'words',
      hashes: pick(hashes, kept),
      salt,
      dropsMarks: true,
      idf: pick(rows, kept).map((count) => toBfloat16(1 + Math.log((1 + total) / (1 + count)))),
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
