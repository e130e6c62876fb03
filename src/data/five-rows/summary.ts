import { isSparse } from '../matrix.ts';
import type { ColumnSummary } from '../statistics.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import type { Owners } from './owners.ts';
import { FIVE } from './owners.ts';
import { roundBetween, rounded } from './rounding.ts';

/** Each column's five greatest values among different rows: ascending, and −Infinity where it has fewer. */
class Tops {
  /** The least of each column's five, which a value must exceed to be entered. */
  readonly fifths: Float64Array;
  readonly #values: Float64Array;
  readonly #owners: Owners;
  /** The group of each value. */
  readonly #groups: Int32Array | undefined;

  constructor(width: number, owners: Owners) {
    this.fifths = new Float64Array(width).fill(Number.NEGATIVE_INFINITY);
    this.#values = new Float64Array(FIVE * width).fill(Number.NEGATIVE_INFINITY);
    this.#owners = owners;
    this.#groups = owners.groups && new Int32Array(FIVE * width).fill(-1);
  }

  enter(column: number, value: number, row: number): void {
    const values = this.#values;
    const groups = this.#groups;
    const group = this.#owners.groups?.[row] ?? 0;
    const first = FIVE * column;
    for (let left = groups ? 1 : Math.min(FIVE, this.#owners.counts[row]); left > 0; left--) {
      // It displaces the least, or its own group's.
      let at = first + (groups ? Math.max(0, groups.subarray(first, first + FIVE).indexOf(group)) : 0);
      if (value <= values[at]) break;
      for (; at < first + FIVE - 1 && values[at + 1] < value; at++) {
        values[at] = values[at + 1];
        if (groups) groups[at] = groups[at + 1];
      }
      values[at] = value;
      if (groups) groups[at] = group;
    }
    this.fifths[column] = values[first];
  }

  has(column: number, value: number): boolean {
    return this.#values.subarray(FIVE * column, FIVE * (column + 1)).includes(value);
  }
}

/** The tops of the cells, and those of their negatives. */
function extremesOf(matrix: DenseMatrix | Matrix, { min }: ColumnSummary, owners: Owners): [upper: Tops, lower: Tops] {
  const { data, shape } = matrix;
  const { indptr, indices } = isSparse(matrix) ? matrix : { indptr: undefined, indices: undefined };
  const [rows, width] = shape;
  const [upper, lower] = [new Tops(width, owners), new Tops(width, owners)];
  const [above, below] = [upper.fifths, lower.fifths];
  // The zeros that sparse rows leave out are nobody's own.
  for (let j = 0; indices && j < width; j++) if (min[j] === 0) below[j] = 0;
  for (let row = 0; row < rows; row++) {
    if (owners.counts[row] === 0) continue;
    const start = indptr ? indptr[row] : row * width;
    const end = indptr ? indptr[row + 1] : start + width;
    for (let k = start; k < end; k++) {
      const j = indices ? indices[k] : k - start;
      const value = data[k];
      if (value > above[j]) upper.enter(j, value, row);
      if (-value > below[j]) lower.enter(j, -value, row);
    }
  }
  return [upper, lower];
}

/**
 * The greatest value if five rows share it. Otherwise the middle of the round step that it lies in, where a step is
 * about its distance from the fifth greatest. Rounding outwards would shrink the columns of small tables, and cost accuracy.
 */
function roundedEnd(end: number, otherEnd: number, tops: Tops, column: number): number {
  const fifth = tops.fifths[column];
  // 0 and 1 are a flag's, and tell no more than that the column varies.
  if (end === fifth || end === 0 || Math.abs(end) === 1) return end;
  const slack = Number.isFinite(fifth) ? end - fifth : Math.max(Math.abs(end), Math.abs(otherEnd));
  const below = rounded(end, slack, -1);
  return roundBetween(below, rounded(below, slack, 1), (value) => tops.has(column, value));
}

/** What may be stored of the `exact` summary of those rows. A few rows may lie a little outside its range. */
export function storableSummary(matrix: DenseMatrix | Matrix, exact: ColumnSummary, owners: Owners): ColumnSummary {
  const [upper, lower] = extremesOf(matrix, exact, owners);
  const [min, max, mean] = [exact.min.slice(), exact.max.slice(), exact.mean.slice()];
  for (let j = 0; j < mean.length; j++) {
    const [least, most, inner] = [min[j], max[j], upper.fifths[j] + lower.fifths[j]];
    min[j] = 0 - roundedEnd(-least, -most, lower, j);
    max[j] = roundedEnd(most, least, upper, j);
    if (least === most && min[j] === max[j] && Number.isFinite(inner)) continue;
    // Fewer than five values are known only by their size.
    const size = Number.isFinite(inner) ? (most - least) / owners.total : Math.max(-least, most) / 2;
    // In a column of very few values the two ends may have met.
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
