import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, PREDICT_OPTIONS } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import { nested, publicScores, tagsIn } from '../model/predictions.ts';
import { abstainingAt, intervalsAt, setsAt } from './doubt.ts';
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
  /** Give no class, but null, to a row that fits none. About this share of ordinary rows gets null too, such as 0.05. */
  abstain?: number;
}

/** One item a row. A field is null where the model has no such thing, or it was not asked for. */
export interface Answers<Answer = Label> {
  classes: readonly Label[] | null;
  /** For a model of tags, a list a row. */
  labels: Answer[] | null;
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

type AnyAnswer = Label | Label[] | null;

/** Checks the options, and gives what turns a model's predictions into its answers. `relabel` applies the threshold. */
export function decider(
  model: Model,
  options: DecideOptions,
): { relabel(found: Predictions): Predictions; answers(found: Predictions): Answers<AnyAnswer> } {
  const { threshold, top, coverage, abstain } = options;
  const { classes, task } = model;
  const count = classes.length;
  const stray =
    task === 'regression' && (['threshold', 'top', 'positive'] as const).find((key) => options[key] !== undefined);
  if (stray) throw optionError(`\`${stray}\` is for classes. Leave it out.`);
  const notOfTags =
    task === 'tags' && (['threshold', 'positive', 'coverage'] as const).find((key) => options[key] !== undefined);
  if (notOfTags) throw optionError(`\`${notOfTags}\` is not for tags. Leave it out.`);
  if (top !== undefined && !(Number.isInteger(top) && top >= 1))
    throw optionError(`\`top\`: expected a whole number of 1 or more but found ${describeValue(top)}.`);
  if (threshold === undefined && options.positive !== undefined)
    throw optionError('`positive` is for `threshold`. Leave it out.');
  const positive = threshold === undefined ? undefined : requirePositive(positiveOf(model, options.positive));
  const intervals = coverage !== undefined && task === 'regression' ? intervalsAt(model, coverage) : undefined;
  const sets = coverage === undefined || intervals ? undefined : setsAt(model, coverage, options);
  const abstaining = abstain === undefined ? undefined : abstainingAt(model, abstain);

  const relabel = (found: Predictions): Predictions =>
    threshold === undefined || positive === undefined ? found : atThreshold(model, found, positive, threshold, options);

  function answers(found: Predictions): Answers<AnyAnswer> {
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
    const [fitsNone, holds] = [abstaining?.(found), sets?.(found)];
    return {
      ...nothing,
      classes,
      labels:
        task === 'tags'
          ? tagsIn(scores, classes)
          : Array.from(predicted, (index, row) => (fitsNone?.[row] ? null : classes[index])),
      scores: publicScores(found, count, task),
      probabilities: probabilities ? nested(probabilities, count) : null,
      sets: holds
        ? ranked((order, row) =>
            order.filter((index) => holds(row, index, scoreOf(row, index))).map((index) => classes[index]),
          )
        : null,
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
export function predict(
  model: Model & { task: 'tags' },
  x: FeatureInput | DataInput,
  options?: DecideOptions,
): Promise<Answers<string[]>>;
export function predict(
  model: Model,
  x: FeatureInput | DataInput,
  options: DecideOptions & { abstain: number },
): Promise<Answers<Label | null>>;
export function predict(model: Model, x: FeatureInput | DataInput, options?: DecideOptions): Promise<Answers>;
export async function predict(
  model: Model,
  x: FeatureInput | DataInput,
  options: DecideOptions = {},
): Promise<Answers<AnyAnswer>> {
  checkOptionNames('predict', options, ['threshold', 'positive', 'top', 'coverage', 'abstain', ...PREDICT_OPTIONS]);
  const { predictions } = internalsOf(model);
  const { relabel, answers } = decider(model, options);
  return answers(relabel(await predictions(x, options)));
}
