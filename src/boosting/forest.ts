import type { Work } from '../compute/job.ts';
import type { Matrix } from '../data/types.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { Decoder } from '../model/decoders/decoder.ts';
import type { Predictions } from '../model/predictions.ts';
import { valueAt } from './columns.ts';

/** A row goes from a node to its child, or to the node after that if its value in the column is above the threshold. */
export interface Nodes<Integers = Int32Array, Reals = Float64Array> {
  /** Always later than the node itself; 0 for a leaf. */
  children: Integers;
  columns: Integers;
  /** A threshold, or a leaf's vote of ±1. */
  values: Reals;
}

/** The trees of all outputs. Output p has those from `treeStarts[p]` up to `treeStarts[p + 1]`, one a round. */
export interface Forest<Integers = Int32Array, Reals = Float64Array> extends Nodes<Integers, Reals> {
  treeStarts: Integers;
  roots: Integers;
  steps: Reals;
}

/** What boosting finds. */
export interface Ensemble {
  forest: Forest;
  decoding: Decoding;
  stumpCount: number;
}

/** Appends a copy of the tree that is the nodes from `root` up to `end`, and gives the copy's root. */
export function copyTree(
  from: Nodes<number[], number[]>,
  root: number,
  end: number,
  to: Nodes<number[], number[]>,
): number {
  const shift = to.children.length - root;
  for (let node = root; node < end; node++) {
    to.children.push(from.children[node] > 0 ? from.children[node] + shift : 0);
    to.columns.push(from.columns[node]);
    to.values.push(from.values[node]);
  }
  return root + shift;
}

const TREES_PER_PAUSE = 2 ** 16;

function voteOf({ children, columns, values }: Nodes, root: number, matrix: Matrix, row: number): number {
  let node = root;
  while (children[node] > 0) node = children[node] + Number(valueAt(matrix, row, columns[node]) > values[node]);
  return values[node];
}

/** Visits each row's outputs after each of some ascending numbers of rounds; `stage` is the number's position. */
export function* scoreOutputs(
  forest: Forest,
  matrix: Matrix,
  visit: (row: number, outputs: Float64Array, stage: number) => void,
  rounds: readonly number[] = [forest.steps.length],
): Work {
  const { treeStarts, roots, steps } = forest;
  const count = treeStarts.length - 1;
  const [votes, totals, outputs] = [0, 1, 2].map(() => new Float64Array(count));
  const scoreRow = (row: number): void => {
    for (let stage = 0, done = 0; stage < rounds.length; done = rounds[stage++]) {
      for (let output = 0; output < count; output++) {
        let vote = stage === 0 ? 0 : votes[output];
        let total = stage === 0 ? 0 : totals[output];
        const end = Math.min(treeStarts[output] + rounds[stage], treeStarts[output + 1]);
        for (let tree = treeStarts[output] + done; tree < end; tree++) {
          vote += steps[tree] * voteOf(forest, roots[tree], matrix, row);
          total += steps[tree];
        }
        votes[output] = vote;
        totals[output] = total;
        outputs[output] = total > 0 ? vote / total : 0;
      }
      visit(row, outputs, stage);
    }
  };
  const rowsPerPause = Math.ceil(TREES_PER_PAUSE / (steps.length + count * rounds.length));
  for (let row = 0; row < matrix.shape[0]; row++) {
    scoreRow(row);
    if (row % rowsPerPause === 0) yield;
  }
}

/** Predictions for each of some numbers of rounds, in any order, from one walk through the trees. */
export function* predictByRound(
  forest: Forest,
  decoding: Decoding,
  matrix: Matrix,
  rounds: readonly number[],
): Work<Predictions[]> {
  const stages = [...new Set(rounds)].sort((a, b) => a - b);
  const decoders = stages.map(() => new Decoder(decoding, matrix.shape[0]));
  yield* scoreOutputs(forest, matrix, (row, outputs, stage) => decoders[stage].add(row, outputs), stages);
  const byRounds = new Map(stages.map((count, stage) => [count, decoders[stage].predictions]));
  return rounds.map((count) => byRounds.get(count) as Predictions);
}
