import type { Label } from '../../data/types.ts';
import type { ClassWeight } from '../class-weights.ts';
import { isWeighted } from '../class-weights.ts';
import type { Predictions } from '../predictions.ts';
import { emptyPredictions } from '../predictions.ts';
import type { Sigmoids } from '../probability.ts';
import type { TaskName } from '../targets.ts';
import { VALUE_SIDES } from '../targets.ts';
import { ONE_VS_ONE } from './one-vs-one.ts';
import { ONE_VS_REST } from './one-vs-rest.ts';
import type { Contrast, Multiclass, Scheme } from './scheme.ts';
import { contrastLabels, firstGreatest } from './scheme.ts';

/** How a model's outputs become its answers. Without classes, its one output is the answer. */
export interface Decoding {
  task: TaskName;
  multiclass: Multiclass;
  classCount: number;
  /** The classes that had no training row of positive weight. They are never predicted, and their score is −1. */
  absent: number[];
  sigmoids?: Sigmoids;
  /** Whether the scores give the labels in spite of `sigmoids`. Otherwise the most probable class does. */
  labelsByVote?: boolean;
}

export function decodingOf(
  { task = 'classification', multiclass = 'one-vs-one' }: { task?: TaskName; multiclass?: Multiclass },
  classCount: number,
  absent: number[] = [],
): Decoding {
  // Two classes make one problem either way.
  return { task, multiclass: classCount > 2 ? multiclass : 'one-vs-one', classCount, absent };
}

const SCHEMES: Record<Multiclass, Scheme> = { 'one-vs-one': ONE_VS_ONE, 'one-vs-rest': ONE_VS_REST };

export const contrastsOf = ({ multiclass, classCount }: Decoding): Contrast[] =>
  SCHEMES[multiclass].contrasts(classCount);

export const outputCountOf = ({ multiclass, classCount }: Decoding): number =>
  classCount > 2 ? SCHEMES[multiclass].outputCount(classCount) : 1;

/** Whether there are rows on both sides. */
export const isTrained = (contrast: Contrast, { absent }: Decoding): boolean =>
  contrast.every((index) => !absent.includes(index));

/** Probabilities leave the class weights out, so only the vote can give the labels that those weights ask for. */
export function calibrated(decoding: Decoding, sigmoids: Sigmoids, classWeight: ClassWeight): Decoding {
  return { ...decoding, sigmoids, labelsByVote: isWeighted(classWeight) };
}

/** Collects predictions row by row. */
export class Decoder {
  readonly predictions: Predictions;
  readonly decoding: Decoding;
  readonly #scheme: Scheme;
  /** 1 for each class that had rows. */
  readonly present: Uint8Array;

  constructor(decoding: Decoding, rows: number) {
    const { classCount, absent, sigmoids, multiclass } = decoding;
    this.decoding = decoding;
    this.#scheme = SCHEMES[multiclass];
    this.present = new Uint8Array(classCount).fill(1);
    for (const index of absent) this.present[index] = 0;
    this.predictions = emptyPredictions(rows, classCount, sigmoids !== undefined);
    if (multiclass === 'one-vs-rest') this.predictions.best = new Float64Array(rows);
  }

  /** The row's outputs start at `outputs[from]`. */
  add(row: number, outputs: Float64Array, from = 0): void {
    const { task, classCount, sigmoids } = this.decoding;
    const { predicted, scores, probabilities, best } = this.predictions;
    if (classCount > 2) {
      predicted[row] = this.#scheme.choose(outputs, from, this.present, scores, row * classCount);
      if (best) best[row] = this.#leadOverMean(outputs, from, predicted[row]);
    } else {
      scores[row] = outputs[from];
      // A row on a detector's threshold is normal.
      if (classCount === 2) predicted[row] = Number(task === 'anomaly' ? scores[row] >= 0 : scores[row] > 0);
    }
    if (!sigmoids || !probabilities) return;
    const line = probabilities.subarray(row * classCount, (row + 1) * classCount);
    this.#scheme.probabilities(sigmoids, outputs.subarray(from), this.present, line);
    this.labelByProbability(row);
  }

  #leadOverMean(outputs: Float64Array, from: number, winner: number): number {
    const [{ present }, { absent }] = [this, this.decoding];
    let lead = 0;
    for (let index = 0; index < present.length; index++)
      if (present[index]) lead += outputs[from + winner] - outputs[from + index];
    return lead / (present.length - absent.length);
  }

  /** Once the row's probabilities are known, they overrule its vote unless the decoding says otherwise. */
  labelByProbability(row: number): void {
    const { classCount, labelsByVote } = this.decoding;
    const { predicted, probabilities } = this.predictions;
    if (probabilities && !labelsByVote)
      predicted[row] = firstGreatest(probabilities.subarray(row * classCount, (row + 1) * classCount));
  }
}

/** What each output tells apart. It is positive for the second. */
export const outputLabels = (decoding: Decoding, classes: readonly Label[]): [Label, Label][] =>
  decoding.task === 'regression'
    ? [[...VALUE_SIDES]]
    : contrastsOf(decoding).map((contrast) => contrastLabels(contrast, classes));
