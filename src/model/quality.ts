import { dot, range, sum } from '../base/vectors.ts';
import type { Outcome } from './metrics.ts';
import { metricValue } from './metrics.ts';
import type { Predictions } from './predictions.ts';

/** The usual figures for a classifier, as scikit-learn defines them. Past two classes, a figure of one class is the mean over all. */
export interface Quality {
  accuracy: number;
  balancedAccuracy: number;
  f1: number;
  auc: number;
  averagePrecision: number;
  /** Null without probabilities, and so is `brier`. */
  logLoss: number | null;
  brier: number | null;
}

/** The mean, over the rows of a class, of the precision among the rows that score as much for it. Null if it has none. */
function averagePrecisionOf({ classCount, truth, scores, weights }: Outcome, positive: number): number | null {
  const own = Float64Array.from(truth, (_, row) =>
    classCount === 2 ? (2 * positive - 1) * scores[row] : scores[row * classCount + positive],
  );
  const order = range(truth.length).sort((a, b) => own[b] - own[a]);
  let [found, seen, tied, total] = [0, 0, 0, 0];
  for (const [at, row] of order.entries()) {
    const weight = weights?.[row] ?? 1;
    seen += weight;
    if (truth[row] === positive) tied += weight;
    if (own[order[at + 1]] === own[row] || tied === 0) continue;
    found += tied;
    total += (tied * found) / seen;
    tied = 0;
  }
  return found > 0 ? total / found : null;
}

function probabilityLosses(
  { classCount, truth, weights }: Outcome,
  probabilities: Float64Array,
): Pick<Quality, 'logLoss' | 'brier'> {
  let [logLoss, brier, total] = [0, 0, 0];
  for (const [row, actual] of truth.entries()) {
    const own = probabilities.subarray(row * classCount, (row + 1) * classCount);
    const [weight, right] = [weights?.[row] ?? 1, own[actual] ?? 0];
    logLoss -= weight * Math.log(Math.max(Number.EPSILON, right));
    brier += weight * (dot(own, own) - 2 * right + 1);
    total += weight;
  }
  return { logLoss: logLoss / total, brier: brier / total / (classCount === 2 ? 2 : 1) };
}

export function qualityOf(outcome: Outcome & Predictions): Quality {
  const { positive, classCount, probabilities } = outcome;
  const precisions = (positive === undefined ? [...range(classCount)] : [positive]).flatMap(
    (index) => averagePrecisionOf(outcome, index) ?? [],
  );
  return {
    accuracy: metricValue('accuracy', outcome),
    balancedAccuracy: metricValue('balanced-accuracy', outcome),
    f1: metricValue('f1', outcome),
    auc: metricValue('auc', outcome),
    averagePrecision: sum(Float64Array.from(precisions)) / (precisions.length || 1),
    ...(probabilities ? probabilityLosses(outcome, probabilities) : { logLoss: null, brier: null }),
  };
}

/** `[i][j]` counts the rows of class i that were predicted as class j. A row of weight 0 is no row. */
export function confusionOf({ classCount, truth, predicted, weights }: Omit<Outcome, 'scores'>): number[][] {
  const confusion = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  for (const [row, actual] of truth.entries())
    if (actual >= 0 && weights?.[row] !== 0) confusion[actual][predicted[row]]++;
  return confusion;
}
