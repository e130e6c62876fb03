import { shuffled, shuffledByWeight } from '../../base/random.ts';
import { pick, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Examples } from './examples.ts';
import { centred, selectExamples } from './examples.ts';
import type { Dense, KernelMetric, KernelSum, KernelTerm } from './kernel-sum.ts';
import { loadKernelSum, transformed } from './kernel-sum.ts';
import { landmarksOf, nearGroups } from './landmarks.ts';
import { fitOnLandmarks, unexplainedShare } from './least-squares.ts';
import type { Learnt } from './metric.ts';
import { metricOf } from './metric.ts';

/** How much of what the landmarks cannot express joins the ridge. */
const UNEXPLAINED_IN_RIDGE = 0.1;
/** A model on this many landmarks is tried on up to that many rows, to see where landmarks are needed. */
const [PILOT_LANDMARKS, SURVEYED_ROWS] = [250, 20_000];

/** Three for each degree of freedom. A noisy table gets a smooth fit, which has few. */
const enoughLandmarks = (rows: number, learnt: readonly Learnt[]): number =>
  Math.max(300, Math.round(3 * rows * Math.max(...learnt.map(({ leverage }) => leverage))));

/** Where not every group gets a landmark, those that a small model gets wrong are likelier to: they lie where detail is needed. */
function* sampleLandmarksByResidual(
  workspace: Workspace,
  examples: Examples,
  metric: KernelMetric,
  ridge: number,
  most: number,
  seed: number,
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
  const coefficients = yield* workspace.scoped(fitOnLandmarks(workspace, surveyed, landmarks, metric, ridge, () => {}));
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

/** Fits each kernel by itself to all the examples, on up to `most` landmarks. */
export function* fitKernels(
  workspace: Workspace,
  examples: Examples,
  learnt: readonly Learnt[],
  { most, seed, onShare }: { most: number; seed: number; onShare: (share: number) => void },
): Work<KernelSum> {
  const rows = examples.weights.length;
  const sample = selectMatrixRows(examples.x, shuffled(rows, seed).subarray(0, 200)) as Dense;
  const metrics = learnt.map((each) => metricOf(each, sample));
  // The kernels share their landmarks: the means of two groupings could differ by one row.
  const landmarks = yield* workspace.scoped(
    sampleLandmarksByResidual(
      workspace,
      examples,
      metrics[0],
      learnt[0].ridge,
      Math.min(most, enoughLandmarks(rows, learnt)),
      seed,
    ),
  );
  const kernels: KernelTerm[] = [];
  for (const [at, metric] of metrics.entries()) {
    const unexplained = yield* workspace.scoped(unexplainedShare(workspace, sample, landmarks, metric));
    const ridge = learnt[at].ridge + UNEXPLAINED_IN_RIDGE * unexplained;
    const work = fitOnLandmarks(workspace, examples, landmarks, metric, ridge, (share) =>
      onShare((at + share) / metrics.length),
    );
    kernels.push({ ...metric, coefficients: yield* workspace.scoped(work) });
  }
  return { landmarks, kernels, intercepts: centred(examples).means };
}
