import { deriveSeed } from '../base/random.ts';
import { addScaled, pick, range, scaled, sum } from '../base/vectors.ts';
import { compute } from '../compute/pool.ts';
import type { Views } from '../data/preparation/views.ts';
import { classFactors, weightByClass } from '../model/class-weights.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { calibrated, decodingOf } from '../model/decoders/decoder.ts';
import type { Answered } from '../model/fit-offsets.ts';
import { fitSpread } from '../model/fit-spread.ts';
import { metricValue } from '../model/metrics.ts';
import type { Estimate } from '../model/model.ts';
import { monotoneSigns } from '../model/monotone.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import { heldOutRecord } from '../model/reference.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet } from '../model/training-set.ts';
import { planLabel } from './amounts.ts';
import type { Blend } from './blend.ts';
import { blended, blendedAsync, decode, ONE_OUTPUT_A_CLASS } from './blend.ts';
import type { Winner } from './contest.ts';
import { holdContest } from './contest.ts';
import { BUDGETS } from './effort.ts';
import { timelineOf, withTimeIfItHelps } from './later-rows.ts';
import type { MemberName } from './members/all.ts';
import { kindOf } from './members/all.ts';
import { isForLinearAlone, stagesOf, trainersFor } from './plan.ts';
import { rowsToFit, standardised } from './rows.ts';
import type { FilledAutoSpec } from './spec.ts';
import { TrainedAuto } from './trained-auto.ts';
import type { LearntGroups } from './trainers/groups.ts';
import { learnGroups } from './trainers/groups.ts';
import type { Finished, Lesson, OnShare } from './trainers/member-trainer.ts';
import { learnTexts } from './trainers/text.ts';

/** Logistic functions this far down are exponentials, which makes the one-vs-rest decoder a softmax. */
const SOFTMAX_OFFSET = -100;

/** How the class weights move the logits, so that the greatest is the cheapest answer, and how to get the probabilities back. */
function decodingFor(spec: FilledAutoSpec, set: TrainingSet): { moves: Float64Array; decoding: Decoding } {
  const [{ classes }, totals, classWeight] = [set, weightByClass(set, set.weights), spec.classWeight ?? null];
  const logs = Float64Array.from(classFactors(classes, totals, classWeight), (factor, index) =>
    totals[index] > 0 ? Math.log(factor) : 0,
  );
  const moves = classes.length === 2 ? Float64Array.of(logs[1] - logs[0]) : logs;
  const sigmoids = Float64Array.from(
    [...moves].flatMap((move) => [1, (classes.length > 2 ? SOFTMAX_OFFSET : 0) - move]),
  );
  const absent = [...classes.keys()].filter((index) => totals[index] === 0);
  return { moves, decoding: calibrated(decodingOf(ONE_OUTPUT_A_CLASS, classes.length, absent), sigmoids, classWeight) };
}

/** Fits each trainer that won to all the rows. The greatest share comes first. */
async function finishWinners(
  winners: readonly Winner[],
  onShare: OnShare,
): Promise<(Finished & Pick<Winner, 'weight' | 'share'>)[]> {
  const trainers = [...new Set(winners.map(({ trainer }) => trainer))];
  const members = [];
  for (const [at, trainer] of trainers.entries()) {
    const weights = new Float64Array(trainer.styles);
    let share = 0;
    for (const winner of winners.filter((each) => each.trainer === trainer)) {
      weights[winner.style] = winner.weight;
      share += winner.share;
    }
    const finished = await trainer.finish(scaled(weights, 1 / sum(weights)), (own) =>
      onShare((at + own) / trainers.length),
    );
    members.push({ ...finished, weight: sum(weights), share });
  }
  return members.sort((a, b) => b.share - a.share);
}

async function groupsOf(
  lesson: Lesson,
  mixture: Pick<Blend, 'members' | 'offsets'>,
  views: Views,
  heldOut: Answered,
): Promise<LearntGroups> {
  const final = { rows: range(views.count), outputs: await blendedAsync(mixture, views, lesson.options) };
  return compute({ threads: 1, signal: lesson.options.signal }, () => learnGroups(lesson, final, heldOut));
}

function estimateFrom(predictions: Predictions, set: TrainingSet<Labelled>, rows: Int32Array): Estimate {
  const weights = pick(set.weights, rows);
  if (set.task === 'regression') {
    const outcome = { ...predictions, weights, values: pick(set.values, rows) };
    return { metric: 'r2', value: metricValue('r2', outcome), rows: rows.length };
  }
  const outcome = { ...predictions, weights, truth: pick(set.classIndex, rows), classCount: set.classes.length };
  return { metric: 'accuracy', value: metricValue('accuracy', outcome), rows: rows.length };
}

