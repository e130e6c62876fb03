import * as z from 'zod/mini';
import { InputError } from '../../base/errors.ts';
import { shuffled } from '../../base/random.ts';
import { selectMatrixRows, toDense } from '../../data/matrix.ts';
import { checkSpec, familyOf, type Spec } from '../../families/registry.ts';
import { summarizeMargins } from '../../margin/summary.ts';
import { evaluateClasses } from '../../model/evaluation.ts';
import { type Metric, metricValue, recallOf } from '../../model/metrics.ts';
import type { TrainOptions } from '../../model/options.ts';
import { nonNegative, share } from '../../model/spec-check.ts';
import { prepareTraining, type TrainingSet } from '../../model/training-set.ts';
import {
  choose,
  crossValidate,
  meanOverFolds,
  RULE_NAMES,
  type Rule,
  usableFolds,
} from '../../selection/cross-validation.ts';
import { type Measured, runFoldsInTurn } from '../../selection/fold-task.ts';
import { combinations } from '../../selection/grid.ts';
import { drawSplit } from '../../selection/split-task.ts';
import type { Task, TaskData, TaskKind } from '../../selection/task.ts';
import { checkedBy, FIELDS, listOf } from '../../selection/task-fields.ts';
import { type Damage, damaged, minorityOf } from './damage.ts';

/**
 * A model's options, each a value or a list to tune over. Three more stand for options that depend on the
 * training rows: `width` is the RBF kernel's σ in mean distances, `gammaFactor` is γ in units of its default, and
 * `lambdaPerRow` is ODM's λ over the rows of a pair of classes.
 */
export type Entrant = Readonly<Record<string, string | number | readonly number[]>>;

/** Tune each entrant on one half of a data set, and test it on the other. */
export interface ContestTask extends Task<EntrantScore[]> {
  kind: 'contest';
  entrants: Entrant[];
  damage?: Damage;
  metric: Metric;
  /** The ways to choose among an entrant's candidates. */
  rules: Rule[];
  /** The gap at which a fit stops in cross-validation. A chosen candidate is trained to the default one. */
  tol: number;
  folds: number;
  repeat: number;
  describesMargins?: boolean;
}

export interface Tested {
  accuracy: number;
  balancedAccuracy: number;
  minorityRecall: number;
}

/** With `describesMargins`, it has the training margins' deviation over their mean too. */
export type Described = Tested & { variation?: number };

export interface EntrantScore {
  /** For each rule, how its choice does on the test rows. */
  tests: Described[];
  /** Each candidate's cross-validated metric, in thousandths; empty where there is only one. */
  validation: number[];
  /** How many candidates had a fit that did not converge. */
  unconverged: number;
}

/** Enough to estimate a mean distance to about 2%. */
const DISTANCE_ROWS = 200;

function meanDistance({ matrix }: TrainingSet, seed: number): number {
  const { data, shape } = toDense(selectMatrixRows(matrix, shuffled(matrix.shape[0], seed).subarray(0, DISTANCE_ROWS)));
  const [rows, width] = shape;
  let total = 0;
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < i; j++) {
      let squared = 0;
      for (let k = 0; k < width; k++) squared += (data[i * width + k] - data[j * width + k]) ** 2;
      total += Math.sqrt(squared);
    }
  }
  return total / ((rows * (rows - 1)) / 2) || 1;
}

function candidatesOf(entrants: Entrant[], set: TrainingSet, seed: number): Spec[][] {
  const distance = entrants.some((entrant) => 'width' in entrant) ? meanDistance(set, seed) : 1;
  const { gamma } = familyOf('svm').fill({ model: 'svm' }, set) as { gamma: number };
  const pairRows = (2 * set.weights.reduce((total, weight) => total + weight)) / set.classes.length;
  const specOf = ({ width, gammaFactor, lambdaPerRow, ...point }: Record<string, unknown>): Spec => ({
    scale: 'minmax',
    ...point,
    ...(typeof width === 'number' && { gamma: 1 / (2 * (width * distance) ** 2) }),
    ...(typeof gammaFactor === 'number' && { gamma: gammaFactor * gamma }),
    ...(typeof lambdaPerRow === 'number' && { lambda: lambdaPerRow * pairRows }),
  });
  return entrants.map((entrant) => combinations(entrant).map(specOf));
}

function variationOf(margins: number[]): number {
  const { mean, variance } = summarizeMargins(margins);
  return mean > 0 ? Math.sqrt(variance) / mean : 0;
}

async function runContestTask(task: ContestTask, whole: TaskData, options: TrainOptions): Promise<EntrantScore[]> {
  const { metric, tol } = task;
  const { test, seed, ...split } = drawSplit(whole, 0.5, task.seed, task.repeat);
  const minority = minorityOf(whole);
  const train = damaged(split.train, minority, task.damage ?? {}, seed);
  const set = prepareTraining(train.data, 'minmax', train);
  const specs = candidatesOf(task.entrants, set, seed);
  const folds = usableFolds(train, { folds: task.folds, metric, seed });
  const loosened = (spec: Spec): Spec =>
    'tol' in familyOf(spec.model).options(spec.model as string) ? ({ ...spec, tol } as Spec) : spec;
  const byFold = await crossValidate(
    specs.flatMap((candidates) => (candidates.length > 1 ? candidates.map(loosened) : [])),
    { folds, metric, seed },
    (tasks) => runFoldsInTurn(tasks, train, options),
  );
  const scores = byFold.map(meanOverFolds);
  const failed = scores.find((score) => 'failure' in score);
  if (failed) throw new InputError(failed.failure);

  const results: EntrantScore[] = [];
  for (const candidates of specs) {
    const own = scores.splice(0, candidates.length > 1 ? candidates.length : 0) as Measured[];
    let unconverged = own.filter(({ converged }) => !converged).length;
    const chosen = task.rules.map((rule) => Math.max(0, choose(own, rule)));
    const tests = new Map<number, Described>();
    for (const at of new Set(chosen)) {
      const spec = candidates[at];
      const model = await familyOf(spec.model).train(spec, set, { ...options, seed, onProgress: undefined });
      unconverged += Number(!model.fit.converged);
      const outcome = await evaluateClasses(model, test.data, options);
      tests.set(at, {
        accuracy: metricValue('accuracy', outcome),
        balancedAccuracy: metricValue('balanced-accuracy', outcome),
        minorityRecall: recallOf(minority, outcome),
        ...(task.describesMargins && { variation: variationOf(model.margins(train.data)) }),
      });
    }
    const validation = own.map(({ value }) => Math.round(1000 * value));
    results.push({ tests: chosen.map((at) => tests.get(at) as Tested), validation, unconverged });
  }
  return results;
}

function checkEntrant(given: unknown): void {
  const { width, gammaFactor, lambdaPerRow, ...options } = Object(given);
  for (const point of combinations(options)) checkSpec(point);
  const factors = [width, gammaFactor, lambdaPerRow].flat().filter((value) => value !== undefined);
  if (!factors.every((value) => Number.isFinite(value) && value > 0)) throw new InputError('a factor is not positive.');
}

export const contestKind: TaskKind<ContestTask> = {
  shape: {
    entrants: listOf(checkedBy(checkEntrant)),
    damage: z.optional(z.strictObject({ flipped: z.optional(nonNegative()), imbalance: z.optional(nonNegative()) })),
    metric: FIELDS.metric,
    rules: listOf(z.enum(RULE_NAMES)),
    tol: share(),
    folds: FIELDS.count,
    repeat: FIELDS.count,
    describesMargins: z.optional(z.boolean()),
  },
  run: runContestTask,
};
