import { concatenatedNumbers, sum } from '../base/vectors.ts';
import { addExample, type Examples, emptyExamples, fitSigmoid } from '../model/probability.ts';
import { f1Of } from '../model/tag-quality.ts';

/** What one tag's model gave its held-out rows. A target is 1 where the row has the tag. */
export type HeldOutScores = Omit<Examples, 'count'>;

const CANDIDATES = 60;
/** A tag's threshold lies halfway between the common one and its own best once so many held-out rows have it. */
const HALFWAY_ROWS = 100;

interface Tally {
  found: number;
  actual: number;
  given: number;
}

function tallyAt({ scores, targets, weights }: HeldOutScores, threshold: number): Tally {
  const tally = { found: 0, actual: 0, given: 0 };
  for (let row = 0; row < scores.length; row++) {
    tally.actual += weights[row] * targets[row];
    if (scores[row] <= threshold) continue;
    tally.found += weights[row] * targets[row];
    tally.given += weights[row];
  }
  return tally;
}

const f1 = ({ found, actual, given }: Tally): number => f1Of(found, actual, given);
const microF1 = (tallies: Tally[]): number =>
  f1(tallies.reduce((a, b) => ({ found: a.found + b.found, actual: a.actual + b.actual, given: a.given + b.given })));

/** The middle of the candidates that share the greatest merit, once each is averaged with its neighbours. */
function bestOf(merits: number[]): number {
  const smooth = merits.map((merit, at) => 2 * merit + (merits[at - 1] ?? merit) + (merits[at + 1] ?? merit));
  const most = Math.max(...smooth);
  return Math.round((smooth.indexOf(most) + smooth.lastIndexOf(most)) / 2);
}

/**
 * Most tags have too few rows to choose by themselves. So one threshold is chosen for all, by the sum of micro and macro F1,
 * and each tag moves from there towards its own best. `estimate` is the micro F1 at the common one.
 */
export function thresholdsOf(tags: readonly HeldOutScores[]): { thresholds: Float64Array; estimate: number } {
  const ofPositives = concatenatedNumbers(
    tags.map(({ scores, targets }) => scores.filter((_, row) => targets[row])),
  ).sort();
  const [low, high] = [0.02, 0.6].map((share) => ofPositives[Math.floor(share * ofPositives.length)] ?? 0);
  // Where the tags are told apart well, every row that has one lies above the usual threshold of 0.
  const [from, to] = [Math.min(low, -high), Math.max(high, 0)];
  const candidates = Array.from({ length: CANDIDATES + 1 }, (_, at) =>
    Number((from + ((to - from) * at) / CANDIDATES).toPrecision(3)),
  );
  const tallies = candidates.map((threshold) => tags.map((tag) => tallyAt(tag, threshold)));
  const common = bestOf(
    tallies.map((own) => microF1(own) + own.reduce((total, tally) => total + f1(tally), 0) / tags.length),
  );
  const thresholds = Float64Array.from(tags, ({ targets }, tag) => {
    const trust = sum(targets) / (sum(targets) + HALFWAY_ROWS);
    return (1 - trust) * candidates[common] + trust * candidates[bestOf(tallies.map((own) => f1(own[tag])))];
  });
  return { thresholds, estimate: microF1(tallies[common]) };
}

/** One sigmoid for all the tags' outputs, moved by each one's threshold. */
export function sigmoidsOf(tags: readonly HeldOutScores[], thresholds: Float64Array): Float64Array {
  const examples = emptyExamples(tags.reduce((total, { scores }) => total + scores.length, 0));
  for (const { scores, targets, weights } of tags)
    for (const [row, score] of scores.entries()) addExample(examples, score, targets[row] > 0, weights[row]);
  const [slope, offset] = examples.count > 0 ? fitSigmoid(examples) : [1, 0];
  return Float64Array.from([...thresholds].flatMap((threshold) => [slope, offset + slope * threshold]));
}
