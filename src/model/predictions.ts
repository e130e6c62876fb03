import { concatenated, concatenatedNumbers, largest } from '../base/vectors.ts';
import type { Views } from '../data/preparation/views.ts';

/** What a model says of some rows, by class index. */
export interface Predictions {
  predicted: Int32Array;
  /** Row after row: one number a class if there are more than two, else one a row. A regression's are its values, and tags have one each. */
  scores: Float64Array;
  /** Row after row, one a class; absent unless the model is calibrated. */
  probabilities?: Float64Array;
  /** Where each class is told from the rest: how far each row's greatest output lies above the mean of its outputs. */
  best?: Float64Array;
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

/**
 * How well each row fits the class that it fits best. It is low for a row that is like none of them. A text's known
 * n-grams have length 1 however few they are, so its margin counts for as much of it as is known.
 */
export function bestMargins(
  { best, scores, predicted, views }: Predictions,
  classCount: number,
  areTraining = false,
): Float64Array {
  const familiarity = views?.familiarity?.(areTraining);
  return Float64Array.from(predicted, (_, row) => {
    const own =
      classCount === 2
        ? Math.abs(scores[row])
        : (best?.[row] ?? largest(scores.subarray(row * classCount, (row + 1) * classCount)));
    return own * (familiarity?.[row] ?? 1);
  });
}

/** The predictions of several batches of rows, as one. */
export function joinedPredictions(parts: readonly Predictions[]): Predictions {
  const joined = (key: 'scores' | 'probabilities' | 'best'): Float64Array | undefined =>
    parts[0][key] && concatenatedNumbers(parts.map((part) => part[key] as Float64Array));
  return {
    predicted: concatenated(parts.map(({ predicted }) => predicted)),
    scores: joined('scores') as Float64Array,
    probabilities: joined('probabilities'),
    best: joined('best'),
  };
}

/** Splits row-major values into one array a row. */
export function nested(values: Float64Array, width: number): number[][] {
  return Array.from({ length: values.length / width }, (_, row) =>
    Array.from(values.subarray(row * width, (row + 1) * width)),
  );
}

/** Each row's tags: those whose scores are positive. */
export const tagsIn = <Tag>(scores: Float64Array, tags: readonly Tag[]): Tag[][] =>
  nested(scores, tags.length).map((own) => tags.filter((_, index) => own[index] > 0));

/** Scores as the public API gives them. */
export function publicScores({ scores }: Predictions, classCount: number, task?: string): number[] | number[][] {
  return classCount <= 2 && task !== 'tags' ? Array.from(scores) : nested(scores, classCount);
}
