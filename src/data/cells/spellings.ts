import { pick, positionsByKey, range, sum } from '../../base/vectors.ts';
import type { Features, SparseFeatures } from '../features.ts';
import { selectFeatureRows } from '../features.ts';
import { isSparse, toDense } from '../matrix.ts';
import type { Column } from '../table.ts';
import { cellsOf, columnsOf, isTable } from '../table.ts';
import type { DenseMatrix } from '../types.ts';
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
/** By chance, one column in some 100,000 has means so many standard errors apart. */
const CLEAR_DIFFERENCE = 4.5;

function areToldApart(x: Features, one: number[], other: number[], skipped?: Column): boolean {
  if (Math.min(one.length, other.length) < LEAST_ROWS) return false;
  for (const profile of profilesOf(x, Int32Array.from([...one, ...other]), skipped)) {
    const [left, right] = [profile.subarray(0, one.length), profile.subarray(one.length)].map((values) =>
      values.filter(Number.isFinite),
    );
    const [leftMean, rightMean] = [sum(left) / left.length, sum(right) / right.length];
    const squares =
      sum(left.map((value) => (value - leftMean) ** 2)) + sum(right.map((value) => (value - rightMean) ** 2));
    const error = Math.sqrt((squares / (left.length + right.length - 2)) * (1 / left.length + 1 / right.length));
    if (Math.abs(leftMean - rightMean) > CLEAR_DIFFERENCE * error + 1e-12 * Math.abs(leftMean)) return true;
  }
  return false;
}

/**
 * For each of `texts`, the one that it is a spelling of: the commonest with its `spellingKey`. Spellings stay apart where
 * the other columns of `x` tell their rows apart, as with the vowels hid and hId, or the letters a and A.
 */
export function usualSpellings(texts: readonly string[], codes: Int32Array, x: Features, skipped?: Column): Int32Array {
  const usual = range(texts.length);
  const byKey = positionsByKey(texts.map(spellingKey));
  if (byKey.size === texts.length) return usual;
  const counts = new Int32Array(texts.length);
  const rows = texts.map((): number[] => []);
  for (const [row, code] of codes.entries()) if (code >= 0 && counts[code]++ < MOST_ROWS) rows[code].push(row);
  for (const [key, alike] of byKey) {
    const plainness = (code: number): number => Number(texts[code] === key);
    const heads: number[] = [];
    for (const code of alike.sort(
      (a, b) => counts[b] - counts[a] || plainness(b) - plainness(a) || (texts[a] < texts[b] ? 1 : -1),
    )) {
      // Single letters, as in a and A, are meant to differ where neither has rows enough to tell.
      const isSame = (head: number): boolean =>
        (key.length > 1 || counts[head] >= LEAST_ROWS || texts[head].trim() === texts[code].trim()) &&
        !areToldApart(x, rows[head], rows[code], skipped);
      usual[code] = heads.find(isSame) ?? code;
      if (usual[code] === code) heads.push(code);
    }
  }
  return usual;
}
