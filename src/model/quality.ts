import type { Metric, Outcome } from './metrics.ts';
import { metricValue, totalsByClass } from './metrics.ts';

/** The usual figures for a classifier, as scikit-learn defines them. Past two classes, a figure of one class is the mean over all. */
export interface Quality {
  accuracy: number;
  balancedAccuracy: number;
  f1: number;
  precision: number;
  recall: number;
  /** Null where the rows have only one class, and so is `averagePrecision`. */
  auc: number | null;
  averagePrecision: number | null;
  /** Null without probabilities, and so is `brier`. */
  logLoss: number | null;
  brier: number | null;
}

export function qualityOf(outcome: Outcome): Quality {
  const ofProbabilities = (metric: Metric): number | null =>
    outcome.probabilities ? metricValue(metric, outcome) : null;
  const present = totalsByClass(outcome).filter(({ actual }) => actual > 0);
  const counted = outcome.positive === undefined ? present : [totalsByClass(outcome)[outcome.positive]];
  const shareOf = (whole: 'actual' | 'predicted'): number =>
    counted.reduce((total, own) => total + own.correct / (own[whole] || 1), 0) / (counted.length || 1);
  const ofRanking = (metric: Metric): number | null => (present.length > 1 ? metricValue(metric, outcome) : null);
  return {
    accuracy: metricValue('accuracy', outcome),
    balancedAccuracy: metricValue('balanced-accuracy', outcome),
    f1: metricValue('f1', outcome),
    precision: shareOf('predicted'),
    recall: shareOf('actual'),
    auc: ofRanking('auc'),
    averagePrecision: ofRanking('average-precision'),
    logLoss: ofProbabilities('log-loss'),
    brier: ofProbabilities('brier'),
  };
}

/** `[i][j]` counts the rows of class i that were predicted as class j. A row of weight 0 is no row. */
export function confusionOf({ classCount, truth, predicted, weights }: Omit<Outcome, 'scores'>): number[][] {
  const confusion = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  for (const [row, actual] of truth.entries())
    if (actual >= 0 && weights?.[row] !== 0) confusion[actual][predicted[row]]++;
  return confusion;
}

/** The greatest counts off a confusion matrix's diagonal. */
export function commonestMistakes(
  confusion: readonly number[][],
  most: number,
): Record<'actual' | 'predicted' | 'count', number>[] {
  return confusion
    .flatMap((counts, actual) =>
      counts.flatMap((count, predicted) => (count > 0 && predicted !== actual ? [{ actual, predicted, count }] : [])),
    )
    .sort((a, b) => b.count - a.count)
    .slice(0, most);
}