/** `allows` can leave a kind of member out, to measure what it is worth. */
export async function trainAuto(
  spec: FilledAutoSpec,
  given: TrainingSet<Labelled>,
  options: TrainOptions,
  allows = (_: MemberName): boolean => true,
): Promise<TrainedAuto> {
  const set = rowsToFit(spec, given);
  let fraction = 0;
  const between =
    (from: number, to: number): OnShare =>
    (share) => {
      fraction = Math.max(fraction, from + (to - from) * share);
      options.onProgress?.({ stage: 'training', fraction });
    };
  const [classCount, { effort }, seed] = [classesOf(set).length, spec, deriveSeed(options.seed ?? 0)];
  const timeline = timelineOf(set, BUDGETS[effort], seed);
  const label = set.task === 'regression' ? await planLabel(spec, set, timeline, seed, options) : undefined;
  const standard = standardised(label?.set ?? set);
  const whole: Lesson = {
    set: standard.set,
    outputs: classCount > 2 ? classCount : 1,
    monotone: monotoneSigns(spec.monotone, set),
    effort,
    budget: BUDGETS[effort],
    seed,
    options,
  };
  const lesson = await withTimeIfItHelps(whole, timeline);
  const isPlain = lesson.monotone.size === 0 && isForLinearAlone(set);
  const { texts, views } = isPlain ? { texts: [], views: lesson.set.views } : await learnTexts(lesson, between(0, 0.1));
  const trainers = trainersFor({ ...lesson, set: changedSet(lesson.set, { views }) }, isPlain, allows);
  const stages = timeline ? [timeline.splits] : stagesOf(set, lesson.budget, lesson.seed, isPlain);
  const { winners, offsets, rows, outputs, plainOutputs } = await holdContest(
    lesson,
    trainers,
    stages,
    between(fraction, 0.75),
  );
  const finished = await finishWinners(winners, between(0.75, 1));

  const members = finished.map(({ fitted, weight }) => ({ ...fitted, weight }));
  const ofGroups =
    views.group && (await groupsOf(lesson, { members, offsets }, views, { rows, outputs: plainOutputs }));

  const { unit } = standard;
  const { moves, decoding } =
    set.task === 'regression'
      ? { moves: Float64Array.of(standard.origin), decoding: decodingOf(spec, 0) }
      : decodingFor(spec, set);
  const blend = {
    members: members.map((member) => ({ ...member, weight: unit * member.weight })),
    texts: members.some((member) => kindOf(member).view === 'coded') ? texts : [],
    groups: ofGroups && { ...ofGroups.groups, values: scaled(ofGroups.groups.values, unit) },
    offsets: addScaled(moves.slice(), unit, offsets),
    decoding,
  };
  const inUnits = (sums: Float64Array): Float64Array =>
    blended({ members: [{ weight: unit }], offsets: moves }, [sums]);
  const settled = label?.settle(rows, inUnits(outputs));
  const answersOf = (some: Answered): Predictions =>
    decode(decoding, settled?.answersOf(some.rows, inUnits(some.outputs)) ?? inUnits(some.outputs));
  const predictions = answersOf({ rows, outputs });
  const estimate =
    rows.length > 0
      ? {
          ...estimateFrom(predictions, set, rows),
          ...(timeline && { isForLaterRows: true }),
          ...(ofGroups && {
            knownGroups: estimateFrom(answersOf(ofGroups.ofKnown), set, ofGroups.ofKnown.rows).value,
          }),
        }
      : null;
  const warnings = finished.flatMap((member) => member.warnings ?? []);
  const notices = estimate
    ? [...set.notices, ...(timeline?.notices ?? [])]
    : [...set.notices, 'No rows could be held out, so there is no estimate, and probabilities are not calibrated.'];
  const converged = warnings.length === 0;
  const fit = { objective: null, gap: null, converged, supportVectors: null, warnings, notices, estimate };
  const chosen = {
    members: finished.map(({ fitted: { kind }, share, details }) => ({ kind, weight: share, ...details })),
    ...settled?.chosen,
  };
  const core = { spec: { ...spec, chosen }, classes: classesOf(set), preparation: set.preparation, fit };
  const known = ofGroups?.ofKnown;
  const heldOut = estimate && {
    ...heldOutRecord(set, rows, predictions),
    ...(set.task === 'regression' &&
      known?.rows.length && { spreadInGroups: fitSpread(set, known.rows, answersOf(known).scores) }),
  };
  between(1, 1)(1);
  return new TrainedAuto({ ...core, reference: { labelScale: settled?.scale, heldOut: heldOut ?? undefined } }, blend);
}
