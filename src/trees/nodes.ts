import { pick, range } from '../base/vectors.ts';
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
 * Every split as one comparison: a row moves if its number at the split's place is above the split's threshold. A row has
 * each feature twice, first with its gaps as NaN and then as infinity, and after those a 0 or 1 for each of `equalities`.
 */
export interface Comparisons {
  readonly places: Int32Array;
  readonly thresholds: Float64Array;
  /** The questions of the kind `EQUAL`. */
  readonly equalities: Int32Array;
}

export function comparisonsOf({ features, questions, thresholds, splits }: Forest): Comparisons {
  const equalities = range(questions.length).filter((at) => (questions[at] & 3) === EQUAL);
  const placeOf = questions.map(
    (question) => (question >> 2) + ((question & 3) === ABOVE_OR_GAP ? features.length : 0),
  );
  const limits = thresholds.slice();
  for (const [at, question] of equalities.entries())
    [placeOf[question], limits[question]] = [2 * features.length + at, 0];
  const asked = splits.map((split) => split >> 8);
  return { places: pick(placeOf, asked), thresholds: pick(limits, asked), equalities };
}
