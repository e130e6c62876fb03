import { addScaled, pick, range, sum } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { inputsOf } from '../data/schema/schema.ts';
import type { Split } from '../data/splits/splitter.ts';
import { heldOutRows } from '../model/held-out.ts';
import type { LabelScale, Trend } from '../model/label-scale.ts';
import { heightsAt, valuesFrom } from '../model/label-scale.ts';
import type { Amounts } from '../model/logarithms.ts';
import {
  areAmounts,
  demandAmounts,
  devianceOf,
  gentleShift,
  leastShift,
  logarithmicScale,
  logarithmsOf,
  skewnessOf,
  withFactor,
} from '../model/logarithms.ts';
import { monotoneSigns } from '../model/monotone.ts';
import type { TrainOptions } from '../model/options.ts';
import { momentsOf, plainErrorsOf } from '../model/regression-errors.ts';
import type { Values } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { withValues } from '../model/training-set.ts';
import type { Timeline } from './later-rows.ts';
import { SPANS } from './later-rows.ts';
import { Pilot } from './pilot.ts';
import type { Chosen, FilledAutoSpec } from './spec.ts';
import type { Series } from './trend.ts';
import { trendOf } from './trend.ts';

const PILOT_FOLDS = 4;
/** Labels that lean less than this have no tail to tame. */
const LEAST_SKEWNESS = 1;
/** A way of fitting must lower the loss of the one that is trusted more to this share. */
const [CLEARLY_PLAIN, CLEARLY_TREND] = [0.95, 0.85];
/** A trend is tried on this many of the last spans, and must help on the last and on most. */
const TRIED_SPANS = 3;

/** A way to fit the label: its logarithm after adding `shift`, if there is one, less a line in time, if it has that. */
interface Way {
  shift?: number;
  hasTrend?: boolean;
  /** Whether the pilot is tried without the time. */
  hidesTime?: boolean;
}

/** Rows, with their times if they are in order of those. */
interface Rows {
  set: TrainingSet<Values>;
  series?: Omit<Series, 'targets' | 'weights'>;
  isInOrder: boolean;
}

/** What the blend is to fit, and the way back. */
export interface LabelPlan {
  set: TrainingSet<Values>;
  /** Takes the blend's outputs for the held-out rows. */
  settle(
    rows: Int32Array,
    outputs: Float64Array,
  ): {
    scale: LabelScale;
    chosen: Pick<Chosen, 'transform' | 'trend'>;
    /** For held-out rows. */
    answersOf(rows: Int32Array, outputs: Float64Array): Float64Array;
  };
}

const truthAt = ({ values, weights }: Amounts, rows: Int32Array): Amounts => ({
  values: pick(values, rows),
  weights: pick(weights, rows),
});

/** The trend is that of the rows `known`. */
function fitted(
  { set, series }: Rows,
  { shift, hasTrend }: Way,
  known: Int32Array,
): { targets: Float64Array; scale: LabelScale } {
  const plain = shift === undefined ? set.values : logarithmsOf(set.values, shift);
  const trend = hasTrend && series ? trendOf({ ...series, targets: plain, weights: set.weights }, known) : undefined;
  const targets = trend && series ? addScaled(plain.slice(), -1, heightsAt(trend, series.times)) : plain;
  const scale = shift === undefined ? { isAmount: areAmounts(set.values) } : logarithmicScale(targets, shift);
  return { targets, scale: { ...scale, ...(trend && { trend }) } };
}

/** Later rows may all lie higher or lower by chance, which is no part of the factor. */
function settled(
  { set, isInOrder }: Rows,
  scale: LabelScale,
  targets: Float64Array,
  rows: Int32Array,
  outputs: Float64Array,
  heights?: Float64Array,
): LabelScale {
  const truth = truthAt(set, rows);
  const drift = isInOrder ? momentsOf(addScaled(pick(targets, rows), -1, outputs), truth.weights).mean : 0;
  return withFactor(
    scale,
    outputs.map((output) => output + drift),
    truth,
    heights,
  );
}

/** The pilot's loss on those splits together. A trend is that of the first's training rows. */
function* lossOf(
  workspace: Workspace,
  pilot: Pilot<Values>,
  rows: Rows,
  way: Way,
  splits: readonly Split[],
): Work<number> {
  const { set, series } = rows;
  const [{ targets, scale }, tested] = [fitted(rows, way, splits[0].train), heldOutRows(splits)];
  const hidden = way.hidesTime ? series?.column : undefined;
  const { outputs } = yield* pilot.tryOn(workspace, { task: 'regression', values: targets }, splits, hidden);
  const heights = scale.trend && series && heightsAt(scale.trend, pick(series.times, tested));
  const answers = valuesFrom(settled(rows, scale, targets, tested, outputs, heights), outputs, heights);
  const truth = truthAt(set, tested);
  return scale.isAmount ? devianceOf(answers, truth) : plainErrorsOf({ ...truth, scores: answers }).rmse ** 2;
}

/** A way's loss on each span of time, the latest first; or on all the folds together. */
type Judge = (way: Way) => Work<Float64Array>;

