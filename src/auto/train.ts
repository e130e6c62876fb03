import { InputError } from '../base/errors.ts';
import { MAX_CELLS } from '../base/limits.ts';
import { deriveSeed } from '../base/random.ts';
import { addScaled, largest, nonZeroPositions, pick, scaled, sum } from '../base/vectors.ts';
import type { Split } from '../data/splits/splitter.ts';
import { classFactors, TOO_FEW_CLASSES, weighClasses, weightByClass } from '../model/class-weights.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { calibrated, decodingOf } from '../model/decoders/decoder.ts';
import { heldOutRows } from '../model/held-out.ts';
import { internalsOf } from '../model/internals.ts';
import { metricValue } from '../model/metrics.ts';
import type { Estimate } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount } from '../model/pairs.ts';
import type { Predictions } from '../model/predictions.ts';
import { heldOutRecord } from '../model/reference.ts';
import { momentsOf } from '../model/regression-errors.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf, strataOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet, selectTrainingRows, splitterOfSet } from '../model/training-set.ts';
import { decode, ONE_OUTPUT_A_CLASS } from './blend.ts';
import { kernelLearner } from './learners/kernel.ts';
import { linearLearner } from './learners/linear.ts';
import type { Logits } from './logits.ts';
import { fitLogits } from './logits.ts';
import type { FilledAutoSpec } from './spec.ts';
import { WIDEST } from './spec.ts';
import { TrainedAuto } from './trained-auto.ts';

const FOLDS = 5;
/** Folds are tried until they have held out about this many rows. A large table holds out no more than the second. */
const [ENOUGH_HELD_OUT, MOST_HELD_OUT] = [600, 5000];
/** Logistic functions this far down are exponentials, which makes the one-vs-rest decoder a softmax. */
const SOFTMAX_OFFSET = -100;

function splitsOf(set: TrainingSet<Labelled>, seed: number): Split[] {
  const rows = set.weights.length;
  const splitter = splitterOfSet(set);
  const count = Math.min(splitter.mostFolds, Math.max(FOLDS, Math.round(rows / MOST_HELD_OUT)));
  if (count < 2) return [];
  const classCount = (some: Int32Array): number => new Set(pick(strataOf(set, rows), some)).size;
  const all = count > FOLDS ? [splitter.holdOut(1 / count, seed)] : splitter.folds(count, seed);
  // The last folds of a time series have the most rows to train on.
  return all
    .filter(({ train }) => train.length > 1 && (set.task === 'regression' || classCount(train) > 1))
    .slice(-Math.max(1, Math.round((ENOUGH_HELD_OUT * count) / rows)));
}

/** Logits, moved by the class weights so that the greatest is the cheapest answer, and how to get the probabilities back. */
function calibration(
  spec: FilledAutoSpec,
  set: TrainingSet,
  rows: Int32Array,
  outputs: Float64Array[],
): { units: Logits; decoding: Decoding } {
  const { classes, classIndex, weights } = set;
  const totals = Float64Array.from(weightByClass(set, weights));
  const factors = classFactors(classes, [...totals], spec.classWeight ?? null);
  const { slope, offsets } = fitLogits(
    outputs,
    pick(classIndex, rows),
    pick(weights, rows),
    scaled(totals, 1 / sum(totals)),
  );
  const moves = Float64Array.from(factors, (factor, index) => (totals[index] > 0 ? Math.log(factor) : 0));
  const own = classes.length === 2 ? Float64Array.of(moves[1] - moves[0]) : moves;
  const sigmoids = Float64Array.from([...own].flatMap((move) => [1, (classes.length > 2 ? SOFTMAX_OFFSET : 0) - move]));
  const absent = [...classes.keys()].filter((index) => totals[index] === 0);
  const decoding = calibrated(
    decodingOf(ONE_OUTPUT_A_CLASS, classes.length, absent),
    sigmoids,
    spec.classWeight ?? null,
  );
  return { units: { slope, offsets: addScaled(offsets, 1, own) }, decoding };
}

