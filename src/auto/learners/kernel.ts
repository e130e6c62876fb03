import { checkCells } from '../../base/limits.ts';
import { deriveSeed, shuffled, shuffledByWeight } from '../../base/random.ts';
import { pick, scaled, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows, toDense } from '../../data/matrix.ts';
import type { Shape } from '../../data/types.ts';
import type { Examples } from '../../kernel-machines/ridge/examples.ts';
import { centred, selectExamples } from '../../kernel-machines/ridge/examples.ts';
import type { Dense, KernelMetric, KernelSum, KernelTerm } from '../../kernel-machines/ridge/kernel-sum.ts';
import { loadKernelSum, transformed } from '../../kernel-machines/ridge/kernel-sum.ts';
import { landmarksOf, nearGroups } from '../../kernel-machines/ridge/landmarks.ts';
import { fitOnLandmarks, unexplainedShare } from '../../kernel-machines/ridge/least-squares.ts';
import type { KernelForm, Learnt } from '../../kernel-machines/ridge/metric.ts';
import { learnMetric, meanOfLearnt, metricOf } from '../../kernel-machines/ridge/metric.ts';
import type { Fold } from '../../model/held-out.ts';
import { answerFolds } from '../../model/held-out.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { outputsOf } from '../members/member.ts';
import type { Finished, Learner, Lesson, OnShare } from './learner.ts';

/** The metric and the ridge are learnt from up to this many rows. */
const LEARNING_ROWS = 1500;
/** A metric over all pairs of columns needs more rows than columns, and is slow past this many. */
const WIDEST_FULL = 256;

/** How much of what the landmarks cannot express joins the ridge. */
const UNEXPLAINED_IN_RIDGE = 0.1;

/** A model on this many landmarks is tried on up to that many rows, to see where landmarks are needed. */
const [PILOT_LANDMARKS, SURVEYED_ROWS] = [500, 30_000];
/** As many as are quick to fit and light to store. */
const mostLandmarks = ([rows, width]: Shape): number =>
  Math.floor(Math.min(3000, 3e6 / width, Math.max(1200, Math.sqrt(2e11 / rows))));
/** Three for each degree of freedom. A noisy table gets a smooth fit, which has few. */
const enoughLandmarks = (rows: number, learnt: Learnt[]): number =>
  Math.max(600, Math.round(3 * rows * Math.max(...learnt.map(({ leverage }) => leverage))));

function formsFor([rows, width]: Shape): KernelForm[] {
  const forms: Omit<KernelForm, 'ridge'>[] = [
    { kernel: 'laplacian', metric: 'diagonal' },
    { kernel: 'exponential', metric: width <= Math.min(WIDEST_FULL, rows / 2) ? 'full' : 'diagonal' },
  ];
  return forms.map((form) => ({ ...form, ridge: 0.064 }));
}

const learningSample = (examples: Examples, seed: number): Examples =>
  selectExamples(examples, shuffled(examples.weights.length, seed).subarray(0, LEARNING_ROWS));

function examplesOf(set: TrainingSet<Labelled>): Examples {
  const examples = { x: toDense(set.matrix), weights: set.weights, counts: set.owners().counts };
  if (set.task === 'regression') return { ...examples, targets: [set.values] };
  checkCells(set.weights.length, set.classes.length, 'The table of targets');
  const positives = set.classes.length === 2 ? [1] : [...set.classes.keys()];
  const targets = positives.map((positive) =>
    Float64Array.from(set.classIndex, (index) => (index === positive ? 1 : -1)),
  );
  return { ...examples, targets };
}

