export const METRICS = ['accuracy', 'balanced-accuracy', 'f1', 'auc'] as const;

/**
 * What to judge predictions by. Each lies in 0..1, and more is better.
 *
 * - `accuracy`: the share of rows predicted rightly.
 * - `balanced-accuracy`: the mean of the classes' recalls.
 * - `f1`: the harmonic mean of precision and recall; of the positive class, or without one the mean over classes.
 * - `auc`: the area under the ROC curve; for more than two classes, the mean of each against the rest.
 */
export type Metric = (typeof METRICS)[number];

/** A model's answers on some rows, beside the right ones. */
export interface Outcome {
  classCount: number;
  /** Each row's class index. −1 is a label that the model never saw, and is always wrong. */
  truth: Int32Array;
  predicted: Int32Array;
  /** Row after row: one number for two classes, positive for the second; otherwise `classCount` numbers. */
  scores: Float64Array;
  /** A weight of 2 acts as a repeated row. */
  weights?: Float64Array;
  /** The index of the class that F1 is about. */
  positive?: number;
}

/**
 * Averages leave out the classes absent from `truth`, and take unseen labels as one more class, which scores 0.
 * With nothing to judge the value is 0, or 0.5 for `auc`, so that such a fold favours no candidate.
 */
export function metricValue(metric: Metric, outcome: Outcome): number {
  if (metric === 'auc') return areaUnderRoc(outcome);
  const tallies = tallyByClass(outcome);
  const present = tallies.filter(({ actual }) => actual > 0);
  switch (metric) {
    case 'accuracy':
      return ratio(
        sum(present, ({ correct }) => correct),
        sum(present, ({ actual }) => actual),
      );
    case 'balanced-accuracy':
      return ratio(sum(present, recall), present.length);
    case 'f1':
      return outcome.positive === undefined ? ratio(sum(present, f1), present.length) : f1(tallies[outcome.positive]);
  }
}

export const recallOf = (classIndex: number, outcome: Outcome): number => recall(tallyByClass(outcome)[classIndex]);

/** The weight of the rows that are in a class, that were predicted to be, and both. */
interface Tally {
  actual: number;
  predicted: number;
  correct: number;
}

/** One tally a class, then one for the unseen labels. */
export function tallyByClass({ classCount, truth, predicted, weights }: Omit<Outcome, 'scores'>): Tally[] {
  const tallies = Array.from({ length: classCount + 1 }, () => ({ actual: 0, predicted: 0, correct: 0 }));
  for (let row = 0; row < truth.length; row++) {
    const weight = weights ? weights[row] : 1;
    tallies[truth[row] < 0 ? classCount : truth[row]].actual += weight;
    tallies[predicted[row]].predicted += weight;
    if (truth[row] === predicted[row]) tallies[truth[row]].correct += weight;
  }
  return tallies;
}

function recall({ actual, correct }: Tally): number {
  return ratio(correct, actual);
}

function f1({ actual, predicted, correct }: Tally): number {
  return ratio(2 * correct, actual + predicted);
}

function areaUnderRoc(outcome: Outcome): number {
  const { classCount, truth, scores } = outcome;
  const unranked = scores.findIndex(Number.isNaN);
  if (unranked >= 0) throw new RangeError(`scores[${unranked}]: expected a number but found NaN.`);
  if (classCount === 2) return areaAgainstRest(outcome, 1, scores) ?? 0.5;

  const column = new Float64Array(truth.length);
  const areas: number[] = [];
  for (let positive = 0; positive < classCount; positive++) {
    for (let row = 0; row < truth.length; row++) column[row] = scores[row * classCount + positive];
    const area = areaAgainstRest(outcome, positive, column);
    if (area !== null) areas.push(area);
  }
  return areas.length > 0 ? sum(areas, (area) => area) / areas.length : 0.5;
}

/**
 * The chance that a row of the class outscores a row of another, a tie counting half; null if either side is empty.
 * A row with an unseen label is never outscored.
 */
function areaAgainstRest({ truth, weights }: Outcome, positive: number, scores: Float64Array): number | null {
  const order = new Uint32Array(truth.length).map((_, row) => row).sort((a, b) => scores[a] - scores[b]);
  let positives = 0;
  let negatives = 0;
  let unseen = 0;
  let wins = 0;
  for (let next = 0; next < order.length; ) {
    const score = scores[order[next]];
    let tiedPositives = 0;
    let tiedNegatives = 0;
    do {
      const row = order[next++];
      const weight = weights ? weights[row] : 1;
      if (truth[row] === positive) tiedPositives += weight;
      else if (truth[row] >= 0) tiedNegatives += weight;
      else unseen += weight;
    } while (next < order.length && scores[order[next]] === score);
    wins += tiedPositives * (negatives + tiedNegatives / 2);
    positives += tiedPositives;
    negatives += tiedNegatives;
  }
  const pairs = positives * (negatives + unseen);
  return pairs > 0 ? wins / pairs : null;
}

function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

function ratio(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}