/** The whole blend gains more from logarithms than the pilot's trees do, so the label itself must be clearly better. */
function* bestShift(judge: Judge, gentle: number, least: number): Work<number | undefined> {
  const losses: number[] = [];
  for (const shift of [undefined, gentle, least]) losses.push(sum(yield* judge({ shift, hidesTime: true })));
  const [ofPlain, ofGentle, ofLeast] = losses;
  if (!(CLEARLY_PLAIN * Math.min(ofGentle, ofLeast) < ofPlain)) return undefined;
  return ofGentle < ofLeast ? gentle : least;
}

/** Each of the `shifts` must clearly beat the best way before it, which at first is to stay flat. */
function* withTrendIfConfirmed(judge: Judge, flat: Way, shifts: readonly (number | undefined)[]): Work<Way> {
  const [atLastLevel, atMeanLevel] = [yield* judge(flat), yield* judge({ ...flat, hidesTime: true })];
  const rival = sum(atLastLevel) < sum(atMeanLevel) ? atLastLevel : atMeanLevel;
  let [best, least] = [flat, sum(rival)];
  for (const shift of shifts) {
    const losses = yield* judge({ shift, hasTrend: true });
    const wins = losses.filter((loss, at) => loss < rival[at]).length;
    if (losses[0] < CLEARLY_TREND * rival[0] && 2 * wins > losses.length && sum(losses) < CLEARLY_TREND * least)
      [best, least] = [{ shift, hasTrend: true }, sum(losses)];
  }
  return best;
}

async function chooseWay(
  { transform }: FilledAutoSpec,
  { set, series }: Rows,
  timeline: Timeline | undefined,
  seed: number,
  options: TrainOptions,
): Promise<Way> {
  const mayTakeLogarithms = transform !== 'none' && areAmounts(set.values);
  const triesLogarithms = mayTakeLogarithms && transform === 'auto' && skewnessOf(set) > LEAST_SKEWNESS;
  const least =
    mayTakeLogarithms && (triesLogarithms || series || transform === 'log') ? leastShift(set.values) : undefined;
  const given = { shift: transform === 'log' ? least : undefined };
  if (!(triesLogarithms || series)) return given;
  const pilot = new Pilot(set, timeline?.times, seed);
  const { times } = pilot;
  const splits = times ? pilot.splits(SPANS - 1, TRIED_SPANS) : pilot.splits(PILOT_FOLDS);
  if (splits.length === 0) return given;
  const rows = { set: pilot.set, series: series && times && { ...series, times }, isInOrder: times !== undefined };
  return pilot.run(options, function* (workspace): Work<Way> {
    const judge: Judge = function* (way) {
      const losses: number[] = [];
      for (const some of times ? splits.map((split) => [split]) : [splits])
        losses.push(yield* lossOf(workspace, pilot, rows, way, some));
      return Float64Array.from(losses);
    };
    const flat = triesLogarithms ? { shift: yield* bestShift(judge, gentleShift(set), least as number) } : given;
    // Growth by a share a year runs away where it is wrong, so it comes after the straight line.
    return series ? yield* withTrendIfConfirmed(judge, flat, [...new Set([given.shift, least])]) : flat;
  });
}

function seriesOf(spec: FilledAutoSpec, set: TrainingSet<Values>, timeline?: Timeline): Rows['series'] {
  if (timeline?.column === undefined) return undefined;
  const { column, times } = timeline;
  const { input } = set.views.coded[column];
  // A line could run against the direction that the time was given.
  if (monotoneSigns(spec.monotone, set).has(input)) return undefined;
  return { column, times, areDates: inputsOf(set.preparation.schema ?? [])[input].kind === 'date' };
}

/** Decides whether the blend fits the label or its logarithm, and whether a trend is taken out of it first. */
export async function planLabel(
  spec: FilledAutoSpec,
  set: TrainingSet<Values>,
  timeline: Timeline | undefined,
  seed: number,
  options: TrainOptions,
): Promise<LabelPlan> {
  if (spec.transform === 'log') demandAmounts(set.values);
  const rows: Rows = { set, series: seriesOf(spec, set, timeline), isInOrder: timeline !== undefined };
  const way = await chooseWay(spec, rows, timeline, seed, options);
  const { targets, scale } = fitted(rows, way, range(set.values.length));

  /** The line that was taken out has seen the held-out rows. Their answers get the slope of the rows before them. */
  function heldOutHeights(tested: Int32Array): Float64Array | undefined {
    if (!(scale.trend && timeline)) return undefined;
    const heights = heightsAt(scale.trend, timeline.times);
    for (const { train, test } of timeline.splits) {
      const own = fitted(rows, way, train).scale.trend as Trend;
      for (const row of test) heights[row] += (own.slope - scale.trend.slope) * (timeline.times[row] - own.last);
    }
    return pick(heights, tested);
  }
  return {
    set: withValues(set, targets),
    settle(tested, outputs) {
      const heights = scale.trend && timeline && heightsAt(scale.trend, pick(timeline.times, tested));
      const whole = settled(rows, scale, targets, tested, outputs, heights);
      return {
        scale: whole,
        chosen: { transform: scale.logarithm ? 'log' : 'none', trend: scale.trend !== undefined },
        answersOf: (some, own) => valuesFrom(whole, own, heldOutHeights(some)),
      };
    },
  };
}
