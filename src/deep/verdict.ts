import { InputError } from '../data/errors.ts';
import { describeValue, listed } from '../data/messages.ts';
import { classPairs, pairCount } from '../model/pairs.ts';
import { fitSigmoid, type Sigmoids } from '../model/probability.ts';
import { Tally, type Voting } from '../model/tally.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { Verdict } from '../model/verdict.ts';

/** A duel between two classes is the difference of their outputs, so the greatest output wins all of its own. */
export function verdictOf(outputs: Float32Array, voting: Voting): Verdict {
  const { classCount } = voting;
  const tally = new Tally(voting, outputs.length / classCount);
  const duels = new Float64Array(pairCount(classCount));
  for (let row = 0, start = 0; start < outputs.length; row++, start += classCount) {
    for (let first = 0, pair = 0; first < classCount; first++) {
      if (!Number.isFinite(outputs[start + first])) {
        throw new InputError(`Row ${row + 1} holds numbers too large for this net to compute with. Check its units.`);
      }
      for (let second = first + 1; second < classCount; second++) {
        duels[pair++] = outputs[start + second] - outputs[start + first];
      }
    }
    tally.add(row, duels);
  }
  return tally.verdict;
}

const LEAST_ROWS = 3;

/** Fits each duel's sigmoid to the validation rows, or to all rows where a class has too few of those. */
export async function calibrate(
  { classes, classIndex, weights }: TrainingSet,
  { training, validation }: { training: Int32Array; validation: Int32Array },
  outputsFor: (rows: Int32Array) => Promise<Float32Array>,
): Promise<{ sigmoids: Sigmoids; warnings: string[] }> {
  const byClass = async (rows: Int32Array): Promise<{ outputs: Float32Array; weight: number }[][]> => {
    const all = await outputsFor(rows);
    const members = classes.map((): { outputs: Float32Array; weight: number }[] => []);
    for (const [at, row] of rows.entries()) {
      const outputs = all.subarray(at * classes.length, (at + 1) * classes.length);
      members[classIndex[row]].push({ outputs, weight: weights[row] });
    }
    return members;
  };
  const heldOut = await byClass(validation);
  const present = new Set(Array.from(training, (row) => classIndex[row]));
  const isRare = (index: number): boolean => present.has(index) && heldOut[index].length < LEAST_ROWS;
  const rare = classes.filter((_, index) => isRare(index));
  const trainedOn = rare.length > 0 ? await byClass(training) : [];

  const pairs = classPairs(classes.length);
  const sigmoids = new Float64Array(2 * pairs.length);
  for (const [pair, [first, second]] of pairs.entries()) {
    if (!present.has(first) || !present.has(second)) continue;
    const examples = [first, second].flatMap((index) =>
      heldOut[index].concat(isRare(first) || isRare(second) ? trainedOn[index] : []).map(({ outputs, weight }) => ({
        score: outputs[second] - outputs[first],
        positive: index === second,
        weight,
      })),
    );
    sigmoids.set(fitSigmoid(examples), 2 * pair);
  }
  const warning =
    `Too few validation rows of ${listed(rare.map(describeValue))}, so their probabilities were fitted on training ` +
    'scores and are likely too confident. Raise --validation-fraction.';
  return { sigmoids, warnings: rare.length > 0 ? [warning] : [] };
}
