import type { ScoredLabels } from '../data/formats/scores.ts';
import { marginsFromScores } from '../margin/index.ts';
import type { AssessmentInput } from './assessment.ts';

/** Another classifier's scores, in the terms of `assess`. It is taken to predict the class that scores highest. */
export function judgeScores({ labels, classes, scores }: ScoredLabels): Omit<AssessmentInput, 'name'> {
  const indexOf = new Map(classes.map((label, index) => [label, index]));
  const highest = (score: number | number[]): number =>
    Array.isArray(score) ? score.indexOf(Math.max(...score)) : Number(score > 0);
  return {
    classes,
    truth: Int32Array.from(labels, (label) => indexOf.get(label) as number),
    predicted: Int32Array.from(scores as (number | number[])[], highest),
    margins: marginsFromScores(labels, scores, classes),
  };
}
