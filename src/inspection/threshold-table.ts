import { range } from '../base/vectors.ts';
import type { Outcome } from '../model/metrics.ts';
import { totalsByClass } from '../model/metrics.ts';
import { evidenceFor, meanCost, thresholdBetween, thresholded } from '../model/threshold.ts';

/** What answering the positive class from one threshold on would give. The counts are weighted. */
export interface ThresholdRow {
  threshold: number;
  precision: number;
  recall: number;
  /** The positive rows that are found and that are not, and the other rows that are taken for positive. */
  caught: number;
  missed: number;
  falseAlarms: number;
  /** The mean cost of a row; null without costs. */
  cost: number | null;
}

const RECALLS = [0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/** Thresholds that find set shares of the positive rows, and the `given` ones, from the highest to the lowest. */
export function thresholdTable(outcome: Outcome, positive: number, given: number[], costs?: number[]): ThresholdRow[] {
  const { classCount, truth, probabilities } = outcome;
  const evidence = evidenceFor(outcome, classCount, positive);
  const ofPositives = evidence
    .filter((_, row) => truth[row] === positive)
    .sort()
    .reverse();
  const reaching = (recall: number): number => {
    const least = ofPositives[Math.ceil(recall * ofPositives.length) - 1];
    const floor = probabilities ? 0 : least - 1;
    return thresholdBetween(
      range(truth.length).reduce((next, row) => (evidence[row] < least ? Math.max(next, evidence[row]) : next), floor),
      least,
    );
  };
  const rows: ThresholdRow[] = [];
  for (const threshold of [...new Set(given), ...(ofPositives.length > 0 ? RECALLS.map(reaching) : [])]) {
    const moved = thresholded(outcome, classCount, positive, threshold);
    const { actual, predicted, correct } = totalsByClass({ ...outcome, predicted: moved })[positive];
    const isNew = rows.length < new Set(given).size || rows.every((row) => row.caught + row.falseAlarms !== predicted);
    if (!isNew) continue;
    rows.push({
      threshold,
      precision: correct / (predicted || 1),
      recall: correct / (actual || 1),
      caught: correct,
      missed: actual - correct,
      falseAlarms: predicted - correct,
      cost: costs ? meanCost(outcome, moved, costs) : null,
    });
  }
  return rows.sort((a, b) => b.threshold - a.threshold);
}
