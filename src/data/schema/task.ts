import { mix, shuffled } from '../../base/random.ts';
import { dot, range, sum } from '../../base/vectors.ts';
import { timesOf } from '../cells/dates.ts';
import { parseInFormat } from '../cells/quantities.ts';
import type { Features } from '../features.ts';
import { selectFeatureRows } from '../features.ts';
import { forEachCell } from '../splits/copies.ts';
import { isTable } from '../table.ts';
import type { Label } from '../types.ts';

// Whether labels are classes or a quantity.

export interface TaskGuess {
  isQuantity: boolean;
  /** Completes "The label …". */
  reason: string;
  /** Whether only the labels' histogram tells. */
  isDoubtful?: boolean;
}

/** Up to this many whole numbers are classes. */
const FEW_VALUES = 10;
const [QUERIES, CANDIDATES, NEIGHBOURS, AXES] = [300, 1000, 5, 32];

/** Some rows as points: numbers and dates standardised, a category as a corner, and all hashed to a few axes. */
function pointsOf(whole: Features, rows: Int32Array): { points: Float64Array; axes: number } {
  const x = selectFeatureRows(whole, rows);
  const columns = isTable(x) ? x.columns : [];
  const times = columns.map(
    (column) => column.kind === 'text' && column.holds === 'dates' && timesOf(column, column.dateOrder, {}),
  );
  const axes = columns.some(({ kind }) => kind === 'text') ? AXES : Math.min(AXES, x.shape[1]);
  const points = new Float64Array(rows.length * axes);
  const add = (row: number, key: number, value: number): void => {
    const hash = x.shape[1] === axes && key < axes ? 2 * key : mix(key) >>> 0;
    points[row * axes + ((hash >>> 1) % axes)] += hash & 1 ? -value : value;
  };
  /** For each column: its first value, and the count, sum and squares of the others' differences from it. */
  const moments = new Map<number, number[]>();
  const eachNumber = (visit: (row: number, at: number, value: number) => void, visitCategory?: typeof visit): void =>
    forEachCell(x, range(rows.length), (row, at, cell) => {
      const [column, own] = [columns[at], times[at]];
      if (column?.kind === 'text' && !own) {
        if (!column.holds) visitCategory?.(row, at, cell);
      } else if (!Number.isNaN(own ? own[row] : cell)) visit(row, at, own ? own[row] : cell);
    });
  const isSparse = 'indptr' in x;
  eachNumber((_, at, value) => {
    const own = moments.get(at) ?? [isSparse ? 0 : value, 0, 0, 0];
    moments.set(at, own);
    own[1]++;
    own[2] += value - own[0];
    own[3] += (value - own[0]) ** 2;
  });
  eachNumber(
    (row, at, value) => {
      const [first, count, total, squares] = moments.get(at) as number[];
      const mean = isSparse ? 0 : total / count;
      const z = (value - first - mean) / Math.sqrt(squares / count - mean ** 2);
      add(row, at, Math.max(-4, Math.min(4, z || 0)));
    },
    (row, at, code) => add(row, mix(at + 1) + code, 1),
  );
  return { points, axes };
}

/**
 * `order` is the mean distance between the ranks of a row's label and of its five nearest rows with another label, over that
 * of random pairs. `agreement` is the share of rows whose nearest row has their label, beyond chance.
 */
