import { type ClassWeight, isWeighted } from './class-weights.ts';
import { couple, type Sigmoids } from './probability.ts';
import type { Verdict } from './verdict.ts';

/** How the duels' scores become a verdict. */
export interface Voting {
  classCount: number;
  /** The classes that had no training row of positive weight. They are never predicted, and their score is −1. */
  absent: number[];
  sigmoids?: Sigmoids;
  /** Whether the vote gives the labels in spite of `sigmoids`. Otherwise the most probable class does. */
  labelsByVote?: boolean;
}

/** Probabilities leave the class weights out, so only the vote can give the labels that those weights ask for. */
export function calibrated(voting: Voting, sigmoids: Sigmoids, classWeight: ClassWeight): Voting {
  return { ...voting, sigmoids, labelsByVote: isWeighted(classWeight) };
}

/** Collects a verdict row by row. The class with the most wins is predicted; a tie goes to the first. */
export class Tally {
  readonly verdict: Verdict;
  readonly #voting: Voting;
  readonly #present: Uint8Array;
  readonly #wins: Int32Array;

  constructor(voting: Voting, rows: number) {
    const { classCount, absent, sigmoids } = voting;
    this.#voting = voting;
    this.#present = new Uint8Array(classCount).fill(1);
    for (const index of absent) this.#present[index] = 0;
    this.#wins = new Int32Array(classCount);
    this.verdict = {
      predicted: new Int32Array(rows),
      scores: new Float64Array(classCount === 2 ? rows : rows * classCount),
      probabilities: sigmoids && new Float64Array(rows * classCount),
    };
  }

  /** The row's duels start at `duels[offset]`. */
  add(row: number, duels: Float64Array, offset = 0): void {
    const { classCount, sigmoids, labelsByVote } = this.#voting;
    const { predicted, scores, probabilities } = this.verdict;
    if (classCount === 2) {
      scores[row] = duels[offset];
      predicted[row] = Number(duels[offset] > 0);
    } else {
      predicted[row] = this.#vote(duels, offset, scores, row * classCount);
    }
    if (!sigmoids || !probabilities) return;
    const line = probabilities.subarray(row * classCount, (row + 1) * classCount);
    couple(sigmoids, duels.subarray(offset), this.#present, line);
    if (!labelsByVote) predicted[row] = firstGreatest(line);
  }

  /** Writes each class's worst duel to `scores`. */
  #vote(duels: Float64Array, offset: number, scores: Float64Array, start: number): number {
    const present = this.#present;
    const wins = this.#wins.fill(0);
    for (let index = 0; index < wins.length; index++)
      scores[start + index] = present[index] ? Number.POSITIVE_INFINITY : -1;
    for (let first = 0, pair = offset; first < wins.length; first++) {
      for (let second = first + 1; second < wins.length; second++, pair++) {
        if (!present[first] || !present[second]) continue;
        const score = duels[pair];
        wins[score > 0 ? second : first]++;
        if (score < scores[start + second]) scores[start + second] = score;
        if (-score < scores[start + first]) scores[start + first] = 0 - score;
      }
    }
    return firstGreatest(wins);
  }
}

function firstGreatest(values: Int32Array | Float64Array): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}
