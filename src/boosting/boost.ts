import type { Work } from '../compute/job.ts';
import type { Forest } from './forest.ts';
import { RecentTrees } from './recent-trees.ts';
import type { FilledBoostingSpec } from './spec.ts';
import type { TreeGrower } from './tree-grower.ts';

/** Why boosting ended: its rounds were used up, a tree made no error, no tree earned a step, or the steps could not be solved for. */
export type Ending = 'rounds' | 'perfect' | 'exhausted' | 'unsolved';

/** The rows of one problem. A label is ±1. */
export interface TwoClasses {
  labels: Int8Array;
  weights: Float64Array;
}

/** A shorter step is rounding, and the next round would grow the same tree again. */
const LEAST_STEP = 1e-10;
/** A weight of 0 could never grow again, and subnormal numbers are slow. */
const LEAST_WEIGHT = 1e-200;

/** Boosting's distribution over the rows: each row's own weight times exp(−Σ step · label · vote), summing to 1. */
class Distribution {
  /** Each row's weight × label. */
  readonly signed: Float64Array;
  /** The weights of the rows that the tree last weighed gets right and wrong. */
  right = 0;
  wrong = 0;
  totalStep = 0;
  minimumMargin = 0;
  readonly #labels: Int8Array;
  readonly #leads: Float64Array;

  constructor(labels: Int8Array, weights: Float64Array) {
    const most = weights.reduce((a, b) => Math.max(a, b));
    const total = weights.reduce((sum, weight) => sum + weight / most, 0);
    this.signed = weights.map((weight, row) => labels[row] * Math.max(LEAST_WEIGHT, weight / most / total));
    this.#labels = labels;
    this.#leads = new Float64Array(labels.length);
  }

  weigh(votes: Int8Array): void {
    const { signed } = this;
    let right = 0;
    let wrong = 0;
    for (let row = 0; row < signed.length; row++) {
      const agreement = signed[row] * votes[row];
      right += Math.abs(agreement) + agreement;
      wrong += Math.abs(agreement) - agreement;
    }
    this.right = right / 2;
    this.wrong = wrong / 2;
  }

  update(votes: Int8Array, step: number): void {
    const { signed } = this;
    const labels = this.#labels;
    const leads = this.#leads;
    const total = this.right * Math.exp(-step) + this.wrong * Math.exp(step);
    const factors = Float64Array.of(Math.exp(step) / total, Math.exp(-step) / total);
    let least = Number.POSITIVE_INFINITY;
    for (let row = 0; row < signed.length; row++) {
      const agreement = labels[row] * votes[row];
      const weight = Math.abs(signed[row]) * factors[(agreement + 1) >> 1];
      signed[row] = labels[row] * Math.max(weight, LEAST_WEIGHT);
      leads[row] += step * agreement;
      if (leads[row] < least) least = leads[row];
    }
    this.totalStep += step;
    this.minimumMargin = least / this.totalStep;
  }
}

/**
 * With r a tree's edge, AdaBoost's step is atanh r. arc-gv's is atanh r − atanh ϱ, with ϱ the minimum margin so far, or
 * 0 while that is negative. A signed ϱ is −1 after the first round, so those steps are cut off at 1.
 */
function stepOf({ model, signed }: FilledBoostingSpec, { right, wrong, minimumMargin }: Distribution): number {
  const step = Math.log(right / wrong) / 2;
  if (model === 'adaboost') return step;
  if (signed) return Math.min(1, step - Math.atanh(minimumMargin));
  return step - Math.atanh(Math.max(0, minimumMargin));
}

/** Boosts one two-class problem, appending its trees to `forest`. */
export function* boost(
  spec: FilledBoostingSpec,
  grower: TreeGrower,
  { labels, weights }: TwoClasses,
  forest: Forest<number[], number[]>,
  onRound: (round: number) => void,
): Work<Ending> {
  const distribution = new Distribution(labels, weights);
  const recent = spec.model === 'arc-gv' && spec.depth > 1 ? new RecentTrees() : undefined;
  /** The step of the tree at `root`, which is the last. One that earns none is taken off again, and gets 0. */
  const earned = (root: number, votes: Int8Array): number => {
    distribution.weigh(votes);
    // A perfect tree's step would be infinite. This one, too, outvotes all earlier trees together.
    const step = distribution.wrong === 0 ? 2 * distribution.totalStep + 1 : stepOf(spec, distribution);
    if (step > LEAST_STEP) return step;
    for (const list of [forest.children, forest.columns, forest.values]) list.length = root;
    return 0;
  };
  for (let round = 1; round <= spec.rounds; round++) {
    const root = forest.children.length;
    yield* grower.grow(distribution.signed, forest);
    let { votes } = grower;
    let step = earned(root, votes);
    if (step > 0) recent?.add(root, forest.children.length, votes);
    else if (recent && round > 1) {
      votes = recent.repeatBest(distribution.signed, forest);
      step = earned(root, votes);
    }
    if (step === 0) return 'exhausted';
    forest.roots.push(root);
    forest.steps.push(step);
    if (distribution.wrong === 0) return 'perfect';
    distribution.update(votes, step);
    onRound(round);
    yield;
  }
  return 'rounds';
}
