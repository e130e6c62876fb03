// Predicts in plain JavaScript: for a few rows, and where WebAssembly may not be compiled.
import type { CodedColumn } from '../data/preparation/coded.ts';
import { readerOf } from './features.ts';
import type { Forest } from './forest.ts';
import { comparisonsOf, nodesOf } from './nodes.ts';

export interface Walker {
  /** Makes this the present row. */
  read(columns: readonly CodedColumn[], row: number): void;
  /** Adds the values of the present row's leaves in some trees to `sums`, from `to` on. */
  add(firstTree: number, endTree: number, sums: Float64Array, to: number): void;
}

const known = new WeakMap<Forest, Walker>();

export function walkerOf(forest: Forest): Walker {
  if (!known.has(forest)) known.set(forest, newWalker(forest));
  return known.get(forest) as Walker;
}

function newWalker(forest: Forest): Walker {
  const { features, questions, values } = forest;
  const [{ roots, children }, outputs, read] = [nodesOf(forest), forest.base.length, readerOf(features)];
  const { places, thresholds, equalities } = comparisonsOf(forest);
  const row = new Float64Array(2 * features.length + equalities.length);
  return {
    read(columns, at) {
      read(columns, at, 1, row, 1);
      const count = features.length;
      for (let k = 0; k < count; k++) row[count + k] = Number.isNaN(row[k]) ? Number.POSITIVE_INFINITY : row[k];
      for (let k = 0; k < equalities.length; k++)
        row[2 * count + k] = Number(row[questions[equalities[k]] >> 2] === forest.thresholds[equalities[k]]);
    },
    add(firstTree, endTree, sums, to) {
      for (let tree = firstTree; tree < endTree; tree++) {
        let node = roots[tree];
        while (node >= 0) node = children[2 * node + Number(row[places[node]] > thresholds[node])];
        for (let k = 0; k < outputs; k++) sums[to + k] += values[~node * outputs + k];
      }
    },
  };
}
