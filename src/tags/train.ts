import type { Blend, MemberSum } from '../auto/blend.ts';
import type { Linear } from '../auto/members/linear.ts';
import { isForLinearAlone } from '../auto/plan.ts';
import { packedByDefault } from '../auto/small/weight-table.ts';
import { NOT_CONVERGED } from '../auto/trainers/linear.ts';
import { fitQuestions } from '../auto/trainers/words.ts';
import { errorInData, limitError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { deriveSeed } from '../base/random.ts';
import { addScaled, concatenatedNumbers, pick } from '../base/vectors.ts';
import { withUsualTags } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import { splitterFor } from '../data/splits/relations.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { Family } from '../model/family.ts';
import { awaitFolds, heldOutRows } from '../model/held-out.ts';
import { internalsOf } from '../model/internals.ts';
import type { LinearWeights, Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { MAX_CLASSES } from '../model/pairs.ts';
import type { Targets } from '../model/targets.ts';
import { changedSet, prepareTraining, type TrainingSet } from '../model/training-set.ts';
import type { FilledTagsSpec } from './spec.ts';
import { type HeldOutScores, sigmoidsOf, thresholdsOf } from './thresholds.ts';
import { TrainedTagger } from './trained-tagger.ts';

/** Prepared rows, and for each tag a 1 for those that have it. As a set of two classes, it is that of the first tag. */
export interface TagSet {
  set: TrainingSet;
  tags: string[];
  has: Int32Array[];
}

interface Fitted {
  sums: MemberSum[];
  heldOut: HeldOutScores[];
  warnings: string[];
}

const FOLDS = 5;
/** As many folds are fitted as hold out this many rows. */
const ENOUGH_ROWS = 5000;

const forTag = ({ set, has }: TagSet, tag: number): TrainingSet =>
  Object.assign(changedSet(set, {}), { classIndex: has[tag] });

export function prepareTags(data: Dataset & { tags: string[][] }, scale: Scale): TagSet {
  const { tags: usual, notices } = withUsualTags(data);
  const rows = prepareTraining(data, scale, { task: 'anomaly', notices });
  const lists = usual.filter((_, row) => data.weights?.[row] !== 0);
  const tags = [...new Set(lists.flat())].sort();
  if (tags.length === 0) throw errorInData(data, 'no row has a tag.');
  if (tags.length > MAX_CLASSES)
    throw limitError(
      `There are ${tags.length} different tags, and the limit is ${MAX_CLASSES}. Leave out the rare ones.`,
    );
  const has = tags.map((tag) => Int32Array.from(lists, (own) => Number(own.includes(tag))));
  const everywhere = has.findIndex((own) => !own.includes(0));
  if (everywhere >= 0)
    throw errorInData(
      data,
      `every row has the tag ${describeValue(tags[everywhere])}, so nothing can be learnt of it. Leave it out.`,
    );
  const set = Object.assign(changedSet(rows, {}), {
    task: 'classification',
    classes: [false, true],
    classIndex: has[0],
  });
  return { set: set as unknown as TrainingSet, tags, has };
}

function splitsOf({ set }: TagSet, seed: number): Split[] {
  const splitter = splitterFor(new Int32Array(set.weights.length), set.relations());
  const count = Math.min(FOLDS, splitter.mostFolds);
  return count < 2
    ? []
    : splitter.folds(count, deriveSeed(seed)).slice(-Math.ceil((count * ENOUGH_ROWS) / set.weights.length));
}

const scoresOf = ({ set, has }: TagSet, tag: number, rows: Int32Array, scores: Float64Array): HeldOutScores => ({
  scores,
  targets: Float64Array.from(pick(has[tag], rows)),
  weights: pick(set.weights, rows),
});

const linearSum = (parameters: Linear): MemberSum => ({
  members: [{ kind: 'linear', weight: 1, parameters }],
  texts: [],
  offsets: new Float64Array(parameters.intercepts.length),
});

/** `auto` on text: all the tags side by side. */
async function fitWords(given: TagSet, options: TrainOptions, onShare: (share: number) => void): Promise<Fitted> {
  const [{ set, has }, splits] = [given, splitsOf(given, options.seed ?? 0)];
  const [{ matrix, weights }, count, rows] = [set, has.length, heldOutRows(splits)];
  const questions = { matrix, weights, count, isYes: (tag: number, row: number) => has[tag][row] > 0 };
  const { heldOut: outputs, decision, converged } = await fitQuestions(questions, splits, options, onShare);
  return {
    sums: [linearSum(packedByDefault(decision, set.preparation))],
    heldOut: has.map((_, tag) =>
      scoresOf(
        given,
        tag,
        rows,
        Float64Array.from(rows, (__, at) => outputs[at * count + tag]),
      ),
    ),
    warnings: converged ? [] : [NOT_CONVERGED],
  };
}

/** A blend or a linear machine for each tag in turn. */
async function fitEach<Spec extends { model?: string }>(
  given: TagSet,
  [family, spec]: [Family<Spec, Model, Targets>, Spec],
  options: TrainOptions,
  onShare: (share: number) => void,
): Promise<Fitted> {
  const [splits, quiet] = [splitsOf(given, options.seed ?? 0), { ...options, onProgress: undefined }];
  const [models, heldOut]: [Model[], HeldOutScores[]] = [[], []];
  for (const tag of given.tags.keys()) {
    const set = forTag(given, tag);
    models.push(await family.train(spec, set, quiet));
    if (spec.model === 'auto') {
      const {
        scores = new Float64Array(0),
        truth = [],
        weights = scores,
      } = internalsOf(models[tag]).reference.heldOut?.outcome ?? {};
      heldOut.push({ scores, targets: Float64Array.from(truth), weights });
    } else {
      const usable = splits.filter(({ train }) => new Set(pick(set.classIndex, train)).size > 1);
      const scores = await awaitFolds(
        set,
        usable,
        async ({ part, heldOut: rows }) => internalsOf(await family.train(spec, part, quiet)).predictViews(rows).scores,
      );
      heldOut.push(scoresOf(given, tag, heldOutRows(usable), concatenatedNumbers(scores)));
    }
    onShare((tag + 1) / given.tags.length);
  }
  const warnings = [...new Set(models.flatMap(({ fit }) => fit.warnings))];
  if (spec.model === 'auto')
    return { sums: models.map((model) => internalsOf<Blend>(model).parameters), heldOut, warnings };
  const lines = models.flatMap(({ linearWeights }) => linearWeights as LinearWeights[]);
  const weights = concatenatedNumbers(lines.map((line) => Float64Array.from(line.weights)));
  return {
    sums: [linearSum({ weights, intercepts: Float64Array.from(lines, ({ intercept }) => intercept) })],
    heldOut,
    warnings,
  };
}

/** Trains one problem a tag with a family's classifier, and chooses the thresholds on held-out rows. */
export async function trainTagger<Spec extends { model?: string }>(
  given: TagSet,
  classifier: [Family<Spec, Model, Targets>, Spec],
  options: TrainOptions,
): Promise<Model> {
  const [{ set, tags }, [, filled]] = [given, classifier];
  const onShare = (fraction: number): void => options.onProgress?.({ stage: 'training', fraction });
  const hasWords = set.preparation.encodings.some(({ kind }) => kind === 'words');
  const { sums, heldOut, warnings } =
    filled.model === 'auto' && hasWords && isForLinearAlone(set)
      ? await fitWords(given, options, onShare)
      : await fitEach(given, classifier, options, onShare);
  const { thresholds, estimate } = thresholdsOf(heldOut);
  const rows = Math.max(...heldOut.map(({ scores }) => scores.length));
  const width = tags.length / sums.length;
  const moved = sums.map((sum, at) => ({
    ...sum,
    offsets: addScaled(sum.offsets.slice(), -1, thresholds.subarray(at * width, (at + 1) * width)),
  }));
  const fit = {
    ...{ objective: null, gap: null, supportVectors: null },
    ...{ converged: warnings.length === 0, warnings, notices: set.notices },
    estimate: rows > 0 ? ({ metric: 'micro-f1', value: estimate, rows } as const) : null,
  };
  const { classWeight, multiclass, probability, ...own } = filled as Record<string, unknown>;
  const spec = { ...own, task: 'tags' } as FilledTagsSpec;
  const core = { spec, classes: tags, preparation: set.preparation, fit };
  return new TrainedTagger(core, { sums: moved, sigmoids: sigmoidsOf(heldOut, thresholds) });
}
