import { pick, positionsByKey, range, sum } from '../../base/vectors.ts';
import type { Features, SparseFeatures } from '../features.ts';
import { selectFeatureRows } from '../features.ts';
import { isSparse, toDense } from '../matrix.ts';
import type { Column } from '../table.ts';
import { cellsOf, columnsOf, isTable } from '../table.ts';
import type { DenseMatrix, Label } from '../types.ts';
import { spellingKey } from './plain.ts';

/** Each column's values on some rows, to ask whether they differ between two sets of rows. */
function* profilesOf(x: Features, rows: Int32Array, skipped?: Column): Iterable<Float64Array> {
  if (!isTable(x)) {
    const part = selectFeatureRows(x, rows) as DenseMatrix | SparseFeatures;
    if (rows.length * x.shape[1] > 2 ** 24) return;
    for (const column of columnsOf(isSparse(part) ? toDense(part) : part)) yield cellsOf(column) as Float64Array;
    return;
  }
  for (const column of x.columns) {
    if (column === skipped) continue;
    if (column.kind === 'number') yield pick(column.values, rows);
    else if (column.categories.length <= 30) {
      for (const code of column.categories.keys())
        yield Float64Array.from(rows, (row) => Number(column.codes[row] === code));
    }
  }
}

const MOST_ROWS = 500;
const LEAST_ROWS = 5;
/** By chance, one column in some 100,000 has means so many standard errors apart, and one label in some 400. */
const [CLEAR_IN_A_COLUMN, CLEAR_IN_THE_LABEL] = [4.5, 3];

/** The labels of those rows as numbers: a quantity as it is, and whether each row has one of the first few classes. */
function* labelProfiles(labels: readonly Label[], rows: Int32Array): Iterable<Float64Array> {
  const own = Array.from(rows, (row) => labels[row]);
  if (typeof own[0] === 'number') {
    const sorted = Float64Array.from(own as number[]).sort();
    // As ranks, which one far value does not swamp.
    yield Float64Array.from(own, (label) => sorted.indexOf(label as number));
  }
  for (const places of positionsByKey(own).values())
    if (places.length >= LEAST_ROWS) yield Float64Array.from(own, (label) => Number(label === own[places[0]]));
}

/** Whether the first `count` values of any profile have another mean than the rest, by so many standard errors. */
function differs(profiles: Iterable<Float64Array>, count: number, errors: number): boolean {
  for (const profile of profiles) {
    const [left, right] = [profile.subarray(0, count), profile.subarray(count)].map((values) =>
      values.filter(Number.isFinite),
    );
    const [leftMean, rightMean] = [sum(left) / left.length, sum(right) / right.length];
    const squares =
      sum(left.map((value) => (value - leftMean) ** 2)) + sum(right.map((value) => (value - rightMean) ** 2));
    const error = Math.sqrt((squares / (left.length + right.length - 2)) * (1 / left.length + 1 / right.length));
    if (Math.abs(leftMean - rightMean) > errors * error + 1e-12 * Math.abs(leftMean)) return true;
  }
  return false;
}

export interface Evidence {
  /** The column of `x` that is being judged. */
  skipped?: Column;
  labels?: readonly Label[];
  weights?: Float64Array;
}

function areToldApart(x: Features, one: number[], other: number[], { skipped, labels }: Evidence): boolean {
  if (Math.min(one.length, other.length) < LEAST_ROWS) return false;
  const rows = Int32Array.from([...one, ...other]);
  return (
    (labels !== undefined && differs(labelProfiles(labels, rows), one.length, CLEAR_IN_THE_LABEL)) ||
    differs(profilesOf(x, rows, skipped), one.length, CLEAR_IN_A_COLUMN)
  );
}

/**
 * For each of `texts`, the one that it is a spelling of: the commonest with its `spellingKey`. Spellings stay apart where
 * the labels or the other columns of `x` tell their rows apart, as with the genotypes Aa and aa, or the vowels hid and hId.
 */
export function usualSpellings(
  texts: readonly string[],
  codes: Int32Array,
  x: Features,
  evidence: Evidence = {},
): Int32Array {
  const usual = range(texts.length);
  const byKey = positionsByKey(texts.map(spellingKey));
  if (byKey.size === texts.length) return usual;
  const counts = new Float64Array(texts.length);
  const rows = texts.map((): number[] => []);
  for (const [row, code] of codes.entries()) {
    const weight = evidence.weights?.[row] ?? 1;
    const repeats = code < 0 ? 0 : Number.isInteger(weight) ? weight : 1;
    for (let left = repeats; left > 0 && rows[code].length < MOST_ROWS; left--) rows[code].push(row);
    if (repeats > 0) counts[code] += repeats;
  }
  for (const [key, alike] of byKey) {
    const plainness = (code: number): number => Number(texts[code] === key);
    alike.sort((a, b) => counts[b] - counts[a] || plainness(b) - plainness(a) || (texts[a] < texts[b] ? 1 : -1));
    const [head, ...others] = alike;
    // Where one spelling means something else, any may.
    const isMeant = others.some((code) => areToldApart(x, rows[head], rows[code], evidence));
    // Single letters, as in a and A, are meant to differ where neither has rows enough to tell.
    const isLetter = key.length <= 1 && counts[head] < LEAST_ROWS;
    for (const code of others) {
      if (isLetter) usual[code] = alike.find((each) => texts[each].trim() === texts[code].trim()) as number;
      else if (!isMeant || counts[code] < LEAST_ROWS) usual[code] = head;
    }
  }
  return usual;
}
