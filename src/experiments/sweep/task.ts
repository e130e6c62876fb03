import * as z from 'zod/mini';
import { errorInData, type InputError } from '../../base/errors.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { computeTraining } from '../../compute/training.ts';
import { applyPreparation } from '../../data/preparation/apply.ts';
import { stratifiedFolds } from '../../data/splits/stratified.ts';
import { totalVariance } from '../../data/statistics.ts';
import { fill } from '../../kernel-machines/defaults.ts';
import { DIRECT_MAX_ROWS } from '../../kernel-machines/plan/methods.ts';
import type { FilledMachineSpec } from '../../kernel-machines/spec.ts';
import type { TrainOptions } from '../../model/options.ts';
import { positive, SCALE, share } from '../../model/spec-check.ts';
import { prepareTraining, type TrainingSet } from '../../model/training-set.ts';
import type { Task, TaskData, TaskKind } from '../../selection/task.ts';
import { FIELDS, listOf } from '../../selection/task-fields.ts';
import { choicesOf, leastPositions } from './choices.ts';
import { measure, type SignedRows } from './measure.ts';
import type { PointWithMargins, SweepCurve, SweepPoint, SweepProtocol } from './result.ts';
import { groupFolds } from './rows.ts';
import { shortNumber } from './summary.ts';

/** Sweep one two-class problem. */
export interface SweepTask extends SweepProtocol, Task<SweepCurve> {
  kind: 'sweep';
  testDataset: number;
  /** Ascending. */
  deltas?: number[];
  /** Distances are measured in this, so that images can stay bytes; 1 by default. */
  unit?: number;
  /** One for each training row. */
  groups?: number[];
}

function checkSize({ data, classes }: TaskData, set: TrainingSet, folds: number): void {
  const refusal = (problem: string): InputError => errorInData(data, problem);
  if (classes.length !== 2) {
    throw refusal(
      `a sweep is of two classes, but there are ${classes.length}: ${listed(classes.map(describeValue))}. ` +
        'Keep the rows of two, or sweep every pair with "marginkit reproduce delta-sweep FILE".',
    );
  }
  if (set.weights.length > DIRECT_MAX_ROWS) {
    throw refusal(
      `a sweep takes at most ${DIRECT_MAX_ROWS} training rows, since each is also a feature, but there are ` +
        `${set.weights.length}. Add \`rows: 1000\` to take a random sample.`,
    );
  }
  for (const [index, label] of classes.entries()) {
    const count = set.classIndex.filter((own) => own === index).length;
    if (count === 0)
      throw refusal(`the class ${describeValue(label)} has no row with a weight above 0. A sweep needs both.`);
    if (count === 1 && folds > 0)
      throw refusal(
        `the class ${describeValue(label)} has one row, which cannot be held out. Add rows, or use \`folds: 0\`.`,
      );
  }
}

/** Powers of 2, from where φ is nearly linear in the distance to where each row sees only itself. */
function defaultDeltas({ matrix, weights }: TrainingSet, { gamma }: FilledMachineSpec): number[] {
  const typicalDistance = gamma ? 2 / gamma : Math.sqrt(2 * totalVariance(matrix, weights));
  const unit = typicalDistance > 0 && Number.isFinite(typicalDistance) ? -Math.round(Math.log2(typicalDistance)) : 0;
  return Array.from({ length: 11 }, (_, step) => 2 ** (unit + step - 4));
}

function warningsOf(points: SweepPoint[], tol: number): string[] {
  const unfinished = points.filter(({ converged }) => !converged);
  if (unfinished.length === 0) return [];
  const where = listed(unfinished.map(({ delta }) => shortNumber(delta)));
  const gap = Math.max(...unfinished.map((point) => point.gap)).toPrecision(2);
  return [
    `Training did not converge at δ = ${where}: the duality gap is up to ${gap} against a tol of ${tol}. ` +
      'Lower `C`, or raise `tol`.',
  ];
}

function edgeNotices(points: SweepPoint[]): string[] {
  const best = leastPositions(points.map(({ testError }) => testError));
  if (points.length < 2 || best.some((at) => at > 0 && at < points.length - 1)) return [];
  return ['The test error is least at an end of the grid, so a better δ may lie beyond it.'];
}

const signs = (index: Int32Array): Float64Array => Float64Array.from(index, (own) => (own < 0 ? 0 : 2 * own - 1));

/** Preparation is fitted once, on all training rows: it reads no label, and the folds then share their distances. */
export async function sweepCurve(
  task: SweepTask,
  train: TaskData,
  options: TrainOptions,
  test: TaskData,
): Promise<SweepCurve<PointWithMargins>> {
  const { folds, seed, groups } = task;
  const set = prepareTraining(train.data, task.scale, train);
  checkSize(train, set, folds);
  const prepared = applyPreparation(set.preparation, test.data);
  const testRows = test.classIndex.length;
  const tested: SignedRows = {
    matrix: prepared.matrix,
    y: signs(test.classIndex),
    weights: test.data.weights ?? new Float64Array(testRows).fill(1),
  };
  const present = groups?.filter((_, row) => train.data.weights?.[row] !== 0);
  const machine = fill({ kernel: 'linear', ...(task.machine ?? { model: 'svm', C: task.C }), tol: task.tol }, set);
  const plan = {
    seed,
    machine,
    unit: task.unit ?? 1,
    deltas: task.deltas ?? defaultDeltas(set, machine),
    rowFolds: folds > 0 ? stratifiedFolds(set.classIndex, folds, seed) : [],
    groupFolds: folds > 0 && present ? groupFolds(set.classIndex, present, folds) : [],
    onShare: (fraction: number) => options.onProgress?.({ stage: 'sweeping', fraction }),
  };
  const rows = { matrix: set.matrix, y: signs(set.classIndex), weights: set.weights };
  const points = await computeTraining(options, (workspace) => measure(workspace, plan, rows, tested));
  return {
    classes: train.classes,
    rows: set.weights.length,
    testRows,
    points,
    choices: choicesOf(points),
    warnings: warningsOf(points, task.tol),
    notices: [...set.notices, ...prepared.notices, ...edgeNotices(points)],
  };
}

export const withoutMargins = (curve: SweepCurve<PointWithMargins>): SweepCurve => ({
  ...curve,
  points: curve.points.map(({ margins, ...point }) => point),
});

export const sweepKind: TaskKind<SweepTask> = {
  shape: {
    C: positive(),
    machine: z.optional(FIELDS.spec),
    scale: SCALE.schema,
    tol: share(),
    folds: FIELDS.count,
    deltas: z.optional(listOf(positive())),
    unit: z.optional(positive()),
    groups: z.optional(z.array(z.number())),
  },
  run: async (task, train: TaskData, options, test: TaskData = train) =>
    withoutMargins(await sweepCurve(task, train, options, test)),
};
