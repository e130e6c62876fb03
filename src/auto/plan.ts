import { pick } from '../base/vectors.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { Labelled } from '../model/targets.ts';
import { strataOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { splitterOfSet } from '../model/training-set.ts';
import type { Budget } from './effort.ts';
import type { MemberName } from './members/all.ts';
import { WIDEST } from './spec.ts';
import { additiveTrainer } from './trainers/additive.ts';
import { kernelTrainer } from './trainers/kernel.ts';
import { linearTrainer, wordsTrainer } from './trainers/linear.ts';
import type { Lesson, MemberTrainer, TrainerMaker } from './trainers/member-trainer.ts';
import { treesTrainer } from './trainers/trees.ts';

const FOLDS = 5;
/** A large table holds out about this many rows, and trains on the rest. */
const MOST_HELD_OUT = 20_000;
/** With more rows, a linear model of numbers and categories adds nothing to the trees, and its matrix doubles the memory. */
const MOST_LINEAR_ROWS = 100_000;

/** The splits that every member is tried on, and those for the members that earn weight there. */
export function stagesOf(
  set: TrainingSet<Labelled>,
  { trialRows, heldOutRows }: Budget,
  seed: number,
  isLinearAlone: boolean,
): Split[][] {
  const rows = set.weights.length;
  const splitter = splitterOfSet(set);
  const count = Math.min(splitter.mostFolds, Math.max(FOLDS, Math.round(rows / MOST_HELD_OUT)));
  if (count < 2) return [];
  const classCount = (some: Int32Array): number => new Set(pick(strataOf(set, rows), some)).size;
  // The last folds of a time series have the most rows to train on.
  const splits = (count > FOLDS ? [splitter.holdOut(1 / count, seed)] : splitter.folds(count, seed))
    .filter(
      ({ train, test }) => train.length > 1 && test.length > 0 && (set.task === 'regression' || classCount(train) > 1),
    )
    .reverse();
  const foldsFor = (wanted: number): number => Math.ceil((wanted * count) / rows);
  // One member has no rivals to be weighed against, and its calibration has only two numbers.
  if (isLinearAlone) return [splits.slice(0, foldsFor(trialRows))].filter(({ length }) => length > 0);
  const stages = [splits.slice(0, foldsFor(trialRows)), splits.slice(foldsFor(trialRows), foldsFor(heldOutRows))];
  return stages.filter(({ length }) => length > 0);
}

/** Rows of free text alone, or of very many columns, which a linear model suits best. */
export function isForLinearAlone({ preparation: { width, encodings } }: TrainingSet<Labelled>): boolean {
  return width > WIDEST || encodings.filter(({ kind }) => kind === 'words').length === width;
}

/** The members to try. The first is the one to trust where no rows can be held out. */
export function trainersFor(
  lesson: Lesson,
  isLinearAlone: boolean,
  allows: (kind: MemberName) => boolean,
): MemberTrainer[] {
  if (lesson.monotone.size > 0) return [treesTrainer(lesson)];
  const hasWords = lesson.set.preparation.encodings.some(({ kind }) => kind === 'words');
  const makeLinear = (): MemberTrainer =>
    hasWords && lesson.set.task === 'classification' ? wordsTrainer(lesson, true) : linearTrainer(lesson);
  if (isLinearAlone) return [makeLinear()];
  const made = (kind: MemberName, make: TrainerMaker): MemberTrainer | undefined =>
    allows(kind) ? make(lesson) : undefined;
  const additive = made('additive', additiveTrainer);
  // On numbers and categories alone, the curves can do all that a linear model can.
  const needsLinear = hasWords || (!additive && lesson.set.views.count <= MOST_LINEAR_ROWS);
  const linear = needsLinear ? made('linear', makeLinear) : undefined;
  return [made('kernel', kernelTrainer), made('trees', treesTrainer), additive, linear].filter(
    (each) => each !== undefined,
  );
}
