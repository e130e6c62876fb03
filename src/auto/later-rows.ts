import { describeColumn } from '../base/messages.ts';
import { concatenated, pick } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { carriedOn } from '../data/encoders/date.ts';
import { originsOf } from '../data/preparation/origins.ts';
import { inputsOf } from '../data/schema/schema.ts';
import { byTime } from '../data/splits/by-time.ts';
import type { Split, Splitter } from '../data/splits/splitter.ts';
import { quantileOfSorted, sortedMargins } from '../margin/order.ts';
import { weightByClass } from '../model/class-weights.ts';
import { heldOutRows } from '../model/held-out.ts';
import { timesIn } from '../model/label-scale.ts';
import type { Labelled } from '../model/targets.ts';
import { strataOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet } from '../model/training-set.ts';
import type { Budget } from './effort.ts';
import { Pilot, withBlank } from './pilot.ts';
import type { Lesson } from './trainers/member-trainer.ts';

/** The rows make this many spans of time. */
export const SPANS = 5;
/** A large table holds out about this many rows. */
const MOST_HELD_OUT = 20_000;
/** A class of this share must be on both sides of the split, unless the time was named. */
const COMMON_CLASS = 0.1;

const CLEARLY_BETTER = 0.9;

/** How a table in order of time is validated. */
export interface Timeline {
  /** The time's place in the coded view, unless it was given apart from the columns. */
  column?: number;
  times: Float64Array;
  /** The latest first. Each trains on all that came before its rows. */
  splits: Split[];
  notices: string[];
}

/** In place: a row with no time, or with a placeholder far from all the others, takes that of the row before it. */
function withoutGaps(times: Float64Array): Float64Array {
  const known = sortedMargins(times.filter(Number.isFinite));
  const [first, last] = [0.05, 0.95].map((share) => quantileOfSorted(known, share));
  const isReal = (time: number): boolean => carriedOn(time, first, last) === time;
  let before = times.find(isReal) ?? 0;
  for (let row = 0; row < times.length; row++) before = times[row] = isReal(times[row]) ? times[row] : before;
  return times;
}

/** A small table holds out more of its rows, and its last fifth in two halves, so that a late change is seen by some fit. */
function lastSpans(splitter: Splitter, rows: number, { trialRows }: Budget, seed: number): Split[] {
  if (rows > SPANS * MOST_HELD_OUT) return [splitter.holdOut(MOST_HELD_OUT / rows, seed)];
  if (rows >= SPANS * trialRows) return splitter.folds(SPANS - 1, seed).slice(-1);
  if (splitter.mostFolds < 2 * SPANS - 1) return splitter.folds(SPANS - 1, seed).slice(-2);
  const [first, second, ...last] = splitter.folds(2 * SPANS - 1, seed).slice(-4);
  return [{ train: first.train, test: concatenated([first.test, second.test]).sort() }, ...last];
}

/** Rows that were gathered class after class are in order of time, but their last ones are no sample of what is to come. */
function hasCommonClasses(set: TrainingSet<Labelled>, splits: readonly Split[]): boolean {
  if (set.task === 'regression') return true;
  const sides = [splits[splits.length - 1].train, heldOutRows(splits)].map(
    (rows) => new Set(pick(set.classIndex, rows)),
  );
  return weightByClass(set, set.weights).every((total, index) =>
    sides.every((side) => side.size > 1 && (total < COMMON_CLASS * set.weights.length || side.has(index))),
  );
}

export function timelineOf(set: TrainingSet<Labelled>, budget: Budget, seed: number): Timeline | undefined {
  const [inputs, rows, named] = [inputsOf(set.preparation.schema ?? []), set.views.count, set.relations()];
  const input = inputs.findIndex(({ role }) => role === 'time');
  const found = input < 0 ? -1 : set.views.coded.findIndex((own) => own.input === input && own.kind === 'numbers');
  const column = found < 0 ? undefined : found;
  // A trend must be in the coded column's unit, since predicting has only that.
  const times = found < 0 ? named.times : withoutGaps(timesIn(set.views.coded, found, rows));
  if (!times) return undefined;
  // The later rows of a guessed group, such as a store, are just what the model will be asked about.
  const splitter = byTime(strataOf(set, rows), named.times ?? times, named.times && named.units);
  if (splitter.mostFolds < SPANS - 1) return undefined;
  const splits = lastSpans(splitter, rows, budget, seed)
    .filter(
      ({ train, test }) =>
        test.length > 0 && new Set(pick(strataOf(set, rows), train)).size > Number(set.task !== 'regression'),
    )
    .reverse();
  if (splits.length === 0 || !(named.times || hasCommonClasses(set, splits))) return undefined;
  const notices = named.times
    ? []
    : [
        `The rows are in order of ${describeColumn(inputs[input].name)}, so the model's choices and its estimate were made on later rows. Turn that off with \`time: false\`.`,
      ];
  return { column, times, splits, notices };
}

/**
 * The lesson for a table in order of time. Members that see the time answer every later row as if it were of the last
 * training day, which is right after a lasting change and wrong after a passing one. They see it only where that clearly helped.
 */
export async function withTimeIfItHelps(lesson: Lesson, timeline: Timeline | undefined): Promise<Lesson> {
  const { set, seed, options } = lesson;
  if (timeline?.column === undefined) return lesson;
  const { column, times } = timeline;
  const pilot = new Pilot(set, times, seed);
  const splits = pilot.splits(2 * SPANS - 1, 4);
  if (splits.length === 0) return lesson;
  const helps = await pilot.run(options, function* (workspace): Work<boolean> {
    const seen = yield* pilot.tryOn(workspace, pilot.set, splits);
    return seen.loss < CLEARLY_BETTER * (yield* pilot.tryOn(workspace, pilot.set, splits, column)).loss;
  });
  if (helps) return lesson;
  const hidden = [originsOf(set.preparation).inputOf.indexOf(set.views.coded[column].input)];
  return { ...lesson, hidden, set: changedSet(set, { views: withBlank(set.views, column) }) };
}