/** Without the classes of weight 0, and with a mean row weight of 1. */
function rowsToFit(spec: FilledAutoSpec, given: TrainingSet<Labelled>): TrainingSet<Labelled> {
  let set = given;
  if (given.task === 'classification') {
    checkClassCount(given.classes.length);
    const { weights, members } = weighClasses(given, spec.classWeight ?? null);
    if (members.filter((rows) => rows.length > 0).length < 2) throw new InputError(TOO_FEW_CLASSES);
    if (weights.includes(0)) set = selectTrainingRows<Labelled>(given, nonZeroPositions(weights));
  }
  const relative = scaled(set.weights, 1 / largest(set.weights)).map((weight) => Math.max(weight, 1e-12));
  return changedSet(set, { weights: scaled(relative, relative.length / sum(relative)) });
}

/** A regression's values with mean 0 and deviation 1, and the way back. */
function standardised(set: TrainingSet<Labelled>): { set: TrainingSet<Labelled>; units: Logits } {
  if (set.task !== 'regression') return { set, units: { slope: 1, offsets: Float64Array.of(0) } };
  const { mean, variance } = momentsOf(set.values, set.weights);
  const slope = Math.sqrt(variance) || 1;
  const values = set.values.map((value) => (value - mean) / slope);
  return { set: Object.assign(changedSet(set, {}), { values }), units: { slope, offsets: Float64Array.of(mean) } };
}

export async function trainAuto(
  spec: FilledAutoSpec,
  given: TrainingSet<Labelled>,
  options: TrainOptions,
): Promise<TrainedAuto> {
  const set = rowsToFit(spec, given);
  const seed = deriveSeed(options.seed ?? 0);
  const splits = splitsOf(set, seed);
  let fraction = 0;
  const inSteps =
    (first: number, count: number) =>
    (share: number): void => {
      fraction = Math.max(fraction, (first + count * share) / (splits.length + 1));
      options.onProgress?.({ stage: 'training', fraction });
    };
  const [height, width] = set.matrix.shape;
  const isWide =
    width > WIDEST || height * width > MAX_CELLS / 2 || set.preparation.encodings.some(({ kind }) => kind === 'words');
  const standard = standardised(set);
  const learner = (isWide ? linearLearner : kernelLearner)({ set: standard.set, seed, options });
  const outputs = Float64Array.from(
    (await learner.tryOn(splits, inSteps(0, splits.length))).flatMap((own) => [...own]),
  );
  const { fitted, details, warnings = [] } = await learner.finish(inSteps(splits.length, 1));

  const rows = heldOutRows(splits);
  const count = outputs.length / rows.length;
  const { units, decoding } =
    set.task === 'regression'
      ? { units: standard.units, decoding: decodingOf(spec, 0) }
      : calibration(
          spec,
          set,
          rows,
          Array.from(rows, (_, at) => outputs.subarray(at * count, (at + 1) * count)),
        );
  const blend = { members: [{ ...fitted, weight: units.slope }], offsets: units.offsets, decoding };
  const predictions = decode(blend, [outputs]);
  const estimate = rows.length > 0 ? estimateFrom(predictions, set, rows) : null;
  const notices = estimate
    ? set.notices
    : [...set.notices, 'No rows could be held out, so there is no estimate, and probabilities are not calibrated.'];
  const converged = warnings.length === 0;
  const fit = { objective: null, gap: null, converged, supportVectors: null, warnings, notices, estimate };
  inSteps(splits.length, 1)(1);
  const chosen = { members: [{ kind: fitted.kind, weight: 1, ...details }] };
  const core = { spec: { ...spec, chosen }, classes: classesOf(set), preparation: set.preparation, fit };
  const model = new TrainedAuto(core, blend);
  if (estimate) internalsOf(model).reference.heldOut = heldOutRecord(set, rows, predictions);
  return model;
}

function estimateFrom(predictions: Predictions, set: TrainingSet<Labelled>, rows: Int32Array): Estimate {
  const weights = pick(set.weights, rows);
  if (set.task === 'regression') {
    const outcome = { ...predictions, weights, values: pick(set.values, rows) };
    return { metric: 'r2', value: metricValue('r2', outcome), rows: rows.length };
  }
  const outcome = { ...predictions, weights, truth: pick(set.classIndex, rows), classCount: set.classes.length };
  return { metric: 'accuracy', value: metricValue('accuracy', outcome), rows: rows.length };
}
