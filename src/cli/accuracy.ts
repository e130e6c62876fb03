import { type Accuracy, neverPredictedWarnings } from '../experiments/baseline.ts';
import type { Session } from './session.ts';

/** Warns of a class that is never predicted, and gives what is printed. `rows` completes "on …". */
export function reported(
  session: Session,
  { neverPredicted, ...figures }: Accuracy,
  rows: string,
): Omit<Accuracy, 'neverPredicted'> {
  session.warn(neverPredictedWarnings(neverPredicted, rows));
  return figures;
}
