import { InputError } from '../../base/errors.ts';
import { checkCells, MAX_CELLS } from '../../base/limits.ts';
import { deriveSeed } from '../../base/random.ts';
import { addScaled, concatenated, largest, nonZeroPositions, pick, range, scaled, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows, toDense } from '../../data/matrix.ts';
import { copiesOf } from '../../data/splits/copies.ts';
import type { Split } from '../../data/splits/splitter.ts';
import { classFactors, TOO_FEW_CLASSES, weighClasses, weightByClass } from '../../model/class-weights.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { calibrated, Decoder, decodingOf } from '../../model/decoders/decoder.ts';
import { internalsOf } from '../../model/internals.ts';
import { metricValue } from '../../model/metrics.ts';
import type { Estimate } from '../../model/model.ts';
import type { TrainOptions } from '../../model/options.ts';
import { checkClassCount } from '../../model/pairs.ts';
import type { Predictions } from '../../model/predictions.ts';
import { heldOutRecord } from '../../model/reference.ts';
import { momentsOf } from '../../model/regression-errors.ts';
import type { Labelled } from '../../model/targets.ts';
import { classesOf, strataOf } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { selectTrainingRows, splitterOfSet } from '../../model/training-set.ts';
import type { AutoDecision } from '../ridge/kernel-sum.ts';
import { loadAutoEvaluator } from '../ridge/kernel-sum.ts';
import type { Learner } from './learners.ts';
import { kernelLearner, linearLearner } from './learners.ts';
import type { Logits } from './logits.ts';
import { fitLogits } from './logits.ts';
import type { FilledAutoSpec } from './spec.ts';
import { WIDEST } from './spec.ts';
import { ONE_OUTPUT_A_CLASS, TrainedAuto } from './trained-auto.ts';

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

/** The outputs in other units: slope · output + offset. */
function rescaled(decision: AutoDecision, { slope, offsets }: Logits): AutoDecision {
  const intercepts = addScaled(offsets.slice(), slope, decision.intercepts);
  if ('weights' in decision) return { weights: scaled(decision.weights, slope), intercepts };
  const kernels = decision.kernels.map((member) => ({ ...member, coefficients: scaled(member.coefficients, slope) }));
  return { ...decision, kernels, intercepts };
}

function learnerFor(
  workspace: Workspace,
  set: TrainingSet<Labelled>,
  seed: number,
): { learner: Learner; units: Logits } {
  const { matrix, weights, preparation } = set;
  const [rows, width] = matrix.shape;
  const asTheyAre = { slope: 1, offsets: Float64Array.of(0) };
  if (width > WIDEST || rows * width > MAX_CELLS / 2 || preparation.encodings.some(({ kind }) => kind === 'words')) {
    return { learner: linearLearner(workspace, set, seed), units: asTheyAre };
  }
  const examples = {
    x: toDense(matrix),
    weights,
    counts: Float64Array.from(copiesOf(matrix) ?? range(rows), (first, row) => Number(first === row)),
  };
  if (set.task === 'regression') {
    const { mean, variance } = momentsOf(set.values, weights);
    const slope = Math.sqrt(variance) || 1;
    const targets = [set.values.map((value) => (value - mean) / slope)];
    return {
      learner: kernelLearner(workspace, { ...examples, targets }, seed),
      units: { slope, offsets: Float64Array.of(mean) },
    };
  }
  checkCells(rows, set.classes.length, 'The table of targets');
  const positives = set.classes.length === 2 ? [1] : [...set.classes.keys()];
  const targets = positives.map((positive) =>
    Float64Array.from(set.classIndex, (index) => (index === positive ? 1 : -1)),
  );
  return { learner: kernelLearner(workspace, { ...examples, targets }, seed), units: asTheyAre };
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
  return { ...set, weights: scaled(relative, relative.length / sum(relative)) };
}

export function trainAuto(
  spec: FilledAutoSpec,
  given: TrainingSet<Labelled>,
  options: TrainOptions,
): Promise<TrainedAuto> {
  const set = rowsToFit(spec, given);
  const seed = deriveSeed(options.seed ?? 0);
  const splits = splitsOf(set, seed);
  let fraction = 0;
  const inStep =
    (step: number) =>
    (share: number): void => {
      fraction = Math.max(fraction, (step + share) / (splits.length + 1));
      options.onProgress?.({ stage: 'training', fraction });
    };
  return computeTraining(
    options,
    function* (workspace): Work<TrainedAuto> {
      const { learner, units: unitsOfLabel } = learnerFor(workspace, set, seed);
      const outputs: Float64Array[] = [];
      function* holdOut({ train, test }: Split, step: number): Work {
        const evaluate = loadAutoEvaluator(workspace, yield* learner.tryOn(train, inStep(step)));
        yield* evaluate(selectMatrixRows(set.matrix, test), (_, own) => outputs.push(own.slice()));
      }
      for (const [step, split] of splits.entries()) yield* workspace.scoped(holdOut(split, step));
      const { decision, chosen, warnings } = yield* learner.finish(inStep(splits.length));

      const rows = concatenated(splits.map(({ test }) => test));
      const { units, decoding } =
        set.task === 'regression'
          ? { units: unitsOfLabel, decoding: decodingOf(spec, 0) }
          : calibration(spec, set, rows, outputs);
      const decoder = new Decoder(decoding, rows.length);
      for (const [at, own] of outputs.entries()) decoder.add(at, addScaled(units.offsets.slice(), units.slope, own));
      const estimate = rows.length > 0 ? estimateFrom(decoder.predictions, set, rows) : null;
      const notices = estimate
        ? set.notices
        : [...set.notices, 'No rows could be held out, so there is no estimate, and probabilities are not calibrated.'];
      const fit = {
        objective: null,
        gap: null,
        converged: warnings.length === 0,
        supportVectors: null,
        warnings,
        notices,
        estimate,
      };
      inStep(splits.length)(1);
      const model = new TrainedAuto(
        { spec: { ...spec, chosen }, classes: classesOf(set), preparation: set.preparation, fit },
        { decision: rescaled(decision, units), decoding },
      );
      if (estimate) internalsOf(model).reference.heldOut = heldOutRecord(set, rows, decoder.predictions);
      return model;
    },
    bytesToTrainOn(set.matrix, options),
  );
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
