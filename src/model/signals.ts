import { mix } from '../base/random.ts';
import { pick, range } from '../base/vectors.ts';
import { toDense, toSparse } from '../data/matrix.ts';
import type { Origins } from '../data/preparation/origins.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Matrix } from '../data/types.ts';
import type { Predictions } from './predictions.ts';
import type { Profile, Signals } from './profile.ts';
import { profileOf } from './profile.ts';

/** Past this many features, not counting words, only their sum is watched. */
const MOST_WATCHED = 2048;
const BACKGROUND_ROWS = 1000;

/** What is watched of prepared rows: some features one by one, and then sums of the sizes of all the others. */
export interface Watched {
  features: Int32Array;
  /** Each signal's input column; −1 for the sum over very wide rows. */
  inputs: number[];
  signalsOf(matrix: Matrix): Signals;
}

export function watchedOf({ inputOf, words }: Origins): Watched {
  const signalOf = new Int32Array(inputOf.length).fill(-1);
  const wordCount = words.reduce((count, { encoding }) => count + encoding.hashes.length, 0);
  const isWide = inputOf.length - wordCount > MOST_WATCHED;
  const single = isWide ? 0 : inputOf.length - wordCount;
  for (const [at, { encoding, offset }] of words.entries())
    signalOf.fill(single + at, offset, offset + encoding.hashes.length);
  const features = new Int32Array(single);
  for (let feature = 0, count = 0; feature < signalOf.length; feature++) {
    if (signalOf[feature] >= 0) continue;
    signalOf[feature] = isWide ? words.length : count;
    if (!isWide) features[count++] = feature;
  }
  const inputs = [...pick(inputOf, features), ...words.map(({ encoding }) => encoding.column), ...(isWide ? [-1] : [])];
  const signalsOf = (matrix: Matrix): Signals => {
    if (single === inputs.length) return toDense(matrix);
    const { data: values, indices, indptr, shape } = toSparse(matrix);
    const data = new Float64Array(shape[0] * inputs.length);
    for (let row = 0; row < shape[0]; row++) {
      for (let at = indptr[row]; at < indptr[row + 1]; at++) {
        const signal = signalOf[indices[at]];
        data[row * inputs.length + signal] += signal < single ? values[at] : Math.abs(values[at]);
      }
    }
    return { data, shape: [shape[0], inputs.length] };
  };
  return { features, inputs, signalsOf };
}

/** Past two classes: the winning score, and which class won. Otherwise the score. */
export function scoreSignals({ scores, predicted }: Predictions, classCount: number): Signals {
  const rows = predicted.length;
  if (classCount <= 2) return { data: scores, shape: [rows, 1] };
  const data = new Float64Array(rows * (classCount + 1));
  for (const [row, index] of predicted.entries()) {
    data[row * (classCount + 1)] = scores[row * classCount + index];
    data[row * (classCount + 1) + 1 + index] = 1;
  }
  return { data, shape: [rows, classCount + 1] };
}

/** Enough rows for a profile, and few enough to cost a fit nothing. */
export const rowsToWatch = (rows: number, signals: number, most = 4000): Int32Array =>
  evenSample(rows, Math.max(250, Math.min(most, Math.floor(1e5 / signals))));

export function evenSample(rows: number, enough: number): Int32Array {
  // A mean of all rows but one, beside the mean of all, would give that one away.
  const count = rows < 1.25 * enough ? rows : enough;
  // One from each of so many equal runs.
  return range(count).map((at) => Math.floor((at * rows) / count) + ((mix(at) >>> 0) % Math.floor(rows / count)));
}

/** Beside a census, a profile serves only as the background of explanations, which needs few rows. */
export function columnProfile(watched: Watched, views: Views, weights?: Float64Array, hasCensus = false): Profile {
  const rows = rowsToWatch(views.count, watched.inputs.length, hasCensus ? BACKGROUND_ROWS : undefined);
  return profileOf(watched.signalsOf(views.select(rows).matrix), weights && pick(weights, rows));
}
