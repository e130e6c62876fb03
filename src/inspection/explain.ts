import { platform } from '#platform';
import { InputError } from '../base/errors.ts';
import { addScaled, pick, range, sum } from '../base/vectors.ts';
import { type Dataset, pickRows } from '../data/dataset.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { isSparse, stacked, toDense, toSparse } from '../data/matrix.ts';
import { type Views, viewsOfMatrix } from '../data/preparation/views.ts';
import type { Label, Matrix } from '../data/types.ts';
import { checkSeed } from '../families/train.ts';
import { backgroundOf } from '../model/background.ts';
import { GROUP_INPUT } from '../model/contributions.ts';
import { internalsOf, type Yardstick } from '../model/internals.ts';
import type { AsyncPredictOptions, LinearWeights, Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import type { Change } from '../model/shapley.ts';
import { meanGains, ordersOf, waysOf } from '../model/shapley.ts';
import { watchedOf } from '../model/signals.ts';
import { modelOfTag } from '../tags/trained-tagger.ts';
import { meanAnswer, startFrom } from './mean-answer.ts';
import { originsOfModel } from './origins.ts';
import type { Reason } from './reasons.ts';
import { reasonsIn, wordSharesIn } from './reasons.ts';
import { groupName, valuesIn } from './values.ts';

export interface ExplainOptions extends AsyncPredictOptions, Pick<TrainOptions, 'seed' | 'onProgress'> {}

export interface ExplainedRow {
  /** Its place among the rows that were given, from 1, and its cell in their id column if they have one. */
  row: number;
  id?: string;
  /** What the model answers, and with what probability if it has any. A row has an entry for each of its tags, or for its nearest if it has none. */
  answer: Label;
  probability?: number;
  /** Its score, or past two classes the predicted class's; a regression's value. It is the baseline plus the contributions. */
  score: number;
  /** The mean of that score over the training rows. */
  baseline: number;
  /** By the user's own columns. Of very many columns, those that add nothing are left out. */
  contributions: Record<string, number>;
  /** What the row has in each of those columns. Null is a gap. */
  values: Record<string, string | number | null>;
  /** For each column of free text, how its contribution is shared among its words. */
  words?: Record<string, Record<string, number>>;
}

export interface Explanation {
  /** Each column's share of the sum of all the squared contributions, the greatest first. It is like a share of the score's variance. */
  importance: { column: string; value: number }[];
  rows: ExplainedRow[];
  /** True for a linear model and for trees. Otherwise the contributions are estimates, whose sum is exact. */
  exact: boolean;
}

/** Up to this many columns, every one is listed. */
const MOST_LISTED = 1000;
/** Rows share a pass through the model until their ways have about this many values. */
const BATCH_VALUES = 1e6;
const TURN_MILLISECONDS = 25;

/** What one row's score comes to. */
interface Parts {
  baseline: number;
  gains: Float64Array;
  /** Whether the model is linear there, so that they are exact. */
  isLinear?: boolean;
}

/** A linear model's score for a class is linear too, once its strongest rival on that row is fixed. */
function linearParts(lines: LinearWeights[], label: Label | undefined, typical: Change, reasons: Reason[]): Parts {
  const gainOf = (weights: number[], { features, amounts }: Change): number =>
    features.reduce((total, feature, at) => total + weights[feature] * amounts[at], 0);
  const partsOf = ({ weights, intercept }: LinearWeights, sign = 1): Float64Array =>
    Float64Array.from(
      [typical, ...reasons],
      (change, at) => sign * (gainOf(weights, change) + (at === 0 ? intercept : 0)),
    );
  const own = lines.filter(({ classes }) => label === undefined || classes.includes(label));
  const isAgainstRest = label !== undefined && lines.every(({ classes }) => classes[0] === 'rest');
  const mine = isAgainstRest ? lines.find(({ classes }) => classes[1] === label) : undefined;
  const leads = mine
    ? lines.filter((line) => line !== mine).map((line) => addScaled(partsOf(mine), -1, partsOf(line)))
    : own.map((line) => partsOf(line, line.classes[0] === label ? -1 : 1));
  const least = leads.reduce((best, each) => (sum(each) < sum(best) ? each : best));
  return { baseline: least[0], gains: least.subarray(1), isLinear: true };
}

/** One row is explained before a model could be loaded for the threads. */
const answersOf = (
  model: Model,
  views: Views,
  explained: number,
  options: ExplainOptions,
): Predictions | Promise<Predictions> =>
  explained === 1 ? internalsOf(model).predictViews(views) : internalsOf(model).predictViewsAsync(views, options);

/** Says which of the user's columns matter to a model, and what each adds to each row's score. */
export async function explain(
  model: Model,
  x: FeatureInput | DataInput,
  options: ExplainOptions = {},
): Promise<Explanation> {
  checkOptionNames('explain', options, RUN_OPTIONS);
  const { viewsOf, contributions, preparation, reference } = internalsOf(model);
  if ((model.spec as { kernel?: string }).kernel === 'precomputed')
    throw new InputError("A precomputed kernel's rows have no columns of their own to explain it by.");
  if (model.task === 'tags') return explainTags(model, toDataset(x), options);
  const seed = checkSeed(options.seed);
  const [data, origins] = [toDataset(x), originsOfModel(model)];
  const views = viewsOf(data, options);
  const [count, classCount] = [views.count, model.classes.length];
  const found = await answersOf(model, views, count, options);
  const listed =
    origins.inputs <= MOST_LISTED ? Array.from(range(origins.inputs), (input) => origins.nameOf(input)) : [];

  const yardstick = { origins, seed, ...backgroundOf(reference.columns, origins, seed) };
  const contributionsOf = contributions(views, yardstick);
  const [valuesOf, isWide] = [valuesIn(preparation, data), watchedOf(origins).inputs.includes(-1)];

  const rows: ExplainedRow[] = [];
  const record = (row: number, reasons: Pick<Reason, 'input' | 'word'>[], parts: Parts, isFromMean = false): void => {
    const { baseline, gains, isLinear = false } = parts;
    const byColumn = new Map(listed.map((name) => [name, 0]));
    const words = new Map(
      origins.words.map(({ encoding }) => [origins.nameOf(encoding.column), new Map<string, number>()]),
    );
    for (const [at, { input, word = '' }] of reasons.entries()) {
      const name = input === GROUP_INPUT ? (groupName(preparation) as string) : origins.nameOf(input);
      byColumn.set(name, (byColumn.get(name) ?? 0) + gains[at]);
      words.get(name)?.set(word, gains[at]);
    }
    const score = found.scores[classCount > 2 ? row * classCount + found.predicted[row] : row];
    const [shares, cellOf] = [{ baseline, byColumn, words }, valuesOf(row)];
    const values = Object.fromEntries(Array.from(byColumn.keys(), (name) => [name, cellOf(name)]));
    if (reference.meanScores && !isFromMean)
      startFrom(meanAnswer(reference.meanScores, found, row, contributionsOf !== undefined), shares, {
        isLinear,
        isWide,
      });
    rows[row] = {
      row: (data.origin?.[row] ?? row) + 1,
      ...(data.ids && { id: data.ids.values[row] }),
      answer: model.classes[found.predicted[row]] ?? score,
      ...(found.probabilities && { probability: found.probabilities[row * classCount + found.predicted[row]] }),
      score,
      baseline: shares.baseline,
      contributions: Object.fromEntries(byColumn),
      values,
      ...(words.size > 0 && {
        words: Object.fromEntries(Array.from(words, ([name, own]) => [name, Object.fromEntries(own)])),
      }),
    };
    options.onProgress?.({ stage: 'explaining', fraction: rows.length / count });
  };

  let exact = true;
  const sharesOf = wordSharesIn(model, origins, data);
  for (let row = 0, turnEnds = 0; contributionsOf && row < count; row++) {
    const own = contributionsOf(row);
    const { reasons, gains } = sharesOf(row, own);
    record(row, reasons, { baseline: own.baseline, gains }, !own.isEstimate);
    exact &&= !own.isEstimate;
    if (performance.now() < turnEnds) continue;
    await platform.nextTurn();
    options.signal?.throwIfAborted();
    turnEnds = performance.now() + TURN_MILLISECONDS;
  }
  if (!contributionsOf) exact = await fromBackground(model, data, views.matrix, yardstick, found, record, options);
  return { importance: importanceOf(rows, data.weights), rows, exact };
}

/** A row is explained once for each tag that it gets. One that gets none is explained for its nearest, whose score is negative. */
async function explainTags(model: Model, data: Dataset, options: ExplainOptions): Promise<Explanation> {
  const { scores, predicted, probabilities } = await internalsOf(model).predictions(data, options);
  const [count, quiet] = [model.classes.length, { ...options, onNotice: undefined, onProgress: undefined }];
  const found: { place: number; explained: ExplainedRow }[] = [];
  let exact = true;
  for (const [tag, answer] of model.classes.entries()) {
    const places = range(predicted.length).filter((row) => predicted[row] === tag || scores[row * count + tag] > 0);
    const own = places.length > 0 ? await explain(modelOfTag(model, tag), pickRows(data, places), quiet) : undefined;
    for (const [at, row] of own?.rows.entries() ?? [])
      found.push({
        place: places[at],
        explained: { ...row, answer, probability: probabilities?.[places[at] * count + tag] },
      });
    exact &&= own?.exact ?? true;
    options.onProgress?.({ stage: 'explaining', fraction: (tag + 1) / count });
  }
  found.sort((a, b) => a.place - b.place || b.explained.score - a.explained.score);
  const rows = found.map(({ explained }) => explained);
  return {
    importance: importanceOf(
      rows,
      data.weights &&
        pick(
          data.weights,
          found.map(({ place }) => place),
        ),
    ),
    rows,
    exact,
  };
}

/** Records how each row's score differs from the background's, and tells whether that was exact. */
async function fromBackground(
  model: Model,
  data: Dataset,
  matrix: Matrix,
  yardstick: Yardstick,
  found: Predictions,
  record: (row: number, reasons: Reason[], parts: Parts) => void,
  options: ExplainOptions,
): Promise<boolean> {
  const [[count, width], classCount, { origins, seed, typical }] = [matrix.shape, model.classes.length, yardstick];
  const answersFor = (rows: Matrix): Predictions | Promise<Predictions> =>
    answersOf(model, viewsOfMatrix(rows), count, options);
  const scoreIn = ({ scores }: Predictions, at: number, row: number): number =>
    classCount > 2 ? scores[at * classCount + found.predicted[row]] : scores[at];
  const reasonsOf = reasonsIn(model, origins, typical, data, matrix);
  const batch: { row: number; reasons: Reason[]; orders: Int32Array[]; ways: Matrix }[] = [];
  const flush = async (): Promise<void> => {
    const ways = stacked(batch.map((each) => each.ways));
    const answers = await answersFor(isSparse(matrix) ? toSparse(ways) : toDense(ways));
    let first = 0;
    for (const { row, reasons, orders, ways: own } of batch.splice(0)) {
      const scoreAt = (at: number): number => scoreIn(answers, first + at, row);
      // Single precision may score the last step a hair from the row itself.
      const ends = (at: number): number =>
        (at + 1) % (reasons.length + 1) === 0 ? scoreIn(found, row, row) : scoreAt(at);
      record(row, reasons, meanGains(orders, ends));
      first += own.shape[0];
    }
  };

  const lines = model.linearWeights;
  let [exact, waiting] = [lines !== null, 0];
  for (let row = 0; row < count; row++) {
    const reasons = reasonsOf(row);
    const parts =
      lines && linearParts(lines, classCount > 2 ? model.classes[found.predicted[row]] : undefined, typical, reasons);
    const score = scoreIn(found, row, row);
    if (parts && Math.abs(parts.baseline + sum(parts.gains) - score) <= 1e-7 * (1 + Math.abs(score))) {
      record(row, reasons, parts);
      if (row % 64 === 63) await platform.nextTurn();
      options.signal?.throwIfAborted();
      continue;
    }
    const orders = ordersOf(reasons.length, width, seed);
    const ways = waysOf(yardstick, reasons, orders, width);
    batch.push({ row, reasons, orders, ways });
    [exact, waiting] = [false, waiting + ways.data.length + ways.shape[0] * classCount];
    if (waiting < BATCH_VALUES) continue;
    waiting = 0;
    await flush();
  }
  if (batch.length > 0) await flush();
  return exact;
}

function importanceOf(rows: readonly ExplainedRow[], weights?: Float64Array): Explanation['importance'] {
  const squares = new Map<string, number>();
  for (const [row, { contributions }] of rows.entries()) {
    for (const [column, value] of Object.entries(contributions))
      squares.set(column, (squares.get(column) ?? 0) + (weights?.[row] ?? 1) * value ** 2);
  }
  const all = sum(Float64Array.from(squares.values())) || 1;
  return Array.from(squares, ([column, value]) => ({ column, value: value / all })).sort((a, b) => b.value - a.value);
}
