import * as z from 'zod/mini';
import { deriveSeed, shuffled } from '../../base/random.ts';
import { range } from '../../base/vectors.ts';
import { classIndices } from '../../data/classes.ts';
import { selectMatrixRows, toDense } from '../../data/matrix.ts';
import { stratifiedSplit } from '../../data/splits/stratified.ts';
import type { Matrix } from '../../data/types.ts';
import { networkLayerMargins } from '../../deep/layer-margins/of-net.ts';
import { withDriver } from '../../deep/train.ts';
import type { NetContents } from '../../deep/trained-net.ts';
import { familyOf, type Spec } from '../../families/registry.ts';
import { distancesTo } from '../../kernel-machines/gram/plain.ts';
import { internalsOf } from '../../model/internals.ts';
import type { Model } from '../../model/model.ts';
import type { TrainOptions } from '../../model/options.ts';
import { marginsOf } from '../../model/predictions.ts';
import { belowOne, positive } from '../../model/spec-check.ts';
import { prepareTraining, type TrainingSet } from '../../model/training-set.ts';
import { selectTaskRows, type Task, type TaskData, type TaskKind } from '../../selection/task.ts';
import { FIELDS } from '../../selection/task-fields.ts';
import { type Signature, signatureOf } from './signature.ts';

/** Train one model on a sample of the rows, some with wrong labels, and measure its training margins and its errors. */
export interface GapTask extends Task<GapResult> {
  kind: 'gap';
  testDataset: number;
  spec: Spec;
  /** For a kernel machine: γ over its default. Such a machine tells the first half of the classes from the others. */
  gammaFactor?: number;
  rows: number;
  /** The share of the labels that are changed to another class. */
  noise: number;
  engine?: TrainOptions['engine'];
}

export interface GapResult extends Signature {
  trainError: number;
  /** What it would be with as many wrong labels as the training rows have. */
  testError: number;
  warnings: readonly string[];
}

/** Enough to give the mean kernel value to about 2%. */
const SPREAD_ROWS = 100;

function withNoise(classIndex: Int32Array, classCount: number, noise: number, seed: number): Int32Array {
  const changed = classIndex.slice();
  for (const row of shuffled(changed.length, seed).subarray(0, Math.round(noise * changed.length)))
    changed[row] = (changed[row] + 1 + (deriveSeed(seed, row) % (classCount - 1))) % classCount;
  return changed;
}

/** The square root of the rows' summed variances in the RBF kernel's space, where each has length 1. */
function spreadInKernel(matrix: Matrix, gamma: number, seed: number): number {
  const sample = toDense(selectMatrixRows(matrix, shuffled(matrix.shape[0], seed).subarray(0, SPREAD_ROWS)));
  const [rows, width] = sample.shape;
  const squares = new Float64Array(rows);
  let total = 0;
  for (let row = 0; row < rows; row++) {
    distancesTo(sample, sample.data.subarray(row * width, (row + 1) * width), false, squares);
    for (const square of squares) total -= Math.expm1(-gamma * square);
  }
  return Math.sqrt(total / (rows * (rows - 1)));
}

async function layersOf(
  model: Model,
  set: TrainingSet,
  margins: Float64Array,
  options: TrainOptions,
): Promise<number[][]> {
  if (model.spec.model !== 'net') {
    const spread = spreadInKernel(set.matrix, Object(model.spec).gamma, options.seed ?? 0);
    return [Array.from(margins, (margin) => margin / (model.weightNorm ?? 0) / spread)];
  }
  const { parameters } = internalsOf<NetContents>(model).parameters;
  const layers = await withDriver(options, (driver) =>
    networkLayerMargins(driver, parameters, set.matrix, set.classIndex),
  );
  // Nets of any depth have these three.
  return [0, 1, layers.length - 1].map((at) => layers[at].margins);
}

async function runGapTask(
  task: GapTask,
  whole: TaskData,
  given: TrainOptions,
  test: TaskData = whole,
): Promise<GapResult> {
  const { gammaFactor, noise, seed } = task;
  const options = { ...given, engine: task.engine, seed };
  const count = whole.classIndex.length;
  const kept = task.rows < count ? stratifiedSplit(whole.classIndex, task.rows / count, seed).test : range(count);
  const { data, classIndex: own } = selectTaskRows(whole, kept);
  const classCount = gammaFactor ? 2 : whole.classes.length;
  const merged = (indices: Int32Array): Int32Array =>
    gammaFactor ? indices.map((index) => Number(2 * index >= whole.classes.length)) : indices;
  const classIndex = withNoise(merged(own), classCount, noise, deriveSeed(seed, 1));
  const family = familyOf(task.spec.model);
  const labelled = { ...data, y: Array.from(classIndex), weights: undefined };
  const classes = { task: 'classification', classes: Array.from(range(classCount)), classIndex } as const;
  const set = prepareTraining(labelled, family.scale(task.spec, data), classes);
  const filled = family.fill(task.spec, set);
  const spec = gammaFactor ? { ...filled, gamma: gammaFactor * Object(filled).gamma } : filled;
  const model = await family.train(spec as Spec, set, options);

  const { predictViewsAsync, predictions } = internalsOf(model);
  const margins = marginsOf(await predictViewsAsync(set.views, options), classIndex, classCount);
  const truth = merged(classIndices(test.data, whole.classes));
  const { predicted } = await predictions(test.data, options);
  const error = truth.filter((index, row) => index !== predicted[row]).length / truth.length;
  return {
    ...signatureOf(margins, await layersOf(model, set, margins, options)),
    trainError: margins.filter((margin) => margin <= 0).length / margins.length,
    // A changed label turns a right answer wrong, and now and then a wrong one right.
    testError: (1 - error) * noise + error * (1 - noise / (classCount - 1)),
    warnings: model.fit.warnings,
  };
}

export const gapKind: TaskKind<GapTask> = {
  shape: {
    spec: FIELDS.spec,
    gammaFactor: z.optional(positive()),
    rows: FIELDS.count,
    noise: belowOne(),
    engine: FIELDS.engine,
  },
  run: runGapTask,
};
