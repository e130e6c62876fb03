import { InputError } from '../base/errors.ts';
import { deriveSeed, shuffled } from '../base/random.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { outputWidth } from '../data/preparation/shape.ts';
import type { Label, Matrix } from '../data/types.ts';
import { classFactors, TOO_FEW_CLASSES } from '../model/class-weights.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { contrastsOf, Decoder, decodingOf, isTrained } from '../model/decoders/decoder.ts';
import type { Contrast } from '../model/decoders/scheme.ts';
import { involves } from '../model/decoders/scheme.ts';
import type { ClassTotals } from '../model/metrics.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkWeightCount, linearDecision } from './decision.ts';
import { type Evaluator, loadEvaluator } from './evaluator.ts';
import { kernelOf } from './gram/of-spec.ts';
import type { AveragedSgd } from './solver/averaged-sgd.ts';
import type { FilledMachineSpec } from './spec.ts';
import { TrainedMachine } from './trained-machine.ts';
import { Fits } from './training/fits.ts';
import { sgdFit, startSgd } from './training/sgd-trainer.ts';
import { failureOf, summarizeFit, weightNormOf } from './training/summary.ts';

export interface Part {
  matrix: Matrix;
  classIndex: Int32Array;
  /** All positive. */
  weights: Float64Array;
}

/** Prepared rows, dealt at random into parts that each fit in memory. */
export interface PartedData {
  parts: number;
  read(part: number): Part;
  classes: Label[];
  /** Each class's number of rows, and their total weight. */
  counts: number[];
  totals: number[];
  preparation: Preparation;
  notices: string[];
}

function* totalsOn(data: PartedData, evaluate: Evaluator, decoding: Decoding): Work<ClassTotals[]> {
  const totals = data.totals.map((actual) => ({ actual, predicted: 0, correct: 0 }));
  for (let part = 0; part < data.parts; part++) {
    const { matrix, classIndex, weights } = data.read(part);
    const decoder = new Decoder(decoding, classIndex.length);
    yield* evaluate(matrix, (row, outputs) => {
      decoder.add(row, outputs);
      const predicted = decoder.predictions.predicted[row];
      totals[predicted].predicted += weights[row];
      if (predicted === classIndex[row]) totals[predicted].correct += weights[row];
    });
  }
  return totals;
}

/** Trains a linear model by averaged SGD, with one part in memory at a time. Every output learns from each reading. */
export function* trainOnParts(
  workspace: Workspace,
  data: PartedData,
  spec: FilledMachineSpec,
  { seed = 0, onProgress }: TrainOptions,
): Work<{ model: TrainedMachine; scored: ClassTotals[] }> {
  const { classes, counts, totals, preparation, notices } = data;
  const width = outputWidth(preparation);
  const factors = classFactors(classes, totals, spec.classWeight ?? null);
  const indices = [...classes.keys()];
  const weighed = indices.map((index) => totals[index] * factors[index] || 0);
  const decoding = decodingOf(
    spec,
    classes.length,
    indices.filter((index) => weighed[index] === 0),
  );
  if (classes.length - decoding.absent.length < 2) throw new InputError(TOO_FEW_CLASSES);
  const contrasts = contrastsOf(decoding);
  checkWeightCount(contrasts.length, width);
  const takesPart = (contrast: Contrast, index: number): boolean => weighed[index] > 0 && involves(contrast, index);
  const learners = contrasts.map((contrast) => {
    if (!isTrained(contrast, decoding)) return undefined;
    const over = (byClass: number[]): number =>
      byClass.reduce((total, each, index) => total + (takesPart(contrast, index) ? each : 0), 0);
    return startSgd(spec, { width, rows: over(counts), totalWeight: over(weighed) });
  });
  const isLearning = (sgd: AveragedSgd | undefined): sgd is AveragedSgd => sgd !== undefined && !sgd.finished;

  for (let pass = 0; learners.some(isLearning); pass++) {
    for (const [done, part] of shuffled(data.parts, deriveSeed(seed, pass)).entries()) {
      const { matrix, classIndex, weights: rowWeights } = data.read(part);
      const order = shuffled(classIndex.length, deriveSeed(seed, pass, part));
      for (const [output, sgd] of learners.entries()) {
        if (!isLearning(sgd)) continue;
        const contrast = contrasts[output];
        const rows = order.filter((row) => takesPart(contrast, classIndex[row]));
        const [y, weights] = [new Float64Array(rows.length), new Float64Array(rows.length)];
        for (let at = 0; at < rows.length; at++) {
          y[at] = classIndex[rows[at]] === contrast[1] ? 1 : -1;
          weights[at] = rowWeights[rows[at]] * factors[classIndex[rows[at]]];
        }
        yield* sgd.learn({ matrix, rows, y, weights });
      }
      onProgress?.({ stage: 'training', fraction: (pass + (done + 1) / data.parts) / ((spec.epochs as number) + 1) });
    }
    for (const sgd of learners.filter(isLearning)) sgd.endPass();
  }

  const fits = new Fits(decoding);
  for (const [output, sgd] of learners.entries()) if (sgd) fits.add(output, sgdFit(sgd));
  const failure = failureOf(fits, classes);
  if (failure) throw new InputError(failure);
  const decision = linearDecision([fits], width);
  const parameters = { decision, decoding, weightNorm: weightNormOf(fits) };
  const kernel = kernelOf(spec, undefined);
  const fit = summarizeFit(fits, spec, notices);
  const scored = yield* totalsOn(data, loadEvaluator(workspace, decision, kernel), decoding);
  return { model: new TrainedMachine({ spec, classes, preparation, fit }, parameters, kernel), scored };
}
