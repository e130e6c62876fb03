import { isSparse } from '../matrix.ts';
import type { ColumnSummary } from '../statistics.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import type { Owners } from './owners.ts';
import { FIVE } from './owners.ts';
import { roundBetween, rounded } from './rounding.ts';

/** Each column's five greatest values of `side` × its cells, among different rows: ascending, and −Infinity where it has fewer. */
function topsOf(matrix: DenseMatrix | Matrix, { counts, groups }: Owners, side: 1 | -1): Float64Array {
  const { data, shape } = matrix;
  const [rows, width] = shape;
  const fifths = new Float64Array(width).fill(Number.NEGATIVE_INFINITY);
  const tops = new Float64Array(FIVE * width).fill(Number.NEGATIVE_INFINITY);
  const holders = groups && new Int32Array(FIVE * width).fill(-1);
  const enter = (column: number, value: number, row: number): void => {
    const [first, last] = [FIVE * column, FIVE * column + FIVE - 1];
    for (let left = groups ? 1 : Math.min(FIVE, counts[row]); left > 0; left--) {
      // It displaces the least, or its own group's.
      let at = first + (holders ? Math.max(0, holders.subarray(first, last + 1).indexOf(groups[row])) : 0);
      if (value <= tops[at]) break;
      for (; at < last && tops[at + 1] < value; at++) {
        tops[at] = tops[at + 1];
        if (holders) holders[at] = holders[at + 1];
      }
      tops[at] = value;
      if (holders) holders[at] = groups[row];
    }
    fifths[column] = tops[first];
  };
  for (let row = 0; row < rows; row++) {
    if (counts[row] === 0) continue;
    if (isSparse(matrix)) {
      for (let k = matrix.indptr[row], end = matrix.indptr[row + 1]; k < end; k++)
        if (side * data[k] > fifths[matrix.indices[k]]) enter(matrix.indices[k], side * data[k], row);
    } else
      for (let j = 0, k = row * width; j < width; j++, k++)
        if (side * data[k] > fifths[j]) enter(j, side * data[k], row);
  }
  return tops;
}

/**
 * The greatest value if five rows share it. Otherwise the middle of the round step that it lies in, where a step is
 * about its distance from the fifth greatest. Rounding outwards would shrink the columns of small tables, and cost accuracy.
 */
function roundedEnd(end: number, tops: Float64Array, otherEnd: number): number {
  // 0 and 1 are a flag's, and tell no more than that the column varies.
  if (end === tops[0] || end === 0 || Math.abs(end) === 1) return end;
  const slack = Number.isFinite(tops[0]) ? end - tops[0] : Math.max(Math.abs(end), Math.abs(otherEnd));
  const below = rounded(end, slack, -1);
  return roundBetween(below, rounded(below, slack, 1), (value) => tops.includes(value));
}

/** What may be stored of the `exact` summary of those rows. A few rows may lie a little outside its range. */
export function storableSummary(matrix: DenseMatrix | Matrix, exact: ColumnSummary, owners: Owners): ColumnSummary {
  const [upper, lower] = [topsOf(matrix, owners, 1), topsOf(matrix, owners, -1)];
  const [min, max, mean] = [exact.min.slice(), exact.max.slice(), exact.mean.slice()];
  for (let j = 0; j < mean.length; j++) {
    const [tops, bottoms] = [upper, lower].map((all) => all.subarray(FIVE * j, FIVE * (j + 1)));
    const [least, most, inner] = [min[j], max[j], tops[0] + bottoms[0]];
    [min[j], max[j]] = [0 - roundedEnd(-least, bottoms, -most), roundedEnd(most, tops, least)];
    if (least === most && min[j] === max[j] && Number.isFinite(inner)) continue;
    // Fewer than five values are known only by their size.
    const size = Number.isFinite(inner) ? (most - least) / owners.total : Math.max(-least, most) / 2;
    if (!(max[j] - min[j] > (most - least) / 4)) {
      const slack = Math.max(most - least, Number.isFinite(inner) ? 0 : size);
      [min[j], max[j]] = [rounded(least, slack, -1), rounded(most, slack, 1)];
    }
    // Where the others are all alike, or one lies very far out, the mean gives that row's value away.
    if (most - least < 4 * Math.sqrt(owners.total) * inner) continue;
    // A round number could be a cell, and this share of a step cannot.
    mean[j] = rounded(mean[j], size) + rounded(size, size) / (10 * Math.PI);
  }
  return { min, max, mean };
}
