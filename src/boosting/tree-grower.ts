import type { Work } from '../compute/job.ts';
import type { Matrix } from '../data/types.ts';
import { interpolate } from '../margin/order.ts';
import { type SortedColumns, valueAt } from './columns.ts';
import type { Nodes } from './forest.ts';
import { SplitSearch } from './split-search.ts';

/** Just past the middle, so that a new value midway between two others goes the same way at any scale. */
const THRESHOLD_PLACE = 0.5 + 2 ** -30;

/**
 * The weak learner. A tree's last level splits by weighted error, so a stump has the greatest edge there is. The levels
 * above split by Gini impurity, which also rewards a split that pays only further down.
 */
export class TreeGrower {
  /** The latest tree's vote on each row. */
  readonly votes: Int8Array;
  readonly #matrix: Matrix;
  readonly #columns: SortedColumns;
  readonly #depth: number;
  readonly #search: SplitSearch;
  /** Each row's node, counted from the first of the present level; −1 once it is in a leaf. */
  readonly #nodeOf: Int32Array;
  /** For each node of the level, the values next to its split. */
  readonly #below: Float64Array;
  readonly #above: Float64Array;

  constructor(matrix: Matrix, columns: SortedColumns, depth: number, tie: number) {
    const [rows] = matrix.shape;
    const mostNodes = Math.min(2 ** depth, rows);
    this.votes = new Int8Array(rows);
    this.#matrix = matrix;
    this.#columns = columns;
    this.#depth = depth;
    this.#search = new SplitSearch(columns, mostNodes, tie);
    this.#nodeOf = new Int32Array(rows);
    this.#below = new Float64Array(mostNodes);
    this.#above = new Float64Array(mostNodes);
  }

  /** Appends a tree to `nodes`, level by level. `signed` is each row's weight × label. */
  *grow(signed: Float64Array, nodes: Nodes<number[], number[]>): Work {
    this.#nodeOf.fill(0);
    for (let level = 0, count = 1; count > 0; level++) {
      this.#total(signed, count);
      if (level === this.#depth) this.#search.bestRuns.fill(-1, 0, count);
      else this.#search.find(signed, this.#nodeOf, count, level < this.#depth - 1);
      count = this.#settle(nodes, count);
      if (count > 0) yield;
    }
  }

  #total(signed: Float64Array, count: number): void {
    const { sums, weights, sizes } = this.#search;
    const nodeOf = this.#nodeOf;
    sums.fill(0, 0, count);
    weights.fill(0, 0, count);
    sizes.fill(0, 0, count);
    for (let row = 0; row < signed.length; row++) {
      const node = nodeOf[row];
      if (node < 0) continue;
      sums[node] += signed[row];
      weights[node] += Math.abs(signed[row]);
      sizes[node]++;
    }
  }

  /** Writes the level's nodes and moves each row down. Returns how many nodes the next level has. */
  #settle(nodes: Nodes<number[], number[]>, count: number): number {
    const { sums, weights, bestRuns, tie } = this.#search;
    const first = nodes.children.length;
    let next = 0;
    for (let node = 0; node < count; node++) {
      const isLeaf = bestRuns[node] < 0 || Math.abs(sums[node]) === weights[node];
      nodes.children.push(isLeaf ? 0 : first + count + next);
      nodes.columns.push(isLeaf ? 0 : this.#columns.runColumns[bestRuns[node]]);
      nodes.values.push(sums[node] > tie * weights[node] ? 1 : -1);
      if (!isLeaf) next += 2;
    }
    const below = this.#below.fill(Number.NEGATIVE_INFINITY, 0, count);
    const above = this.#above.fill(Number.POSITIVE_INFINITY, 0, count);
    this.#moveRows(nodes, first, first + count);
    for (let node = 0; node < count; node++) {
      if (nodes.children[first + node] === 0) continue;
      const threshold = interpolate(below[node], above[node], THRESHOLD_PLACE);
      nodes.values[first + node] = threshold < above[node] ? threshold : below[node];
    }
    return next;
  }

  #moveRows({ children, columns, values }: Nodes<number[], number[]>, first: number, firstBelow: number): void {
    const nodeOf = this.#nodeOf;
    const below = this.#below;
    const above = this.#above;
    const { bestEntries } = this.#search;
    for (let row = 0; row < nodeOf.length; row++) {
      const node = nodeOf[row];
      if (node < 0) continue;
      const child = children[first + node];
      if (child === 0) {
        this.votes[row] = values[first + node];
        nodeOf[row] = -1;
        continue;
      }
      const value = valueAt(this.#matrix, row, columns[first + node]);
      const last = this.#columns.values[bestEntries[node]];
      const isAbove = last < 0 ? value > last : value >= last;
      if (isAbove) above[node] = Math.min(above[node], value);
      else below[node] = Math.max(below[node], value);
      nodeOf[row] = child - firstBelow + Number(isAbove);
    }
  }
}

/** Σ weights[i]·votes[i]. With each row's weight × label, that is a tree's edge. */
export function weighedSum(weights: Float64Array, votes: Int8Array): number {
  let total = 0;
  for (let row = 0; row < votes.length; row++) total += weights[row] * votes[row];
  return total;
}