export function kernelLearner({ set, seed, options }: Lesson): Learner {
  const all = examplesOf(set);
  const run = <Result>(work: (workspace: Workspace) => Work<Result>): Promise<Result> =>
    computeTraining(options, work, bytesToTrainOn(all.x, options));
  const forms = formsFor(all.x.shape);
  const history = forms.map((): Learnt[] => []);

  /** Where not every group gets a landmark, those that a small model gets wrong are likelier to: they lie where detail is needed. */
  function* sampleLandmarksByResidual(
    workspace: Workspace,
    examples: Examples,
    metric: KernelMetric,
    ridge: number,
    most: number,
  ): Work<Dense> {
    const different = shuffled(examples.weights.length, seed).filter((row) => examples.counts[row] > 0);
    const surveyed = selectExamples(examples, different.subarray(0, SURVEYED_ROWS));
    const groups = nearGroups(transformed(surveyed.x, metric));
    const landmarksAt = (places: Int32Array): Dense =>
      landmarksOf(
        surveyed.x,
        Array.from(places, (at) => groups[at]),
      );
    if (groups.length <= most) return landmarksOf(surveyed.x, groups);
    const landmarks = landmarksAt(shuffled(groups.length, seed).subarray(0, PILOT_LANDMARKS));
    const coefficients = yield* workspace.scoped(
      fitOnLandmarks(workspace, surveyed, landmarks, metric, ridge, () => {}),
    );
    const pilot = { landmarks, kernels: [{ ...metric, coefficients }], intercepts: centred(surveyed).means };
    const errors = new Float64Array(surveyed.weights.length);
    yield* loadKernelSum(workspace, pilot)(surveyed.x, (row, outputs) => {
      for (const [output, targets] of surveyed.targets.entries())
        errors[row] += surveyed.weights[row] * (outputs[output] - targets[row]) ** 2;
    });
    const floor = (0.1 * sum(errors)) / groups.length || 1;
    const needs = Float64Array.from(groups, (rows) => sum(pick(errors, rows)) + floor);
    return landmarksAt(shuffledByWeight(needs, seed).subarray(0, most));
  }

  function* fitRows(
    workspace: Workspace,
    examples: Examples,
    learnt: Learnt[],
    onShare: (share: number) => void,
  ): Work<KernelSum> {
    const sample = selectMatrixRows(examples.x, shuffled(examples.weights.length, seed).subarray(0, 200)) as Dense;
    const metrics = learnt.map((each) => metricOf(each, sample));
    const most = Math.min(mostLandmarks(all.x.shape), enoughLandmarks(examples.weights.length, learnt));
    // The kernels share their landmarks: the means of two groupings could differ by one row.
    const landmarks = yield* workspace.scoped(
      sampleLandmarksByResidual(workspace, examples, metrics[1], learnt[1].ridge, most),
    );
    const kernels: KernelTerm[] = [];
    for (const [at, metric] of metrics.entries()) {
      const unexplained = yield* workspace.scoped(unexplainedShare(workspace, sample, landmarks, metric));
      const ridge = learnt[at].ridge + UNEXPLAINED_IN_RIDGE * unexplained;
      const work = fitOnLandmarks(workspace, examples, landmarks, metric, ridge, (share) =>
        onShare((at + share) / metrics.length),
      );
      kernels.push({ ...metric, coefficients: scaled(yield* workspace.scoped(work), 1 / metrics.length) });
    }
    return { landmarks, kernels, intercepts: centred(examples).means };
  }

  function* answer(
    workspace: Workspace,
    { train, heldOut, overall }: Fold<Labelled>,
    onShare: OnShare,
  ): Work<Float64Array> {
    const examples = selectExamples(all, train);
    const sample = learningSample(examples, deriveSeed(seed, history[0].length));
    const learnt: Learnt[] = [];
    for (const [at, form] of forms.entries()) {
      learnt.push(yield* learnMetric(workspace, sample, form));
      history[at].push(learnt[at]);
      onShare(overall((at + 1) / forms.length / 2));
    }
    const fit = yield* fitRows(workspace, examples, learnt, (share) => onShare(overall((1 + share) / 2)));
    return yield* outputsOf(loadKernelSum(workspace, fit), heldOut.matrix, all.targets.length);
  }

  return {
    tryOn: (splits, onShare) =>
      run((workspace) => answerFolds(set, splits, (fold) => workspace.scoped(answer(workspace, fold, onShare)))),
    finish: (onShare) =>
      run(function* (workspace): Work<Finished> {
        const learnt: Learnt[] = [];
        for (const [at, form] of forms.entries()) {
          learnt.push(
            history[at].length > 0
              ? meanOfLearnt(history[at])
              : yield* learnMetric(workspace, learningSample(all, seed), form),
          );
        }
        const parameters = yield* fitRows(workspace, all, learnt, onShare);
        return { fitted: { kind: 'kernel', parameters }, details: { landmarks: parameters.landmarks.shape[0] } };
      }),
  };
}
