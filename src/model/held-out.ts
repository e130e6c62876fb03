import { concatenated } from '../base/vectors.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { Targets } from './targets.ts';
import type { TrainingSet } from './training-set.ts';
import { selectTrainingRows } from './training-set.ts';

/** Rows to fit, and rows to answer with that fit. */
export interface Fold<Given extends Targets> extends Split {
  part: TrainingSet<Given>;
  heldOut: Views;
  /** Turns this fold's progress into that of all the folds. */
  overall(fraction: number): number;
}

/** The rows that some splits hold out, in the order of their answers. */
export const heldOutRows = (splits: readonly Split[]): Int32Array => concatenated(splits.map(({ test }) => test));

/** The one loop that fits on folds and gathers what each says of its held-out rows. It yields whatever `answer` does. */
export function* answerFolds<Given extends Targets, Step, Answer>(
  set: TrainingSet<Given>,
  splits: readonly Split[],
  answer: (fold: Fold<Given>) => Generator<Step, Answer, void>,
): Generator<Step, Answer[], void> {
  const answers: Answer[] = [];
  for (const [at, { train, test }] of splits.entries()) {
    const overall = (fraction: number): number => (at + fraction) / splits.length;
    const [part, heldOut] = [selectTrainingRows(set, train), set.views.select(test)];
    answers.push(yield* answer({ train, test, part, heldOut, overall }));
  }
  return answers;
}

/** `answerFolds`, for fits that are awaited. One ends before the next starts. */
export async function awaitFolds<Given extends Targets, Answer>(
  set: TrainingSet<Given>,
  splits: readonly Split[],
  answer: (fold: Fold<Given>) => Promise<Answer>,
): Promise<Answer[]> {
  const steps = answerFolds(set, splits, function* (fold) {
    const pending = answer(fold);
    yield pending;
    return pending;
  });
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return Promise.all(step.value);
    await step.value;
  }
}
