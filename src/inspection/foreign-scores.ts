import { InputError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { ScoredLabels } from '../data/formats/scores.ts';
import type { Label } from '../data/types.ts';
import { marginsFromScores } from '../margin/index.ts';
import type { AssessmentInput } from '../model/assessment.ts';
import { metricValue } from '../model/metrics.ts';
import { conventionalPositive, namedPositive } from '../model/positive-class.ts';

/** The class whose scores are clearly higher. Where neither's are, the labels' convention, or the second if it leads. */
function higherClass({ source, classes }: ScoredLabels, truth: Int32Array, scores: number[]): number {
  const area = metricValue('auc', { classCount: 2, truth, predicted: truth, scores: Float64Array.from(scores) });
  const second = truth.reduce((count, index) => count + index, 0);
  // The deviation of Mann and Whitney's statistic where the scores say nothing.
  const deviation = Math.sqrt((truth.length + 1) / (12 * second * (truth.length - second)));
  if (Math.abs(area - 0.5) >= Math.min(0.5, 2 * deviation)) return Number(area > 0.5);
  const positive = conventionalPositive(classes) ?? (area >= 0.5 ? 1 : undefined);
  if (positive !== undefined) return positive;
  throw new InputError(
    `${source}: neither ${classes.map(describeValue).join(' nor ')} has clearly higher scores. ` +
      'Say which class a high score means, with `positive`.',
  );
}

/** One score a row, turned so that it is positive for the second class. */
function oriented(
  file: ScoredLabels,
  truth: Int32Array,
  given: number[],
  named?: Label,
): { scores: number[]; notices: string[] } {
  const positive = named === undefined ? higherClass(file, truth, given) : namedPositive(named, file.classes);
  const areProbabilities = given.every((score) => score >= 0 && score <= 1);
  const name = describeValue(file.classes[positive]);
  const reading = areProbabilities ? `as the probabilities of ${name}, cut at a half` : `to be positive for ${name}`;
  return {
    // A probability less the other class's, as with one column a class.
    scores: given.map((score) => (2 * positive - 1) * (areProbabilities ? 2 * score - 1 : score)),
    notices: [
      `Took the scores of ${file.source} ${reading}${named === undefined ? '; name another class with `positive`' : ''}.`,
    ],
  };
}

/** Another classifier's scores, in the terms of `assess`. It is taken to predict the class that scores highest. */
export function readForeignScores(
  file: ScoredLabels,
  positive?: Label,
): Omit<AssessmentInput, 'name'> & { notices: string[] } {
  const { source, labels, classes, weights } = file;
  const indexOf = new Map(classes.map((label, index) => [label, index]));
  const truth = Int32Array.from(labels, (label) => indexOf.get(label) as number);
  const isByClass = Array.isArray(file.scores[0]);
  if (isByClass && positive !== undefined) {
    throw new InputError(`${source} has a score for each class, so \`positive\` has no effect. Leave it out.`);
  }
  const { scores, notices } = isByClass
    ? { scores: file.scores, notices: [] }
    : oriented(file, truth, file.scores as number[], positive);
  const highest = (score: number | number[]): number =>
    Array.isArray(score) ? score.indexOf(Math.max(...score)) : Number(score > 0);
  return {
    classes,
    truth,
    predicted: Int32Array.from(scores as (number | number[])[], highest),
    margins: marginsFromScores(labels, scores, classes),
    weights,
    notices: [...file.notices, ...notices],
  };
}
