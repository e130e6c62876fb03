import { concatenated, range } from '../base/vectors.ts';
import type { Forest } from './forest.ts';
import { ABOVE_OR_GAP, EQUAL, treeCount } from './forest.ts';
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

/** For each tree, the most splits on the way to a leaf. */
export function depthsOf(forest: Forest): Int32Array {
  const { roots, children } = nodesOf(forest);
  const heights = new Int32Array(forest.splits.length);
  const heightOf = (node: number): number => (node < 0 ? 0 : heights[node]);
  for (let at = heights.length - 1; at >= 0; at--)
    heights[at] = 1 + Math.max(heightOf(children[2 * at]), heightOf(children[2 * at + 1]));
  return roots.map(heightOf);
}

/**
 * A forest as steps of one comparison each: from a node, a row goes to `next`, or to the node after that if its number at
 * the node's place is above the threshold. A row has each feature twice, first with its gaps as NaN and then as infinity,
 * and after those a 0 or 1 for each of `equalities`. The first nodes are the roots.
 */
export interface Steps {
  /** A leaf leads to itself, since no number is above its threshold. */
  readonly next: Int32Array;
  readonly places: Int32Array;
  readonly thresholds: Float64Array;
  /** Each node's number among the leaves, if it is one. */
  readonly leaves: Int32Array;
  /** The questions of the kind `EQUAL`. */
  readonly equalities: Int32Array;
}

export function stepsOf(forest: Forest): Steps {
  const [{ features, questions, splits }, { roots, children }] = [forest, nodesOf(forest)];
  const equalities = range(questions.length).filter((at) => (questions[at] & 3) === EQUAL);
  const placeOf = questions.map(
    (question) => (question >> 2) + ((question & 3) === ABOVE_OR_GAP ? features.length : 0),
  );
  const limits = forest.thresholds.slice();
  for (const [at, question] of equalities.entries())
    [placeOf[question], limits[question]] = [2 * features.length + at, 0];
  const links = concatenated([roots, children]);
  const [next, places, leaves] = [range(links.length), new Int32Array(links.length), new Int32Array(links.length)];
  const thresholds = new Float64Array(links.length).fill(Number.POSITIVE_INFINITY);
  for (let node = 0; node < links.length; node++) {
    const link = links[node];
    if (link < 0) leaves[node] = ~link;
    else {
      next[node] = roots.length + 2 * link;
      places[node] = placeOf[splits[link] >> 8];
      thresholds[node] = limits[splits[link] >> 8];
    }
  }
  return { next, places, thresholds, leaves, equalities };
}
