import { InputError } from '../data/errors.ts';
import { aboutData, describeValue } from '../data/messages.ts';
import type { Scale } from '../data/preparation.ts';
import { familyOf, type Spec } from '../families/registry.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { prepareTraining, type TrainingSet } from '../model/training-set.ts';
import type { FoldScore, FoldTask, Measured, TaskData } from './fold-task.ts';
import { candidatesOf } from './grid.ts';
import { METRICS, type Metric } from './metrics.ts';

export interface SearchOptions {
  /** How many stratified folds to validate on; 5 by default. */
  folds?: number;
  /** What to choose by; `accuracy` by default. */
  metric?: Metric;
}

/** A candidate's means over the folds. */
export interface TrialResult {
  spec: Spec;
  /** The chosen metric; null where the candidate could not be trained. */
  value: number | null;
  accuracy: number | null;
}

export interface SearchResult {
  model: Model;
  best: TrialResult & { value: number; accuracy: number };
  trials: TrialResult[];
  /** How many were used. */
  folds: number;
  warnings: string[];
}

export function checkSearchOptions({ folds = 5, metric = 'accuracy' }: SearchOptions): Required<SearchOptions> {
  if (!METRICS.includes(metric)) {
    throw new InputError(`metric: expected one of ${METRICS.join(', ')} but found ${describeValue(metric)}.`);
  }
  if (!Number.isInteger(folds) || folds < 2) {
    throw new InputError(`folds: expected a whole number of 2 or more but found ${describeValue(folds)}.`);
  }
  return { folds, metric };
}

function classCounts({ classes, index }: TaskData): number[] {
  const counts = classes.map(() => 0);
  for (const position of index) counts[position]++;
  return counts;
}

/** Any metric but accuracy says nothing on a fold of one class, so there are only as many folds as can hold two. */
function usableFolds(whole: TaskData, { folds, metric }: Required<SearchOptions>): number {
  const [, secondLargest] = classCounts(whole).sort((a, b) => b - a);
  return Math.min(folds, metric === 'accuracy' ? whole.index.length : Math.max(2, secondLargest));
}

/** Every fold must leave two classes to train on. */
export function requireRowsPerClass(whole: TaskData, least: number, purpose: string): void {
  const { data, classes } = whole;
  const counts = classCounts(whole);
  if (counts.filter((count) => count >= least).length >= 2) return;
  const rare = counts.findIndex((count) => count < least);
  const problem = `${purpose} needs at least ${least} rows of each class, but ${describeValue(classes[rare])} has ${counts[rare]}.`;
  throw new InputError(aboutData(data, problem));
}

const mean = (values: number[]): number => values.reduce((total, value) => total + value, 0) / values.length;

export const meanOverFolds = (scores: Measured[]): Pick<Measured, 'value' | 'accuracy'> => ({
  value: mean(scores.map(({ value }) => value)),
  accuracy: mean(scores.map(({ accuracy }) => accuracy)),
});

/** Cross-validates every candidate, and trains the best on all the rows. A tie goes to the earlier candidate. */
export async function search(
  whole: TaskData,
  given: Spec[],
  protocol: Required<SearchOptions> & { seed: number },
  runFolds: (tasks: FoldTask[]) => Promise<FoldScore[][]>,
  options: TrainOptions,
): Promise<SearchResult> {
  const { metric, seed } = protocol;
  const folds = usableFolds(whole, protocol);
  const sets = new Map<Scale, TrainingSet>();
  const setFor = (spec: Spec): TrainingSet => {
    const scale = familyOf(spec.model).scale(spec);
    const set = sets.get(scale) ?? prepareTraining(whole.data, scale, whole);
    sets.set(scale, set);
    return set;
  };
  const candidates = candidatesOf(given, setFor);
  const groups = new Map<string, Spec[]>();
  for (const spec of candidates) {
    const key = familyOf(spec.model).sharingKey(spec);
    if (!groups.get(key)?.push(spec)) groups.set(key, [spec]);
  }
  const tasks = [...groups.values()].flatMap((specs) =>
    Array.from(
      { length: folds },
      (_, fold): FoldTask => ({ kind: 'fold', dataset: 0, specs, fold, folds, metric, seed }),
    ),
  );

  const scores = new Map(candidates.map((spec): [Spec, FoldScore[]] => [spec, []]));
  for (const [task, results] of (await runFolds(tasks)).entries()) {
    for (const [at, score] of results.entries()) scores.get(tasks[task].specs[at])?.push(score);
  }
  const warnings = new Set<string>();
  if (folds < protocol.folds)
    warnings.add(`Used ${folds} folds, since there are too few rows of a class for ${protocol.folds}.`);
  let best: SearchResult['best'] | undefined;
  let failure: string | undefined;
  const trials = [...scores].map(([spec, results]): TrialResult => {
    const scored = results.filter((score) => 'value' in score);
    failure ??= results.find((score) => 'failure' in score)?.failure;
    if (scored.length < results.length) return { spec, value: null, accuracy: null };
    if (scored.some(({ converged }) => !converged)) {
      warnings.add(
        'Some candidates did not converge, so their validation scores may be off. Raise --tol, or narrow the grid.',
      );
    }
    const trial = { spec, ...meanOverFolds(scored) };
    if (!best || trial.value > best.value + 1e-12) best = trial;
    return trial;
  });
  if (!best) throw new InputError(failure);
  if (failure) warnings.add(`Some candidates were left out. ${failure}`);
  const model = await familyOf(best.spec.model).train(best.spec, setFor(best.spec), { ...options, seed });
  return { model, best, trials, folds, warnings: [...warnings, ...model.fit.warnings] };
}
