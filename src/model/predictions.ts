import type { Views } from '../data/preparation/views.ts';

/** What a model says of some rows, by class index. */
export interface Predictions {
  predicted: Int32Array;
  /** Row after row: one number a class if there are more than two, else one a row. A regression's are its values. */
  scores: Float64Array;
  /** Row after row, one a class; absent unless the model is calibrated. */
  probabilities?: Float64Array;
  /** The rows themselves, where a model was asked for them. A regression's intervals depend on them. */
  views?: Views;
  /** Where groups have offsets: for each row, 0 or more if its group has one. */
  groupPlaces?: Int32Array;
}

export function emptyPredictions(rows: number, classCount: number, calibrated: boolean): Predictions {
  return {
    predicted: new Int32Array(rows),
    scores: new Float64Array(classCount > 2 ? rows * classCount : rows),
    probabilities: calibrated ? new Float64Array(rows * classCount) : undefined,
  };
}

/**
 * Each row's margin, from scores that already measure a class against its strongest rival.
 * A label that the model never saw (−1) is as wrong as the model was sure.
 */
export function marginsOf({ scores, predicted }: Predictions, truth: Int32Array, classCount: number): Float64Array {
  const scoreOf = (row: number, index: number): number =>
    classCount === 2 ? (2 * index - 1) * scores[row] : scores[row * classCount + index];
  const margins = new Float64Array(truth.length);
  for (let row = 0; row < truth.length; row++) {
    // Adding 0 turns −0 into 0.
    margins[row] = (truth[row] < 0 ? -Math.abs(scoreOf(row, predicted[row])) : scoreOf(row, truth[row])) + 0;
  }
  return margins;
}

/** Splits row-major values into one array a row. */
export function nested(values: Float64Array, width: number): number[][] {
  return Array.from({ length: values.length / width }, (_, row) =>
    Array.from(values.subarray(row * width, (row + 1) * width)),
  );
}

/** Scores as the public API gives them. */
export function publicScores({ scores }: Predictions, classCount: number): number[] | number[][] {
  return classCount <= 2 ? Array.from(scores) : nested(scores, classCount);
}
