import { deriveSeed, shuffled, shuffledByWeight } from '../../base/random.ts';
import { pick, scaled, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Shape } from '../../data/types.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { selectTrainingRows } from '../../model/training-set.ts';
import type { LinearDecision } from '../decision.ts';
import { linearDecision } from '../decision.ts';
import { fill } from '../defaults.ts';
import type { Examples } from '../ridge/examples.ts';
import { centred, selectExamples } from '../ridge/examples.ts';
import type { AutoDecision, Dense, KernelMetric, KernelSum, KernelTerm } from '../ridge/kernel-sum.ts';
import { loadAutoEvaluator, transformed } from '../ridge/kernel-sum.ts';
import { landmarksOf, nearGroups } from '../ridge/landmarks.ts';
import { fitOnLandmarks, unexplainedShare } from '../ridge/least-squares.ts';
import type { Learnt } from '../ridge/metric.ts';
import { learnMetric, meanOfLearnt, metricOf } from '../ridge/metric.ts';
import type { MachineSpec } from '../spec.ts';
import { fitOutputs } from '../training/outputs.ts';
import { allConverged, boundariesOf } from '../training/summary.ts';
import type { Chosen, ChosenKernel } from './spec.ts';

/** One way for `auto` to fit some of a training set's rows. */
export interface Learner {
  /** Makes every choice from `rows` alone, and fits them. */
  tryOn(rows: Int32Array, onShare: (share: number) => void): Work<AutoDecision>;
  /** Fits all the rows, with the mean of those choices. */
  finish(onShare: (share: number) => void): Work<{ decision: AutoDecision; chosen: Chosen; warnings: string[] }>;
}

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

function formsFor([rows, width]: Shape): ChosenKernel[] {
  const forms: Omit<ChosenKernel, 'ridge'>[] = [
    { kernel: 'laplacian', metric: 'diagonal' },
    { kernel: 'exponential', metric: width <= Math.min(WIDEST_FULL, rows / 2) ? 'full' : 'diagonal' },
  ];
  return forms.map((form) => ({ ...form, ridge: 0.064 }));
}

const learningSample = (examples: Examples, seed: number): Examples =>
  selectExamples(examples, shuffled(examples.weights.length, seed).subarray(0, LEARNING_ROWS));

export function kernelLearner(workspace: Workspace, all: Examples, seed: number): Learner {
  const forms = formsFor(all.x.shape);
  const history = forms.map((): Learnt[] => []);

  /** Where not every group gets a landmark, those that a small model gets wrong are likelier to: they lie where detail is needed. */
  function* sampleLandmarksByResidual(
    examples: Examples,
    metric: KernelMetric,
    ridge: number,
    most: number,
  ): Work<{ landmarks: Dense; isAll: boolean }> {
    const different = shuffled(examples.weights.length, seed).filter((row) => examples.counts[row] > 0);
    const surveyed = selectExamples(examples, different.subarray(0, SURVEYED_ROWS));
    const groups = nearGroups(transformed(surveyed.x, metric));
    const landmarksAt = (places: Int32Array): Dense =>
      landmarksOf(
        surveyed.x,
        Array.from(places, (at) => groups[at]),
      );
    if (groups.length <= most) return { landmarks: landmarksOf(surveyed.x, groups), isAll: true };
    const landmarks = landmarksAt(shuffled(groups.length, seed).subarray(0, PILOT_LANDMARKS));
    const coefficients = yield* workspace.scoped(
      fitOnLandmarks(workspace, surveyed, landmarks, metric, ridge, () => {}),
    );
    const pilot = { landmarks, kernels: [{ ...metric, coefficients }], intercepts: centred(surveyed).means };
    const errors = new Float64Array(surveyed.weights.length);
    yield* loadAutoEvaluator(workspace, pilot)(surveyed.x, (row, outputs) => {
      for (const [output, targets] of surveyed.targets.entries())
        errors[row] += surveyed.weights[row] * (outputs[output] - targets[row]) ** 2;
    });
    const floor = (0.1 * sum(errors)) / groups.length || 1;
    const needs = Float64Array.from(groups, (rows) => sum(pick(errors, rows)) + floor);
    return { landmarks: landmarksAt(shuffledByWeight(needs, seed).subarray(0, most)), isAll: false };
  }

  function* fitRows(
    examples: Examples,
    learnt: Learnt[],
    onShare: (share: number) => void,
  ): Work<{ decision: KernelSum; isAll: boolean }> {
    const sample = selectMatrixRows(examples.x, shuffled(examples.weights.length, seed).subarray(0, 200)) as Dense;
    const metrics = learnt.map((each) => metricOf(each, sample));
    const most = Math.min(mostLandmarks(all.x.shape), enoughLandmarks(examples.weights.length, learnt));
    // The kernels share their landmarks: the means of two groupings could differ by one row.
    const { landmarks, isAll } = yield* workspace.scoped(
      sampleLandmarksByResidual(examples, metrics[1], learnt[1].ridge, most),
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
    return { decision: { landmarks, kernels, intercepts: centred(examples).means }, isAll };
  }

  return {
    *tryOn(rows, onShare) {
      const examples = selectExamples(all, rows);
      const sample = learningSample(examples, deriveSeed(seed, history[0].length));
      const learnt: Learnt[] = [];
      for (const [at, form] of forms.entries()) {
        learnt.push(yield* learnMetric(workspace, sample, form));
        history[at].push(learnt[at]);
        onShare((at + 1) / forms.length / 2);
      }
      return (yield* fitRows(examples, learnt, (share) => onShare((1 + share) / 2))).decision;
    },
    *finish(onShare) {
      const learnt: Learnt[] = [];
      for (const [at, form] of forms.entries()) {
        learnt.push(
          history[at].length > 0
            ? meanOfLearnt(history[at])
            : yield* learnMetric(workspace, learningSample(all, seed), form),
        );
      }
      const { decision, isAll } = yield* fitRows(all, learnt, onShare);
      const kernels = learnt.map(({ moments, leverage, ...chosen }) => chosen);
      return {
        decision,
        chosen: { method: isAll ? 'all-points' : 'some-points', points: decision.landmarks.shape[0], kernels },
        warnings: [],
      };
    },
  };
}

/** An SVM of each class against the rest, or for a regression ODM. */
export function linearLearner(workspace: Workspace, all: TrainingSet<Labelled>, seed: number): Learner {
  const given: MachineSpec =
    all.task === 'regression'
      ? { model: 'odm', kernel: 'linear' }
      : { model: 'svm', kernel: 'linear', multiclass: 'one-vs-rest' };
  function* fitRows(
    set: TrainingSet<Labelled>,
    onProgress: (share: number) => void,
  ): Work<{ decision: LinearDecision; warnings: string[] }> {
    const spec = fill(given, set);
    const [fits] = yield* workspace.scoped(fitOutputs(workspace, set, [spec], { seed, onProgress }));
    const warnings = allConverged(fits)
      ? []
      : ["The linear fit did not converge. Give `model: 'svm'` to choose its settings."];
    return { decision: linearDecision(boundariesOf(fits), set.matrix.shape[1], set.matrix), warnings };
  }
  return {
    *tryOn(rows, onShare) {
      return (yield* fitRows(selectTrainingRows(all, rows), onShare)).decision;
    },
    *finish(onShare) {
      return { ...(yield* fitRows(all, onShare)), chosen: { method: 'linear', points: 0, kernels: [] } };
    },
  };
}
