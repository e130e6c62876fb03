import { optionError } from '../base/errors.ts';
import { counted, describeValue, listed } from '../base/messages.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Label } from '../data/types.ts';
import { leastMarginsByClass } from '../model/class-margins.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, PREDICT_OPTIONS } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import { nested, publicScores } from '../model/predictions.ts';
import type { HeldOutRecord } from '../model/reference.ts';
import type { Spread } from '../model/spread.ts';
import { intervalsOf, placeOfCoverage } from '../model/spread.ts';
import { atThreshold, positiveOf, requirePositive } from './threshold.ts';

export interface DecideOptions extends AsyncPredictOptions {
  /** Answer the positive class where its probability is at least this; for a model without probabilities, its score. */
  threshold?: number;
  /** The class that `threshold` is about; by default the one that `evaluate` takes. */
  positive?: Label;
  /** Also give each row's so many likeliest classes. */
  top?: number;
  /** Also give each row a set of classes, or an interval, that holds the truth about this often, such as 0.9. */
  coverage?: number;
}

/** One item a row. A field is null where the model has no such thing, or it was not asked for. */
export interface Answers {
  classes: readonly Label[] | null;
  labels: Label[] | null;
  scores: number[] | number[][] | null;
  probabilities: number[][] | null;
  /** A regression's predictions. */
  values: number[] | null;
  /** The likeliest class first. An empty set means that no class is sure enough. */
  sets: Label[][] | null;
  intervals: [low: number, high: number][] | null;
  /** The likeliest first. A score is the class's probability, where the model has those. */
  top: { label: Label; score: number }[][] | null;
}

/** What a model keeps of its held-out rows, once it is known that `coverage` can be asked of it. */
function heldOutFor(model: Model, coverage: number): HeldOutRecord {
  if (!(typeof coverage === 'number' && coverage > 0 && coverage < 1))
    throw optionError(`\`coverage\`: expected a number between 0 and 1 but found ${describeValue(coverage)}.`);
  if (model.task === 'anomaly')
    throw optionError("`coverage` is for classes and regression. A detector's `contamination` does its job.");
  const { heldOut } = internalsOf(model).reference;
  if (!heldOut)
    throw optionError('`coverage` needs held-out margins, and this model has none. Train it with `keepMargins: true`.');
  return heldOut;
}

function intervalsAt(model: Model, coverage: number): (found: Predictions) => [number, number][] {
  const { spread, spreadInGroups } = heldOutFor(model, coverage) as HeldOutRecord & { spread: Spread };
  const place = placeOfCoverage(spread, coverage);
  const placeInGroups = spreadInGroups ? placeOfCoverage(spreadInGroups, coverage) : -1;
  if (place >= 0)
    return ({ scores, views, groupPlaces }) => {
      const ofAny = intervalsOf(spread, place, scores, views as Views);
      if (!(spreadInGroups && groupPlaces && placeInGroups >= 0)) return ofAny;
      const ofKnown = intervalsOf(spreadInGroups, placeInGroups, scores, views as Views);
      return ofAny.map((interval, row) => (groupPlaces[row] < 0 ? interval : ofKnown[row]));
    };
  const most = Math.floor(1000 * (1 - spread.misses[0]) + 1e-9) / 1000;
  throw optionError(`\`coverage\` can be at most ${most}, since the model's held-out rows tell no more.`);
}

/** The margin that a new row's truth reaches with the given probability, by split conformal prediction. */
function leastMargin(model: Model, coverage: number): number {
  const margins = heldOutFor(model, coverage).margins as Float64Array;
  const rank = Math.floor((margins.length + 1) * (1 - coverage) + 1e-9);
  if (rank >= 1) return margins[Math.min(rank, margins.length) - 1];
  const most = Math.floor((1000 * margins.length) / (margins.length + 1)) / 1000;
  throw optionError(
    `\`coverage\` can be at most ${most}, since the model keeps ${counted(margins.length, 'held-out margin')}.`,
  );
}

