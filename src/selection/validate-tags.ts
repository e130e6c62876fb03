import { optionError } from '../base/errors.ts';
import { pick } from '../base/vectors.ts';
import { withUsualTags } from '../data/classes.ts';
import { type Dataset, pickRows } from '../data/dataset.ts';
import { forTraining, withTags } from '../data/schema/apply.ts';
import type { Spec } from '../families/registry.ts';
import { trainTags } from '../families/tags.ts';
import { internalsOf } from '../model/internals.ts';
import type { TrainOptions } from '../model/options.ts';
import { nested, tagsIn } from '../model/predictions.ts';
import { type TagQuality, type TagResult, tagQualityOf } from '../model/tag-quality.ts';
import { checkedFolds, type Folds, kFolds } from './splits.ts';

/** What every row got from a model of tags that had not seen it. A list has one item a row: null for a row that no fold tests. */
export interface TagValidation {
  metrics: TagQuality;
  tags: TagResult[];
  /** All the tags, in the order of each row's `probabilities`. */
  classes: string[];
  labels: (string[] | null)[];
  probabilities: (number[] | null)[];
  folds: number;
  fold: (number | null)[];
  warnings: string[];
  notices: string[];
}

export async function validateTags(
  given: Dataset,
  spec: Spec,
  { folds, positive, ...options }: TrainOptions & { folds?: Folds; positive?: unknown },
): Promise<TagValidation> {
  if (positive !== undefined) throw optionError('`positive` is not for tags. Leave it out.');
  const read = withTags(forTraining(given));
  const usual = withUsualTags(read);
  const data = { ...read, tags: usual.tags };
  const [[count], classes] = [data.x.shape, [...new Set(data.tags.flat())].sort()];
  const splits = Array.isArray(folds)
    ? checkedFolds(folds, count)
    : kFolds(data, { folds: folds as number, seed: options.seed });
  const nothing = <Item>(): (Item | null)[] => new Array(count).fill(null);
  const [labels, probabilities, fold] = [nothing<string[]>(), nothing<number[]>(), nothing<number>()];
  const [warnings, notices] = [new Set<string>(), new Set(usual.notices)];
  for (const [at, { train, test }] of splits.entries()) {
    const model = await trainTags(pickRows(data, train), spec, { ...options, onProgress: undefined });
    const found = await internalsOf(model).predictions(pickRows(data, test), { ...options, onNotice: undefined });
    const [answers, chances] = [
      tagsIn(found.scores, model.classes as string[]),
      nested(found.probabilities as Float64Array, model.classes.length),
    ];
    const places = classes.map((tag) => model.classes.indexOf(tag));
    for (const [place, row] of test.entries())
      [labels[row], probabilities[row], fold[row]] = [
        answers[place],
        places.map((own) => chances[place][own] ?? 0),
        at + 1,
      ];
    for (const warning of model.fit.warnings) warnings.add(warning);
    for (const notice of at === 0 ? model.fit.notices : []) notices.add(notice);
    options.onProgress?.({ stage: 'validating', fraction: (at + 1) / splits.length });
  }
  const tested = [...fold.keys()].filter((row) => fold[row] !== null);
  const [truth, answers] = [data.tags, labels].map((lists) => tested.map((row) => lists[row] as string[]));
  const quality = tagQualityOf(truth, answers, classes, data.weights && pick(data.weights, tested));
  return {
    ...quality,
    classes,
    labels,
    probabilities,
    folds: splits.length,
    fold,
    warnings: [...warnings],
    notices: [...notices],
  };
}
