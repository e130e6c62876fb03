import type { Forest } from './forest.ts';
import { treeCount } from './forest.ts';
import { MOST_LEAVES } from './settings.ts';

/** A forest's splits as linked nodes. A link is a split's number, or ~n for leaf n of the forest. */
export interface Nodes {
  readonly roots: Int32Array;
  /** Two for each split: where the rows go that stay, and those that move. */
  readonly children: Int32Array;
}

const known = new WeakMap<Forest, Nodes>();

export function nodesOf(forest: Forest): Nodes {
  if (known.has(forest)) return known.get(forest) as Nodes;
  const { starts, splits } = forest;
  const [roots, children] = [new Int32Array(treeCount(forest)), new Int32Array(2 * splits.length)];
  /** Going back through a tree's splits: the node that holds all that is to come of each leaf. */
  const tops = new Int32Array(MOST_LEAVES);
  for (let tree = 0; tree < roots.length; tree++) {
    const [first, count] = [starts[tree], starts[tree + 1] - starts[tree]];
    for (let leaf = 0; leaf <= count; leaf++) tops[leaf] = ~(first + tree + leaf);
    for (let at = count - 1; at >= 0; at--) {
      const leaf = splits[first + at] & 255;
      children[2 * (first + at)] = tops[leaf];
      children[2 * (first + at) + 1] = tops[at + 1];
      tops[leaf] = first + at;
    }
    roots[tree] = tops[0];
  }
  known.set(forest, { roots, children });
  return { roots, children };
}
