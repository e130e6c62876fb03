import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { InputError } from '../data/errors.ts';
import { outputWidth, type Preparation } from '../data/preparation.ts';
import { deriveSeed, shuffled } from '../data/random.ts';
import type { Label, Matrix } from '../data/types.ts';
import { classFactors } from '../model/class-weights.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkWeightCount, classPairs } from '../model/pairs.ts';
import { Tally, type Voting } from '../model/tally.ts';
import { linearDecision } from './decision.ts';
import { type Evaluator, loadEvaluator } from './evaluator.ts';
import { kernelOf } from './kernels/of-spec.ts';
import { AveragedSgd } from './solvers/averaged-sgd.ts';
import type { FilledMachineSpec } from './spec.ts';
import { TrainedMachine } from './trained-machine.ts';
import { penaltiesOf } from './training/duels.ts';
import { sgdFit, sgdSettings } from './training/sgd-trainer.ts';
import { boundariesOf, failureOf, summarizeFit, votingOf, weightNormOf } from './training/summary.ts';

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

/** For each class, the weight of the rows that are of it, that were predicted to be, and both. */
type ClassTotals = { actual: number; predicted: number; correct: number }[];

function* totalsOn(data: PartedData, evaluate: Evaluator, voting: Voting): Work<ClassTotals> {
  const totals = data.totals.map((actual) => ({ actual, predicted: 0, correct: 0 }));
  for (let part = 0; part < data.parts; part++) {
    const { matrix, classIndex, weights } = data.read(part);
    const tally = new Tally(voting, classIndex.length);
    yield* evaluate(matrix, (row, duels) => {
      tally.add(row, duels);
      const predicted = tally.verdict.predicted[row];
      totals[predicted].predicted += weights[row];
      if (predicted === classIndex[row]) totals[predicted].correct += weights[row];
    });
  }
  return totals;
}

/** Trains a linear model by averaged SGD, with one part in memory at a time. Every duel learns from each reading. */
export function* trainOnParts(
  workspace: Workspace,
  data: PartedData,
  spec: FilledMachineSpec,
  { seed = 0, onProgress }: TrainOptions,
): Work<{ model: TrainedMachine; scored: ClassTotals }> {
  const { classes, counts, totals, preparation, notices } = data;
  const width = outputWidth(preparation);
  checkWeightCount(classes.length, width);
  const factors = classFactors(classes, totals, spec.classWeight);
  const pairs = classPairs(classes.length);
  const learners = pairs.map(([first, second]) => {
    const [one, other] = [first, second].map((index) => totals[index] * factors[index]);
    if (!(one > 0 && other > 0)) return undefined;
    const sizes = { width, rows: counts[first] + counts[second], totalWeight: one + other };
    return new AveragedSgd({ ...penaltiesOf(spec, one + other), ...sgdSettings(spec), ...sizes });
  });
  const isLearning = (sgd: AveragedSgd | undefined): sgd is AveragedSgd => sgd !== undefined && !sgd.finished;

  for (let pass = 0; learners.some(isLearning); pass++) {
    for (const [done, part] of shuffled(data.parts, deriveSeed(seed, pass)).entries()) {
      const { matrix, classIndex, weights: rowWeights } = data.read(part);
      const order = shuffled(classIndex.length, deriveSeed(seed, pass, part));
      for (const [pair, sgd] of learners.entries()) {
        if (!isLearning(sgd)) continue;
        const [first, second] = pairs[pair];
        const rows = order.filter((row) => classIndex[row] === first || classIndex[row] === second);
        const [y, weights] = [new Float64Array(rows.length), new Float64Array(rows.length)];
        for (let at = 0; at < rows.length; at++) {
          y[at] = classIndex[rows[at]] === second ? 1 : -1;
          weights[at] = rowWeights[rows[at]] * factors[classIndex[rows[at]]];
        }
        yield* sgd.learn({ matrix, rows, y, weights });
      }
      onProgress?.({ stage: 'training', fraction: (pass + (done + 1) / data.parts) / ((spec.epochs as number) + 1) });
    }
    for (const sgd of learners.filter(isLearning)) sgd.endPass();
  }

  const duels = learners.map((sgd) => sgd && sgdFit(sgd));
  const failure = failureOf(duels, classes);
  if (failure) throw new InputError(failure);
  const decision = linearDecision(boundariesOf(duels), width);
  const parameters = { decision, voting: votingOf(duels, classes.length), weightNorm: weightNormOf(duels) };
  const kernel = kernelOf(spec, undefined);
  const fit = summarizeFit(duels, spec, notices);
  const scored = yield* totalsOn(data, loadEvaluator(workspace, decision, kernel), parameters.voting);
  return { model: new TrainedMachine({ spec, classes, preparation, fit }, parameters, kernel), scored };
}
