import { mix } from '../base/random.ts';
import { dot, pick, range, sum, zeroed } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Encoding } from '../data/encoders/all.ts';
import { ENCODERS } from '../data/encoders/all.ts';
import { knownCodes, leastRows } from '../data/encoders/category.ts';
import { isOfCharacters } from '../data/encoders/n-grams.ts';
import type { WordsEncoding } from '../data/encoders/words.ts';
import { cutsOf, tallyOf } from '../data/five-rows/cuts.ts';
import { FIVE, ownersOf, protectedOwners } from '../data/five-rows/owners.ts';
import { matchColumns } from '../data/preparation/match.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Column, Table } from '../data/table.ts';
import { cellsOf, selectTableRows, spelledOut } from '../data/table.ts';
import { evenSample, rowsToWatch } from './signals.ts';

// A census says how each column of a table was distributed, in bins that give no row away.

/** One thing that is counted of a column. */
export interface Aspect {
  readonly input: number;
  readonly name: 'values' | 'gaps' | 'categories' | 'length' | 'familiarity' | 'vocabulary';
  /** A number a row; or, where there is a `size`, the row's bin. NaN is a gap, and Infinity a value that the model does not know. */
  readonly cells: Float64Array;
  readonly size?: number;
}

export interface Bins {
  /** Between the bins of numbers. */
  readonly cuts: number[];
  /** The rows of each bin, then the unknown values, then the gaps; in fives. */
  readonly fives: number[];
}

export interface Census {
  /** All the rows that there were; the bins count a sample. */
  readonly rows: number;
  readonly aspects: Bins[];
}

const NUMBER_BINS = 10;
const ROWS_TO_CUT = 400;
/** Past so many categories, several share a bin. */
const CATEGORY_BINS = 60;
const VOCABULARY_BINS = 16;

/** Only n-grams that many texts have are looked at, since a training text's own rare ones would set it apart from any new text. */
function aspectsOfWords(encoding: WordsEncoding, column: Column, input: number, rows: number): Aspect[] {
  const encoded = ENCODERS.words.apply(encoding, column, { data: {} as Dataset, notices: [] });
  if (!('vectors' in encoded)) return [];
  const { indptr, indices } = encoded.vectors;
  const mostIdf = 1 + Math.log((1 + rows) / (1 + Math.max(20, rows / 100)));
  const { categories: texts } = spelledOut(column);
  const [length, familiarity, vocabulary] = zeroed(3, encoded.codes.length).map((cells) => cells.fill(Number.NaN));
  const { idf, hashes } = encoding;
  for (const [row, code] of encoded.codes.entries()) {
    if (code < 0) continue;
    // The least hash is a random choice among a text's words, and the same choice in every text that has that word.
    let [common, leastHash] = [0, 2 ** 32];
    for (let at = indptr[code]; at < indptr[code + 1]; at++) {
      if (idf[indices[at]] > mostIdf) continue;
      common++;
      if (!isOfCharacters(hashes[indices[at]])) leastHash = Math.min(leastHash, mix(hashes[indices[at]]) >>> 0);
    }
    length[row] = texts[code].length;
    familiarity[row] = common / texts[code].length;
    vocabulary[row] = leastHash % VOCABULARY_BINS;
  }
  return [
    { input, name: 'length', cells: length },
    { input, name: 'familiarity', cells: familiarity },
    { input, name: 'vocabulary', cells: vocabulary, size: VOCABULARY_BINS },
  ];
}

/** Whether later rows are expected to differ in it, as in a date, a year or a counter. */
export const followsTime = ({ low, high, encodings }: Preparation, input: number): boolean => {
  const kind = encodings.find(({ column }) => column === input)?.kind ?? 'number';
  return kind === 'date' || (kind === 'number' && low !== undefined && low[input] === high?.[input]);
};

