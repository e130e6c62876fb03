import { InputError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { MarginsByRoundOptions } from './boosted-model.ts';

/** A gigabyte of numbers. */
const MAX_STAGED_SCORES = 2 ** 27;

/** The rounds that `marginsByRound` is asked for, checked, where each needs `scores` numbers for each row. */
export function roundsToLookAt(
  options: MarginsByRoundOptions,
  most: number,
  rows: number,
  scores: number,
): readonly number[] {
  const { rounds = Array.from({ length: most }, (_, round) => round + 1) } = options;
  const expected = `\`rounds\`: expected a list of whole numbers from 1 to ${most} but found`;
  if (!Array.isArray(rounds)) throw new InputError(`${expected} ${describeValue(rounds)}.`);
  for (const round of rounds) {
    if (!Number.isInteger(round) || round < 1 || round > most)
      throw new InputError(`${expected} ${describeValue(round)} in it.`);
  }
  if (rounds.length * rows * scores <= MAX_STAGED_SCORES) return rounds;
  throw new InputError(
    `The margins of ${rows} rows at ${rounds.length} rounds would not fit in memory. List fewer in the rounds option.`,
  );
}