/** The same for the rows of each class. One with too few held-out rows gets that of all the rows, and is named. */
function leastByClass(model: Model, overall: number, { coverage = 0, onNotice }: DecideOptions): number[] {
  const byClass = internalsOf(model).reference.heldOut?.byClass;
  const own = byClass ? leastMarginsByClass(byClass, coverage) : [];
  const few = model.classes.filter((_, index) => byClass && own[index] === undefined).map(describeValue);
  if (few.length > 0)
    onNotice?.(
      `Too few rows of ${listed(few)} were held out to promise that \`coverage\` for ${few.length === 1 ? 'that class' : 'those classes'}.`,
    );
  return model.classes.map((_, index) => own[index] ?? overall);
}

/** Checks the options, and gives what turns a model's predictions into its answers. `relabel` applies the threshold. */
export function decider(
  model: Model,
  options: DecideOptions,
): { relabel(found: Predictions): Predictions; answers(found: Predictions): Answers } {
  const { threshold, top, coverage } = options;
  const { classes, task } = model;
  const count = classes.length;
  const stray =
    task === 'regression' && (['threshold', 'top', 'positive'] as const).find((key) => options[key] !== undefined);
  if (stray) throw optionError(`\`${stray}\` is for classes. Leave it out.`);
  if (top !== undefined && !(Number.isInteger(top) && top >= 1))
    throw optionError(`\`top\`: expected a whole number of 1 or more but found ${describeValue(top)}.`);
  if (threshold === undefined && options.positive !== undefined)
    throw optionError('`positive` is for `threshold`. Leave it out.');
  const positive = threshold === undefined ? undefined : requirePositive(positiveOf(model, options.positive));
  const intervals = coverage !== undefined && task === 'regression' ? intervalsAt(model, coverage) : undefined;
  const least = coverage === undefined || intervals ? undefined : leastMargin(model, coverage);
  const leastOf = least === undefined ? [] : leastByClass(model, least, options);

  const relabel = (found: Predictions): Predictions =>
    threshold === undefined || positive === undefined ? found : atThreshold(model, found, positive, threshold, options);

  function answers(found: Predictions): Answers {
    const { scores, probabilities, predicted } = found;
    const nothing = {
      classes: null,
      labels: null,
      scores: null,
      probabilities: null,
      values: null,
      sets: null,
      intervals: null,
      top: null,
    };
    if (task === 'regression') return { ...nothing, values: Array.from(scores), intervals: intervals?.(found) ?? null };
    const scoreOf = (row: number, index: number): number =>
      count === 2 ? (2 * index - 1) * scores[row] : scores[row * count + index];
    const evidenceOf = (row: number, index: number): number =>
      probabilities?.[row * count + index] ?? scoreOf(row, index);
    const ranked = <Item>(itemOf: (order: number[], row: number) => Item): Item[] =>
      Array.from(predicted, (_, row) =>
        itemOf(
          [...classes.keys()].sort((i, j) => evidenceOf(row, j) - evidenceOf(row, i)),
          row,
        ),
      );
    return {
      ...nothing,
      classes,
      labels: Array.from(predicted, (index) => classes[index]),
      scores: publicScores(found, count),
      probabilities: probabilities ? nested(probabilities, count) : null,
      sets:
        least === undefined
          ? null
          : ranked((order, row) =>
              order.filter((index) => scoreOf(row, index) >= leastOf[index]).map((index) => classes[index]),
            ),
      top:
        top === undefined
          ? null
          : ranked((order, row) =>
              order.slice(0, top).map((index) => ({ label: classes[index], score: evidenceOf(row, index) })),
            ),
    };
  }
  return { relabel, answers };
}

/** All of a model's answers for some rows, from one pass: with a threshold of your own, the likeliest classes, or how far to trust each. */
export async function predict(
  model: Model,
  x: FeatureInput | DataInput,
  options: DecideOptions = {},
): Promise<Answers> {
  checkOptionNames('predict', options, ['threshold', 'positive', 'top', 'coverage', ...PREDICT_OPTIONS]);
  const { predictions } = internalsOf(model);
  const { relabel, answers } = decider(model, options);
  return answers(relabel(await predictions(x, options)));
}
