// Predicts in plain JavaScript: for a few rows, and where WebAssembly may not be compiled.
import type { CodedColumn } from '../data/preparation/coded.ts';
import { readerOf } from './features.ts';
import type { Forest } from './forest.ts';
import { stepsOf } from './nodes.ts';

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
  const [{ next, places, thresholds, leaves, equalities }, outputs, read] = [
    stepsOf(forest),
    forest.base.length,
    readerOf(features),
  ];
  const row = new Float64Array(2 * features.length + equalities.length + 1);
  const step = (node: number): number => next[node] + Number(row[places[node]] > thresholds[node]);
  const addLeaf = (node: number, sums: Float64Array, to: number): void => {
    for (let k = 0; k < outputs; k++) sums[to + k] += values[leaves[node] * outputs + k];
  };
  return {
    read(columns, at) {
      read(columns, at, 1, row, 1);
      const count = features.length;
      for (let k = 0; k < count; k++) row[count + k] = Number.isNaN(row[k]) ? Number.POSITIVE_INFINITY : row[k];
      for (let k = 0; k < equalities.length; k++)
        row[2 * count + k] = Number(row[questions[equalities[k]] >> 2] === forest.thresholds[equalities[k]]);
    },
    add(firstTree, endTree, sums, to) {
      // Four trees at once, since each step waits for the last. The sum of the nodes stands still once all are leaves.
      for (let tree = firstTree, last = endTree - 1; tree <= last; tree += 4) {
        let a = tree;
        let b = Math.min(last, tree + 1);
        let c = Math.min(last, tree + 2);
        let d = Math.min(last, tree + 3);
        for (let before = -1; a + b + c + d > before; ) {
          before = a + b + c + d;
          a = step(a);
          b = step(b);
          c = step(c);
          d = step(d);
        }
        addLeaf(a, sums, to);
        if (tree + 1 <= last) addLeaf(b, sums, to);
        if (tree + 2 <= last) addLeaf(c, sums, to);
        if (tree + 3 <= last) addLeaf(d, sums, to);
      }
    },
  };
}
