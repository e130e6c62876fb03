import { mix } from '../base/random.ts';
import { pick, range, sum, zeroed } from '../base/vectors.ts';
import type { Outcome } from '../model/metrics.ts';
import { evidenceFor } from '../model/threshold.ts';

/** For the positive class. Without one, every pair of a row and a class counts as one yes-or-no question. */
export interface Curves {
  /** From the highest threshold to the lowest, thinned to a few hundred points. */
  points: { threshold: number; recall: number; falseAlarms: number; precision: number }[];
  /** The share of the questions whose answer is yes, which is the precision of guessing. */
  share: number;
  /** In tenths of the probability: its mean, and how often the answer was yes. Null without probabilities. */
  calibration: { predicted: number; observed: number; rows: number }[] | null;
}

const STEPS = 150;
const BINS = 10;
/** Rows are thinned to keep the questions under this many. */
const MOST_QUESTIONS = 2e6;

export function curvesOf(outcome: Outcome): Curves {
  const { classCount, truth, weights, positive, probabilities } = outcome;
  const classes = positive === undefined ? range(classCount) : Int32Array.of(positive);
  const stride = Math.ceil((truth.length * classes.length) / MOST_QUESTIONS);
  const rows = range(truth.length).filter((row) => (mix(row) >>> 0) % stride === 0 && weights?.[row] !== 0);
  const [evidence, yes, no] = zeroed(3, rows.length * classes.length);
  for (const [place, index] of classes.entries()) {
    evidence.set(pick(evidenceFor(outcome, classCount, index), rows), place * rows.length);
    for (const [at, row] of rows.entries())
      (truth[row] === index ? yes : no)[place * rows.length + at] = weights?.[row] ?? 1;
  }
  const [allYes, allNo] = [sum(yes), sum(no)];
  const order = range(evidence.length).sort((i, j) => evidence[j] - evidence[i]);
  const points: Curves['points'] = [];
  const bins = Array.from({ length: BINS }, () => ({ predicted: 0, observed: 0, weight: 0, rows: 0 }));
  let [found, mistaken, drawn] = [0, 0, Number.NEGATIVE_INFINITY];
  for (const [at, i] of order.entries()) {
    found += yes[i];
    mistaken += no[i];
    if (probabilities) {
      const bin = bins[Math.min(BINS - 1, Math.floor(BINS * evidence[i]))];
      bin.predicted += (yes[i] + no[i]) * evidence[i];
      bin.observed += yes[i];
      bin.weight += yes[i] + no[i];
      bin.rows++;
    }
    const [recall, falseAlarms, precision] = [
      found / (allYes || 1),
      mistaken / (allNo || 1),
      found / (found + mistaken),
    ];
    const travelled = recall + falseAlarms - precision / 2;
    const isLast = at + 1 === order.length;
    if (evidence[order[at + 1]] === evidence[i] || (!isLast && Math.abs(travelled - drawn) < 1 / STEPS)) continue;
    points.push({ threshold: evidence[i], recall, falseAlarms, precision });
    drawn = travelled;
  }
  const calibration = bins
    .filter(({ weight }) => weight > 0)
    .map(({ predicted, observed, weight, rows: count }) => ({
      predicted: predicted / weight,
      observed: observed / weight,
      rows: count,
    }));
  return { points, share: allYes / (allYes + allNo), calibration: probabilities ? calibration : null };
}