/** `rows` is the census's. `isNew` tells of a category whether to count it as unknown all the same. */
export function aspectsOf(
  preparation: Preparation,
  columns: readonly Column[],
  rows: number,
  isNew?: (input: number, code: number) => boolean,
): Aspect[] {
  const encodings = new Map<number, Encoding>(preparation.encodings.map((encoding) => [encoding.column, encoding]));
  return columns.flatMap((column, input): Aspect | Aspect[] => {
    const encoding = encodings.get(input);
    if (encoding?.kind === 'words') return aspectsOfWords(encoding, column, input, rows);
    if (encoding?.kind === 'category') {
      const { codes, count } = knownCodes(encoding, column);
      const size = Math.min(count, CATEGORY_BINS);
      const cells = new Float64Array(codes).map((code) =>
        code === -1 ? Number.NaN : code < 0 || isNew?.(input, code) ? Number.POSITIVE_INFINITY : code % size,
      );
      return { input, name: 'categories', cells, size };
    }
    if (followsTime(preparation, input))
      return {
        input,
        name: 'gaps',
        size: 1,
        cells: new Float64Array(cellsOf(column)).map((cell) =>
          column.kind === 'text' && cell < 0 ? Number.NaN : 0 * cell,
        ),
      };
    const [low, high] = [preparation.low?.[input] ?? 0, preparation.high?.[input] ?? Number.POSITIVE_INFINITY];
    const cells = new Float64Array(cellsOf(column));
    for (let row = 0; row < cells.length; row++)
      if (cells[row] < 2 * low - high || cells[row] > 2 * high - low) cells[row] = Number.POSITIVE_INFINITY;
    return { input, name: 'values', cells };
  });
}

/** The rows in each bin. Weights are scaled to the number of equal rows that they are worth, as Kish counts. */
export function countsOf({ cells, size }: Aspect, cuts: readonly number[], weights?: Float64Array): Float64Array {
  const bins = size ?? cuts.length + 1;
  const counts = new Float64Array(bins + 2);
  const unit = weights ? sum(weights) / dot(weights, weights) : 1;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    let bin = Number.isNaN(cell) ? bins + 1 : cell === Number.POSITIVE_INFINITY ? bins : size === undefined ? 0 : cell;
    while (size === undefined && bin < cuts.length && cell > cuts[bin]) bin++;
    counts[bin] += unit * (weights?.[row] ?? 1);
  }
  return counts;
}

/** With `isTraining`, a category that is known only thanks to the row at hand counts as unknown, as it would for a new row. */
export function censusOf(preparation: Preparation, data: Dataset & { x: Table }, isTraining: boolean): Census {
  const [total] = data.x.shape;
  const whole = matchColumns(preparation, data.x, data);
  const counts = new Map<number, Int32Array>();
  for (const encoding of isTraining ? preparation.encodings : []) {
    if (encoding.kind !== 'category') continue;
    const { codes, count } = knownCodes(encoding, whole[encoding.column]);
    const own = new Int32Array(count);
    for (let row = 0; row < total; row++) if (codes[row] >= 0) own[codes[row]] += Math.ceil(data.weights?.[row] ?? 1);
    counts.set(encoding.column, own);
  }
  const rows = rowsToWatch(total, 2 * preparation.width);
  const { columns } = selectTableRows({ columns: whole, shape: data.x.shape, named: false }, rows);
  const isNew = (input: number, code: number): boolean => (counts.get(input)?.[code] ?? total) <= leastRows(total);
  const [owners, weights] = [protectedOwners(data) ?? ownersOf(data), data.weights && pick(data.weights, rows)];
  const some = evenSample(rows.length, ROWS_TO_CUT);
  const aspects = aspectsOf(preparation, columns, total, isNew).map((aspect): Bins => {
    const known = pick(aspect.cells, some).map((cell) => (Number.isFinite(cell) ? cell : Number.NaN));
    const cuts =
      aspect.size === undefined ? Array.from(cutsOf(tallyOf(known, owners, pick(rows, some)), NUMBER_BINS)) : [];
    return { cuts, fives: Array.from(countsOf(aspect, cuts, weights), (count) => Math.round(count / FIVE)) };
  });
  return { rows: total, aspects };
}

/** Whether what a model file holds can be used. */
export function isCensus(stored: Census, preparation: Preparation): boolean {
  const blank = Array.from(
    range(preparation.width),
    (position): Column => ({ kind: 'number', name: '', position, values: new Float64Array(0) }),
  );
  const expected = aspectsOf(preparation, blank, 1);
  const fits = ({ cuts, fives }: Bins, at: number): boolean =>
    [cuts, fives].every((list) => Array.isArray(list) && list.every(Number.isFinite)) &&
    fives.length === (expected[at].size ?? cuts.length + 1) + 2 &&
    fives.every((count) => count >= 0);
  return (
    stored.rows > 0 &&
    Array.isArray(stored.aspects) &&
    stored.aspects.length === expected.length &&
    stored.aspects.every((bins, at) => fits(Object(bins), at))
  );
}
