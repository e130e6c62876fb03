import type { SortedColumns } from './columns.ts';

/** Sums that differ by less than this share of a node's weight are tied: the order of adding alone can do that. */
export const TIE = 1e-12;

/** `near` and `nearWeight` are one side's S and W, and `sum` and `weight` the node's. */
function scoreOf(byGini: boolean, near: number, nearWeight: number, sum: number, weight: number): number {
  const far = sum - near;
  if (!byGini) return Math.abs(near - far);
  // The far side's weight is a difference, which can round to 0.
  const floor = TIE * weight;
  return near * (near / (nearWeight + floor)) + far * (far / (weight - nearWeight + floor));
}

/**
 * Finds the best split of every node on one level of a tree, in one pass over the sorted columns. With S the sum of
 * weight × label on a side and W that of the weights, the least error has the greatest |S₁| + |S₂|, and the least Gini
 * impurity the greatest S₁²/W₁ + S₂²/W₂. A tie goes to the first column, and then to the lowest threshold.
 */
export class SplitSearch {
  /** Each node's S, W and number of rows, which the caller fills in. */
  readonly sums: Float64Array;
  readonly weights: Float64Array;
  readonly sizes: Int32Array;
  /** Each node's best split parts the rows of this run, up to and with this entry, from the rest; −1 for none. */
  readonly bestRuns: Int32Array;
  readonly bestEntries: Int32Array;
  readonly tie: number;
  readonly #columns: SortedColumns;
  /** The best score so far, less a tie. */
  readonly #bars: Float64Array;
  /** Each node's S, W, rows and latest entry so far in the present run. */
  readonly #runSums: Float64Array;
  readonly #runWeights: Float64Array;
  readonly #runSizes: Int32Array;
  readonly #latest: Int32Array;
  readonly #met: Int32Array;

  constructor(columns: SortedColumns, mostNodes: number, tie: number) {
    const reals = (): Float64Array => new Float64Array(mostNodes);
    const integers = (): Int32Array => new Int32Array(mostNodes);
    this.tie = tie;
    this.#columns = columns;
    [this.sums, this.weights, this.#bars, this.#runSums, this.#runWeights] = Array.from({ length: 5 }, reals);
    [this.sizes, this.bestRuns, this.bestEntries] = Array.from({ length: 3 }, integers);
    [this.#runSizes, this.#latest, this.#met] = Array.from({ length: 3 }, integers);
  }

  /**
   * `signed` is each row's weight × label, and `nodeOf` its node, or −1. By error a split must beat no split. By Gini
   * any will do, since the level below may profit from it.
   */
  find(signed: Float64Array, nodeOf: Int32Array, nodes: number, byGini: boolean): void {
    for (let node = 0; node < nodes; node++) {
      this.bestRuns[node] = -1;
      this.#bars[node] = byGini ? -1 : Math.abs(this.sums[node]) - this.tie * this.weights[node];
    }
    if (!byGini && this.sizes[0] === signed.length) this.#scanStump(signed);
    else this.#scan(signed, nodeOf, byGini);
  }

  /** Where the sides vote differently, |S₁| + |S₂| = |2S₁ − S|. */
  #scanStump(signed: Float64Array): void {
    const { rows, values, runStarts } = this.#columns;
    const half = this.sums[0] / 2;
    for (let run = 0; run + 1 < runStarts.length; run++) {
      const end = runStarts[run + 1];
      let excess = -half;
      for (let at = runStarts[run]; at < end; ) {
        const bar = this.#bars[0] / 2;
        // No call is made inside this loop, so its arrays and sums stay in registers.
        do excess += signed[rows[at++]];
        while (at < end && (Math.abs(excess) <= bar || values[at] === values[at - 1]));
        if (Math.abs(excess) > bar) this.#offer(0, run, at - 1, 2 * Math.abs(excess));
      }
    }
  }

  #scan(signed: Float64Array, nodeOf: Int32Array, byGini: boolean): void {
    const { rows, values, runStarts } = this.#columns;
    const { sums, weights, sizes } = this;
    const bars = this.#bars;
    const runSums = this.#runSums;
    const runWeights = this.#runWeights;
    const runSizes = this.#runSizes;
    const latest = this.#latest;
    const met = this.#met;
    for (let run = 0; run + 1 < runStarts.length; run++) {
      let metCount = 0;
      for (let at = runStarts[run], end = runStarts[run + 1]; at < end; at++) {
        const row = rows[at];
        const node = nodeOf[row];
        if (node < 0) continue;
        const near = runSums[node];
        const nearWeight = runWeights[node];
        if (runSizes[node]++ === 0) met[metCount++] = node;
        else if (values[at] !== values[latest[node]]) {
          const score = scoreOf(byGini, near, nearWeight, sums[node], weights[node]);
          if (score > bars[node]) this.#offer(node, run, latest[node], score);
        }
        const weight = signed[row];
        runSums[node] = near + weight;
        runWeights[node] = nearWeight + Math.abs(weight);
        latest[node] = at;
      }
      for (let index = 0; index < metCount; index++) {
        const node = met[index];
        const score = scoreOf(byGini, runSums[node], runWeights[node], sums[node], weights[node]);
        if (score > bars[node] && runSizes[node] < sizes[node]) this.#offer(node, run, latest[node], score);
        runSums[node] = 0;
        runWeights[node] = 0;
        runSizes[node] = 0;
      }
    }
  }

  /** For a score that at least ties with the best. In a descending run, the later of two thresholds is the lower. */
  #offer(node: number, run: number, entry: number, score: number): void {
    const tie = this.tie * this.weights[node];
    if (score > this.#bars[node] + 2 * tie) this.#bars[node] = score - tie;
    else if (this.bestRuns[node] !== run || this.#columns.values[entry] < 0) return;
    this.bestRuns[node] = run;
    this.bestEntries[node] = entry;
  }
}