function neighbourhood(x: Features, ranks: (row: number) => number): { order: number; agreement: number } {
  const rows = shuffled(x.shape[0], 0).subarray(0, CANDIDATES);
  const [{ points, axes }, rank] = [pointsOf(x, rows), rows.map(ranks)];
  const found = { near: 0, nearPairs: 0, any: 0, anyPairs: 0, same: 0, queries: Math.min(QUERIES, rows.length) };
  for (let query = 0; query < found.queries; query++) {
    const nearest: [distance: number, gap: number][] = [];
    let closest = [Number.POSITIVE_INFINITY, 1];
    for (let other = 0; other < rows.length; other++) {
      let distance = 0;
      for (let axis = 0; axis < axes; axis++)
        distance += (points[query * axes + axis] - points[other * axes + axis]) ** 2;
      const gap = Math.abs(rank[query] - rank[other]);
      if (distance > 0 && distance < closest[0]) closest = [distance, gap];
      if (gap === 0) continue;
      found.any += gap;
      found.anyPairs++;
      if (nearest.length === NEIGHBOURS && distance >= nearest[NEIGHBOURS - 1][0]) continue;
      nearest.push([distance, gap]);
      nearest.sort(([a], [b]) => a - b).splice(NEIGHBOURS);
    }
    for (const [, gap] of nearest) found.near += gap;
    found.nearPairs += nearest.length;
    found.same += Number(closest[1] === 0);
  }
  const differing = found.anyPairs / (found.queries * (rows.length - 1));
  return {
    order: found.near / found.nearPairs / (found.any / found.anyPairs),
    agreement: 1 - (1 - found.same / found.queries) / differing,
  };
}

/** A quantity's counts change smoothly from one value to the next, or thin out to single rows; or its values run from well above 1. */
function isHistogramOfQuantity(values: Float64Array, counts: Float64Array): boolean {
  const logs = counts.map(Math.log);
  const centred = logs.map((value) => value - sum(logs) / logs.length);
  const isSmooth = dot(centred.subarray(1), centred) > 0.5 * dot(centred, centred) + 1e-9;
  const isRun = values[0] > 1 && values[values.length - 1] - values[0] < 1.1 * values.length;
  return isSmooth || isRun || counts.filter((count) => count === 1).length > counts.length / 4;
}

export function guessTask(labels: readonly Label[], x: Features, name = ''): TaskGuess {
  const classes = (reason: string): TaskGuess => ({ isQuantity: false, reason });
  const quantity = (reason: string): TaskGuess => ({ isQuantity: true, reason });
  if (
    typeof labels[0] === 'number' &&
    labels.length > 1000 &&
    new Set(labels.slice(0, 1000).filter((label) => (label as number) % 1)).size > 2
  )
    return quantity('has fractions');
  const rowsOf = new Map<Label, number>();
  for (const label of labels) rowsOf.set(label, (rowsOf.get(label) ?? 0) + 1);
  // Text that spells numbers counts as them, but a leading zero marks a code. A stray word among them is then an error.
  const numberOf = (label: Label): number =>
    typeof label === 'number'
      ? label
      : /^0\d/.test(`${label}`)
        ? Number.NaN
        : (parseInFormat(`${label}`, {}) ?? Number.NaN);
  const counts = new Map<number, number>();
  for (const [label, count] of rowsOf) counts.set(numberOf(label), (counts.get(numberOf(label)) ?? 0) + count);
  if ((counts.get(Number.NaN) ?? 0) > labels.length / 10) return classes('holds text');
  counts.delete(Number.NaN);
  const values = Float64Array.from(counts.keys()).sort();
  const { length } = values;
  const isNumbered = values[length - 1] - values[0] < 2 * length;
  if (length > labels.length / 2 && (length > FEW_VALUES || (length >= 5 && !isNumbered)))
    return quantity('hardly repeats');
  if (length > (typeof labels[0] === 'number' ? 2 : FEW_VALUES) && !values.every(Number.isInteger))
    return quantity('has fractions');
  if (length <= FEW_VALUES) return classes('has few values');
  if (/(?:^|[\s_.-])(?:class|category|code|id)$/i.test(name)) return classes('is named like classes');
  const sizes = values.map((value) => counts.get(value) as number);
  const isDesigned = [0, 1].includes(values[0]) && isNumbered && sizes.every((size) => size === sizes[0]);
  if (isDesigned) return classes('numbers classes of one size');

  const rankOf = new Map(Array.from(values, (value, rank) => [value, rank]));
  const { order, agreement } = neighbourhood(x, (row) => rankOf.get(numberOf(labels[row])) ?? 0);
  if (order < 0.79) return quantity('has close values in similar rows');
  if (agreement > 0.15) return classes('has values whose order means nothing');
  const isQuantity = isHistogramOfQuantity(values, sizes);
  return { isQuantity, reason: `is distributed like ${isQuantity ? 'a quantity' : 'classes'}`, isDoubtful: true };
}
