import * as z from 'zod/mini';
import { deriveSeed, shuffled } from '../../base/random.ts';
import { pick, range } from '../../base/vectors.ts';
import { classIndices } from '../../data/classes.ts';
import { isSparse } from '../../data/matrix.ts';
import { applyPreparation } from '../../data/preparation/apply.ts';
import { isTable } from '../../data/table.ts';
import { architectureOf } from '../../deep/architectures.ts';
import { fitNet } from '../../deep/fit.ts';
import type { NetRows } from '../../deep/inputs.ts';
import { errorOn, outputsOf, winners } from '../../deep/outputs.ts';
import type { NetProblem } from '../../deep/problem.ts';
import type { FilledNetSpec } from '../../deep/spec.ts';
import { inputShape } from '../../deep/spec-schema.ts';
import { holdOut, withDriver } from '../../deep/train.ts';
import { marginHistogram, summarizeMargins } from '../../margin/index.ts';
import type { TrainOptions } from '../../model/options.ts';
import { prepareTraining } from '../../model/training-set.ts';
import type { Task, TaskData, TaskKind } from '../../selection/task.ts';
import { FIELDS } from '../../selection/task-fields.ts';
import type { ObjectData } from '../train-and-test.ts';

/** Train one net with one loss, and test its best epoch. The seed fixes the split and the first weights. */
export interface HalfwayTask extends Task<HalfwayResult> {
  kind: 'halfway';
  testDataset: number;
  spec: FilledNetSpec;
  /** Validate on one whole object of each class, in place of the spec's share of the rows. */
  byObject: boolean;
  engine: TrainOptions['engine'];
}

export interface HalfwayResult {
  rows: { training: number; validation: number; test: number };
  testError: number;
  /** One an epoch. */
  validationErrors: number[];
  bestEpoch: number;
  /** The normalised variance of ±output on the training rows, averaged over the outputs. */
  outputNmv: number;
  /** The first output on the training rows of its class, and on the others. */
  histogram: { edges: number[]; own: number[]; others: number[] };
  warnings: string[];
}

const BINS = 60;

function holdOutObjects(index: Int32Array, groups: Int32Array, classCount: number, seed: number) {
  const chosen = Array.from({ length: classCount }, (_, own) => {
    const objects = [...new Set(groups.filter((_, row) => index[row] === own))].sort((a, b) => a - b);
    return objects.length > 1 ? objects[shuffled(objects.length, deriveSeed(seed, own))[0]] : undefined;
  });
  const isHeld = (row: number): boolean => groups[row] === chosen[index[row]];
  const rows = range(index.length);
  return { training: rows.filter((row) => !isHeld(row)), validation: rows.filter(isHeld) };
}

/** Unscaled numbers stay as they are stored, which for images is an eighth of their prepared size. */
function rowsOf(train: TaskData, test: TaskData, { scale }: FilledNetSpec) {
  const [x, testX] = [train.data.x, test.data.x];
  const isPlain = !isTable(x) && !isSparse(x) && !isTable(testX) && !isSparse(testX) && x.shape[1] === testX.shape[1];
  if (scale === 'none' && isPlain && !train.data.weights) {
    const weights = new Float64Array(train.classIndex.length).fill(1);
    return { matrix: x as NetRows, classIndex: train.classIndex, weights, testMatrix: testX as NetRows };
  }
  const { matrix, classIndex, weights, preparation } = prepareTraining(train.data, scale, train);
  return { matrix, classIndex, weights, testMatrix: applyPreparation(preparation, test.data).matrix };
}

function describeOutputs(outputs: Float32Array, truth: Int32Array, classCount: number) {
  const column = (output: number): Float64Array =>
    Float64Array.from(truth, (_, at) => outputs[at * classCount + output]);
  let outputNmv = 0;
  for (let output = 0; output < classCount; output++) {
    const margins = column(output).map((value, at) => (truth[at] === output ? value : -value));
    outputNmv += summarizeMargins(margins).nmv / classCount;
  }
  const first = column(0);
  const { edges, counts } = marginHistogram(first, { bins: BINS });
  const ofClass = first.filter((_, at) => truth[at] === 0);
  const own =
    ofClass.length > 0
      ? marginHistogram(ofClass, { bins: BINS, range: [edges[0], edges[BINS]] }).counts
      : counts.map(() => 0);
  return { outputNmv, histogram: { edges, own, others: counts.map((count, bin) => count - own[bin]) } };
}

async function runHalfwayTask(
  { spec, byObject, engine, seed }: HalfwayTask,
  train: ObjectData,
  options: TrainOptions,
  test: TaskData = train,
): Promise<HalfwayResult> {
  const classCount = train.classes.length;
  const { testMatrix, ...rows } = rowsOf(train, test, spec);
  const { matrix, classIndex } = rows;
  const { training, validation } =
    byObject && train.groups
      ? holdOutObjects(classIndex, train.groups, classCount, seed)
      : holdOut(range(classIndex.length), classIndex, spec.validationFraction, seed);
  const architecture = architectureOf(spec.layers, inputShape(spec, matrix.shape[1]), classCount);
  const problem: NetProblem = { spec, architecture, seed, ...rows, training, validation };
  const tested = range(testMatrix.shape[0]);
  const { fitted, predicted, outputs } = await withDriver({ ...options, engine }, async (driver) => {
    const fitted = await fitNet(driver, problem, options);
    const predicted = winners(await outputsOf(driver, fitted.parameters, testMatrix, tested), classCount);
    return { fitted, predicted, outputs: await outputsOf(driver, fitted.parameters, matrix, training) };
  });
  const { bestEpoch, validationErrors, warnings } = fitted;
  return {
    rows: { training: training.length, validation: validation.length, test: tested.length },
    testError: errorOn(tested, predicted, classIndices(test.data, train.classes), test.data.weights),
    validationErrors,
    bestEpoch,
    ...describeOutputs(outputs, pick(classIndex, training), classCount),
    warnings,
  };
}

export const halfwayKind: TaskKind<HalfwayTask> = {
  shape: { spec: FIELDS.spec, byObject: z.boolean(), engine: FIELDS.engine },
  run: runHalfwayTask,
};
