import { copyTree, type Nodes } from './forest.ts';
import { TIE } from './split-search.ts';
import { weighedSum } from './tree-grower.ts';

/** Weighing this many costs about as much as growing one. */
const KEPT = 64;

/**
 * One problem's latest trees, with their votes on the training rows. arc-gv needs a tree whose edge beats the minimum margin.
 * The best stump's always does, but a greedily grown tree's may not, while one that is already in the vote still can.
 */
export class RecentTrees {
  readonly #trees: { root: number; end: number; votes: Int8Array }[] = [];

  /** The tree is the nodes from `root` up to `end`. */
  add(root: number, end: number, votes: Int8Array): void {
    const oldest = this.#trees.length === KEPT ? this.#trees.shift() : undefined;
    const kept = oldest?.votes ?? new Int8Array(votes.length);
    kept.set(votes);
    this.#trees.push({ root, end, votes: kept });
  }

  /** Appends a copy of the first tree of greatest edge to `nodes`, and returns its votes. */
  repeatBest(signed: Float64Array, nodes: Nodes<number[], number[]>): Int8Array {
    let [best, greatest] = [this.#trees[0], Number.NEGATIVE_INFINITY];
    for (const tree of this.#trees) {
      const edge = weighedSum(signed, tree.votes);
      if (edge > greatest + TIE) [best, greatest] = [tree, edge];
    }
    copyTree(nodes, best.root, best.end, nodes);
    return best.votes;
  }
}
