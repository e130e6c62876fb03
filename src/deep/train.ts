import { describeValue } from '../base/messages.ts';
import { deriveSeed } from '../base/random.ts';
import { pick, range } from '../base/vectors.ts';
import type { Relations } from '../data/splits/relations.ts';
import { selectRelations, splitterFor } from '../data/splits/relations.ts';
import type { Matrix } from '../data/types.ts';
import { TOO_FEW_CLASSES, weighClasses } from '../model/class-weights.ts';
import { calibrated, decodingOf } from '../model/decoders/decoder.ts';
import type { Trial } from '../model/family.ts';
import type { FitSummary } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount } from '../model/pairs.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { architectureOf } from './architectures.ts';
import { Driver } from './driver.ts';
import { openEngine } from './engines/choose.ts';
import { fitNet, UntrainableError } from './fit.ts';
import type { Net } from './net.ts';
import { outputsOf } from './outputs.ts';
import { calibrate, predictionsOf } from './predictions.ts';
import type { NetProblem } from './problem.ts';
import type { FilledNetSpec } from './spec.ts';
import { inputShape, storedNetSpec } from './spec-schema.ts';
import { allFinite } from './stored-weights.ts';
import { createNet, type NetContents } from './trained-net.ts';
import { STREAMS } from './trainer.ts';

/** Holds out a share of each class of `rows`; none where the share is 0, or no class has a row to spare. */
export function holdOut(
  rows: Int32Array,
  classIndex: Int32Array,
  fraction: number,
  seed: number,
  relations?: () => Relations,
): Pick<NetProblem, 'training' | 'validation'> {
  const index = pick(classIndex, rows);
  if (fraction === 0 || new Set(index).size === rows.length) return { training: rows, validation: new Int32Array(0) };
  const { train, test } = splitterFor(index, selectRelations(relations?.() ?? {}, rows)).holdOut(
    fraction,
    deriveSeed(seed, STREAMS.validation),
  );
  return { training: pick(rows, train), validation: pick(rows, test) };
}

/** Enough to tell whether a net gives every row one class. */
const PROBE_ROWS = 1000;

async function learn(
  driver: Driver,
  spec: FilledNetSpec,
  set: TrainingSet,
  options: TrainOptions,
): Promise<{ contents: NetContents; fit: FitSummary }> {
  const { matrix, classes, classIndex } = set;
  const { seed = 0, onProgress } = options;
  checkClassCount(classes.length);
  const { weights, members } = weighClasses(set, spec.classWeight);
  const absent = [...classes.keys()].filter((index) => members[index].length === 0);
  if (classes.length - absent.length < 2) {
    throw new UntrainableError(TOO_FEW_CLASSES);
  }
  const rows = range(weights.length).filter((row) => weights[row] > 0);
  const split = holdOut(rows, classIndex, spec.validationFraction, seed, set.relations);
  const architecture = architectureOf(spec.layers, inputShape(spec, matrix.shape[1]), classes.length);
  const problem = { spec, architecture, seed, matrix, classIndex, weights, ...split };
  const { parameters, bestEpoch, losses, validationErrors, warnings } = await fitNet(driver, problem, options);
  const outputsFor = (some: Int32Array): Promise<Float32Array> => outputsOf(driver, parameters, matrix, some);
  const contents: NetContents = {
    parameters,
    losses,
    validationErrors,
    decoding: decodingOf({}, classes.length, absent),
  };

  const stride = Math.ceil(rows.length / PROBE_ROWS);
  const probe = await outputsFor(
    Int32Array.from(members.flatMap((own) => [...own].filter((_, at) => at % stride === 0))),
  );
  if (!allFinite(probe)) throw new UntrainableError('Training diverged. Lower `learningRate`.');
  const { predicted } = predictionsOf(probe, contents.decoding);
  if (predicted.every((index) => index === predicted[0])) {
    warnings.push(
      `The net calls all the training rows that were tried ${describeValue(classes[predicted[0]])}. ` +
        "Try more `epochs`, another `learningRate`, or `classWeight: 'balanced'`.",
    );
  }
  const converged = warnings.length === 0;
  if (spec.probability) {
    const calibration = await calibrate(set, split, outputsFor);
    contents.decoding = calibrated(contents.decoding, calibration.sigmoids, spec.classWeight);
    warnings.push(...calibration.warnings);
    onProgress?.({ stage: 'calibrating', fraction: 1 });
  }
  const fit = {
    objective: losses[bestEpoch - 1],
    gap: null,
    converged,
    supportVectors: null,
    warnings,
    notices: [...set.notices],
    net: { engine: driver.engine.name, bestEpoch, validationError: validationErrors[bestEpoch - 1] ?? null },
  };
  return { contents, fit };
}

export async function withDriver<Result>(
  { engine, threads, signal }: TrainOptions,
  work: (driver: Driver) => Promise<Result>,
): Promise<Result> {
  const driver = new Driver(await openEngine(engine, { threads }), signal);
  try {
    return await work(driver);
  } finally {
    await driver.engine.release?.();
  }
}

export async function trainNet(spec: FilledNetSpec, set: TrainingSet, options: TrainOptions): Promise<Net> {
  const { contents, fit } = await withDriver(options, (driver) => learn(driver, spec, set, options));
  return createNet({ spec: storedNetSpec(spec), classes: set.classes, preparation: set.preparation, fit }, contents);
}

export function tryNet(spec: FilledNetSpec, set: TrainingSet, heldOut: Matrix, options: TrainOptions): Promise<Trial> {
  return withDriver(options, async (driver) => {
    try {
      const { contents, fit } = await learn(driver, spec, set, { ...options, checkpoint: undefined });
      const outputs = await outputsOf(driver, contents.parameters, heldOut, range(heldOut.shape[0]));
      return { predictions: predictionsOf(outputs, contents.decoding), converged: fit.converged };
    } catch (error) {
      if (error instanceof UntrainableError) return { failure: error.message };
      throw error;
    }
  });
}
