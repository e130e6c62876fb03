import { InputError, optionError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { encodeClasses } from '../../data/classes.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import { independentRows, relationsOf } from '../../data/splits/relations.ts';
import { stratifiedSplit } from '../../data/splits/stratified.ts';
import { MAX_REPEATS } from '../../selection/compare.ts';
import { requireRows } from '../../selection/search.ts';
import type { TaskData } from '../../selection/task.ts';
import { selectTaskRows } from '../../selection/task.ts';
import type { StudyContext } from '../study.ts';
import type { ContestTask, EntrantScore } from './task.ts';

export const foldsOf = ({ quick }: StudyContext): number => (quick ? 2 : 5);
export const TUNING_TOL = 1e-2;

/** What one kind of contest adds to the common protocol. */
export type Round = Pick<ContestTask, 'entrants' | 'damage' | 'describesMargins'> &
  Partial<Pick<ContestTask, 'metric' | 'rules'>>;

/** How many splits, and the most training rows. */
interface Size {
  repeats: number;
  rows?: number;
}

/** The scores of one round, by data set, entrant and split. */
export type RoundScores = EntrantScore[][][];

const LEAST_OF_CLASS = 6;

/** Whether two classes have enough rows for a half of up to `trainingRows` to be tuned on. */
export function mayHalve(whole: TaskData, trainingRows: number): boolean {
  const share = Math.min(1, (2 * trainingRows) / whole.classIndex.length);
  const counts = independentRows(whole.classIndex, whole.classes.length, relationsOf(whole.data));
  return counts.filter((count) => share * count >= LEAST_OF_CLASS).length >= 2;
}

/** A set's rows, or a stratified sample whose training half has `trainingRows`. */
function sampled({ train: data }: NamedSet, trainingRows: number, seed: number): TaskData {
  const whole = { data, ...encodeClasses(data) };
  const share = (2 * trainingRows) / whole.classIndex.length;
  const kept = share < 1 ? selectTaskRows(whole, stratifiedSplit(whole.classIndex, share, seed).test) : whole;
  requireRows(kept, LEAST_OF_CLASS, 'this experiment');
  return kept;
}

/** The rows that a study will split in half, again and again. */
export function halvedSets(
  context: StudyContext,
  sets: NamedSet[],
  { repeats, rows = Number.POSITIVE_INFINITY }: Size,
): TaskData[] {
  if (repeats > MAX_REPEATS) throw optionError(`\`repeats\`: expected at most ${MAX_REPEATS} but found ${repeats}.`);
  if (context.ownData && sets[0].test) {
    throw new InputError('This experiment draws its own splits, so it takes no `test`. Put all the rows in one file.');
  }
  return sets.map((set) => sampled(set, rows, context.seed));
}

/** Runs each round on the same half-and-half splits of each set. */
export async function runContests(
  context: StudyContext,
  sets: NamedSet[],
  rounds: Round[],
  size: Size,
): Promise<RoundScores[]> {
  const datasets = halvedSets(context, sets, size);
  const common = {
    kind: 'contest',
    metric: 'accuracy',
    tol: TUNING_TOL,
    folds: foldsOf(context),
    seed: context.seed,
  } as const;
  // Split by split, so that a run of fewer splits is the start of a longer one.
  const tasks = Array.from({ length: size.repeats }, (_, repeat) =>
    datasets.flatMap((_, dataset) =>
      rounds.map((round): ContestTask => ({ ...common, rules: ['metric'], ...round, dataset, repeat })),
    ),
  );
  const results = await context.run('tuning', datasets, tasks.flat());
  const unconverged = results.flat().reduce((total, score) => total + score.unconverged, 0);
  if (unconverged > 0) context.warn(`${counted(unconverged, 'candidate')} had a fit that did not converge.`);
  return rounds.map(({ entrants }, round) =>
    sets.map((_, set) =>
      entrants.map((_, entrant) =>
        tasks.map((_, repeat) => results[(repeat * sets.length + set) * rounds.length + round][entrant]),
      ),
    ),
  );
}
