// A category becomes the mean of the targets of its rows, how common it is, and a question for each common value.
import { range } from '../../base/vectors.ts';
import type { Heap } from '../../compute/heap.ts';
import { paddedRows } from '../../compute/tree-job.ts';
import type { CodedCategories } from '../../data/preparation/coded.ts';
import type { BinnedFeature } from './binned.ts';
import { binOf } from './binned.ts';

/** A training row's mean comes from the rows of the other folds, so that it does not give its own target away. */
export const MEAN_FOLDS = 10;
/** A mean starts as if from so many rows at the mean of all. */
const PRIOR_ROWS = 10;
/** So many of the commonest values can be asked about one by one. */
const MOST_NOMINAL = 12;

/** So few values are told apart well enough one by one, and get no mean. */
const FEW_VALUES = 8;

/** The rows that means are learnt from. */
export interface MeanRows {
  count: number;
  /** 0 for a row that is held out. */
  weights: Float32Array;
  counted: Uint8Array;
  /** Each row's fold; `MEAN_FOLDS` for one that is held out. */
  folds: Uint8Array;
  /** One number a row for each mean that a category gets. */
  targets: Float32Array[];
  bins: number;
  /** A category of fewer different rows is taken as unknown, unless it is hashed. */
  least: number;
}

/** Between the values of a table, with about as many rows in each bin. They tell nothing that the table does not. */
function cutsOfTable(table: Float32Array, sizes: Float64Array, most: number): number[] {
  const order = range(table.length).sort((a, b) => table[a] - table[b]);
  const cuts: number[] = [];
  let [left, held] = [sizes.reduce((total, size) => total + size, 0), 0];
  for (let at = 0; at + 1 < order.length && cuts.length + 1 < most; at++) {
    const [value, next, bins] = [table[order[at]], table[order[at + 1]], most - cuts.length];
    held += sizes[order[at]];
    const isFull = order.length - at <= bins || held + sizes[order[at + 1]] / 2 >= left / bins;
    if (next === value || held === 0 || held >= left || !isFull) continue;
    cuts.push((value + next) / 2);
    [left, held] = [left - held, 0];
  }
  return cuts;
}

/** `cells` has each row's place in `binOfCell`. */
function columnOf(heap: Heap, cells: Int32Array, binOfCell: Uint8Array): Uint8Array {
  const column = heap.zeros(Uint8Array, paddedRows(cells.length));
  for (let row = 0; row < cells.length; row++) column[row] = binOfCell[cells[row]];
  return column;
}

export function binCategories(
  heap: Heap,
  { codes, count, firstHashed = count }: CodedCategories,
  column: number,
  rows: MeanRows,
): BinnedFeature[] {
  const { weights, counted, folds, bins } = rows;
  // A cell is a category, after the unknown one, in a fold.
  const [size, width] = [count + 1, MEAN_FOLDS + 1];
  const [cells, cellWeights, holders] = [
    new Int32Array(rows.count),
    new Float64Array(size * width),
    new Float64Array(size),
  ];
  for (let row = 0; row < cells.length; row++) {
    cells[row] = (codes[row] + 1) * width + folds[row];
    if (folds[row] === MEAN_FOLDS || codes[row] < 0) continue;
    cellWeights[cells[row]] += weights[row];
    holders[codes[row] + 1] += counted[row];
  }
  for (let at = 1; at <= firstHashed; at++) if (holders[at] < rows.least) holders[at] = 0;
  const byCategory = (ofCells: Float64Array): Float64Array => {
    const totals = new Float64Array(size);
    for (let at = 1; at < size; at++)
      for (let fold = 0; fold < MEAN_FOLDS && holders[at] > 0; fold++) totals[at] += ofCells[at * width + fold];
    return totals;
  };
  const totalWeights = byCategory(cellWeights);
  const binOfCell = new Uint8Array(size * width);
  const binnedBy = (binOfCategory: (at: number) => number): Uint8Array => {
    for (let at = 0; at < size; at++) binOfCell.fill(binOfCategory(at), at * width, (at + 1) * width);
    return columnOf(heap, cells, binOfCell);
  };

  const present = range(size).filter((at) => holders[at] > 0);
  if (present.length < 2) return [];
  const common = present
    .sort((a, b) => holders[b] - holders[a] || a - b)
    .subarray(0, Math.min(MOST_NOMINAL, present.length === 2 ? 1 : size));
  const nominal = binnedBy((at) => (common.includes(at) ? common.indexOf(at) + 2 : 0));
  const binned: BinnedFeature[] = [
    { feature: { column }, cuts: common.map((at) => at - 1), isNominal: true, column: nominal },
  ];
  if (present.length <= FEW_VALUES) return binned;

  if (present.length > MOST_NOMINAL) {
    // Only the order of the counts matters, and steps of a tenth tell no category's count.
    const table = Float32Array.from(holders, (held) => Math.round(10 * Math.log(Math.max(2, held))));
    const cuts = cutsOfTable(table, holders, bins);
    if (cuts.length > 0)
      binned.push({ feature: { column, table }, cuts, column: binnedBy((at) => binOf(cuts, table[at])) });
  }

  for (const targets of rows.targets) {
    const cellSums = new Float64Array(size * width);
    let [all, allWeight] = [0, 0];
    for (let row = 0; row < cells.length; row++) {
      cellSums[cells[row]] += weights[row] * targets[row];
      all += weights[row] * targets[row];
      allWeight += weights[row];
    }
    const [sums, prior] = [byCategory(cellSums), (PRIOR_ROWS * all) / allWeight];
    const table = Float32Array.from(sums, (sum, at) => (sum + prior) / (totalWeights[at] + PRIOR_ROWS));
    const cuts = cutsOfTable(table, holders, bins);
    if (cuts.length === 0) continue;
    for (let at = 0; at < size; at++) {
      const whole = binOf(cuts, table[at]);
      for (let cell = at * width; cell < (at + 1) * width; cell++) {
        const isWhole = cellWeights[cell] === 0 || holders[at] === 0;
        const others = (sums[at] - cellSums[cell] + prior) / (totalWeights[at] - cellWeights[cell] + PRIOR_ROWS);
        binOfCell[cell] = isWhole ? whole : binOf(cuts, Math.fround(others));
      }
    }
    binned.push({ feature: { column, table }, cuts, column: columnOf(heap, cells, binOfCell) });
  }
  return binned;
}
