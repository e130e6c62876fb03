import { errorInData, optionError } from '../base/errors.ts';
import { largest, nonZeroPositions, pick, positionsByKey, range } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import { pickRows } from '../data/dataset.ts';
import type { FeatureInput } from '../data/features.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { isSparse } from '../data/matrix.ts';
import { matchColumns } from '../data/preparation/match.ts';
import { findColumns } from '../data/schema/column-list.ts';
import type { ColumnList } from '../data/schema/options.ts';
import { columnsOf, isTable, type Table, textColumn } from '../data/table.ts';
import { aspectsOf, type Census, censusOf, followsTime } from '../model/census.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { distancesFrom, type Profile, profileOf } from '../model/profile.ts';
import { rowsToWatch, scoreSignals, watchedOf } from '../model/signals.ts';
import { originsOfModel } from './origins.ts';
import { relianceOf } from './reliance.ts';
import { type Finding, greatest, LEAST_SHIFT, type Shift, shiftOf } from './shifts.ts';

export interface DriftOptions extends AsyncPredictOptions {
  /** Rows whose columns to compare with, in place of what the model remembers of its training rows. */
  against?: FeatureInput | DataInput;
  /** Columns not to watch. */
  ignore?: ColumnList;
}

export interface ColumnShift extends Shift {
  column: string;
  /** How it has moved, in words; null if it has not. */
  how: string | null;
  /** Its share of what the model goes by, from 0 to 1; null for sparse rows. */
  reliance: number | null;
}

export interface Drift {
  drifted: boolean;
  rows: number;
  /** Those that have moved come first, by how much the model relies on them; then the others, the most changed first. */
  columns: ColumnShift[];
  /** Against the held-out scores; null for a model that kept none, or where time or an ignored column may have moved them. */
  scores: Shift | null;
}

/** The chances of a false alarm from any column, and from the scores. */
const [COLUMNS_CHANCE, SCORES_CHANCE] = [0.025, 0.01];
/** Held-out scores come from models that had fewer rows, so they differ a little from the final model's: in so large a share of the rows, and by so many deviations. */
const [SCORES_ALLOWANCE, SCORES_SLACK] = [0.15, 0.5];
const LEAST_ROWS = 10;

function sampled(model: Model, given: FeatureInput | DataInput): Dataset {
  const data = toDataset(given);
  const present = data.weights ? nonZeroPositions(data.weights) : range(data.x.shape[0]);
  if (present.length < LEAST_ROWS)
    throw errorInData(data, `drift needs at least ${LEAST_ROWS} rows, but there are ${present.length}.`);
  const width = Math.min(2048, internalsOf(model).preparation.width);
  return pickRows(data, pick(present, rowsToWatch(present.length, width / 10)));
}

/** The model's inputs among some rows; undefined if they are sparse, or too wide to take one by one. */
function inputsIn(model: Model, data: Dataset): Table | undefined {
  const [{ x }, { preparation }] = [data, internalsOf(model)];
  if (!isTable(x) && (isSparse(x) || x.shape[1] > 2048)) return undefined;
  const columns = isTable(x) ? matchColumns(preparation, x, data) : columnsOf(x);
  return { columns, shape: [x.shape[0], columns.length], named: false };
}

function byCensus(model: Model, census: Census, { columns }: Table, weights?: Float64Array): Map<number, Finding> {
  const aspects = aspectsOf(internalsOf(model).preparation, columns, census.rows);
  const findings = aspects.map((aspect, at) =>
    shiftOf(aspect, census.aspects[at], columns[aspect.input], COLUMNS_CHANCE / aspects.length, weights),
  );
  const byInput = positionsByKey(aspects.map(({ input }) => input));
  return new Map(Array.from(byInput, ([input, own]) => [input, greatest(own.map((at) => findings[at]))]));
}

/** For rows without a census: each prepared feature by itself. That cannot judge words, and says nothing of time. */
function byProfile(model: Model, profile: Profile, data: Dataset): Map<number, Finding> {
  const [{ preparation, viewsOf }, watched] = [internalsOf(model), watchedOf(originsOfModel(model))];
  const { values, limitAt } = distancesFrom(profile, watched.signalsOf(viewsOf(data).matrix), data.weights);
  const limit = Math.max(LEAST_SHIFT, limitAt(COLUMNS_CHANCE / values.length));
  const isJudged = (input: number): boolean =>
    !preparation.encodings.some(({ column, kind }) => column === input && (kind === 'words' || kind === 'date')) &&
    !(input >= 0 && preparation.schema && followsTime(preparation, input));
  return new Map(
    Array.from(positionsByKey(watched.inputs), ([input, signals]) => {
      const value = isJudged(input) ? largest(pick(values, signals)) : 0;
      return [input, { value, drifted: value > limit, how: 'another distribution' }];
    }),
  );
}

/** The names that a list of columns stands for. Numbers count the training table's columns. */
function namesIn(model: Model, list: ColumnList | undefined): Set<string> {
  if (list === undefined) return new Set();
  const { inputs, nameOf } = originsOfModel(model);
  const names = model.schema.length > 0 ? model.schema.map(({ name }) => name) : Array.from(range(inputs), nameOf);
  const columns = names.map((name, position) => textColumn(name, position, []));
  const sheet = { source: 'The model', x: { columns, shape: [0, names.length] as const, named: true } };
  return new Set(Array.from(findColumns(sheet, list, 'ignore'), ({ name }) => name));
}

/** Says, without labels, whether new rows still look like those that a model was fitted on, and which columns moved. */
export async function drift(model: Model, x: FeatureInput | DataInput, options: DriftOptions = {}): Promise<Drift> {
  checkOptionNames('drift', options, ['against', 'ignore', ...RUN_OPTIONS]);
  const { reference, preparation, viewsOf, predictViewsAsync } = internalsOf(model);
  const [origins, ignored, whole] = [originsOfModel(model), namesIn(model, options.ignore), toDataset(x)];
  const [data, old] = [sampled(model, whole), options.against && sampled(model, options.against)];
  // What is unknown or missing is what this reports, so it needs no notices of them.
  const views = viewsOf(data);
  const [table, oldTable] = [inputsIn(model, data), old && preparation.schema && inputsIn(model, old)];
  const census = old ? oldTable && censusOf(preparation, { ...old, x: oldTable }, false) : reference.census;
  let findings: Map<number, Finding>;
  if (census && table) findings = byCensus(model, census, table, data.weights);
  else {
    const profile = old ? profileOf(watchedOf(origins).signalsOf(viewsOf(old).matrix), old.weights) : reference.columns;
    if (!profile) throw optionError('This model does not remember its training rows. Give them as `against`.');
    findings = byProfile(model, profile, data);
  }

  const cutsOf = new Map(
    census && table
      ? aspectsOf(preparation, table.columns, census.rows).map(({ input, name }, at) => [
          input,
          name === 'values' ? census.aspects[at].cuts : [],
        ])
      : [],
  );
  const namesOf = new Map(
    preparation.encodings.map((encoding) => [
      encoding.column,
      'categories' in encoding ? encoding.categories : undefined,
    ]),
  );
  const reliance =
    table && (await relianceOf(model, table, (input) => namesOf.get(input) ?? cutsOf.get(input) ?? [], options));
  const rankOf = ({ drifted, reliance: share, value }: ColumnShift): number => (drifted ? 2 + (share ?? value) : value);
  const columns = Array.from(findings, ([input, { value, drifted, how }]): ColumnShift => {
    const column = input < 0 ? '(all columns)' : origins.nameOf(input);
    return { column, value, drifted, how: drifted ? how : null, reliance: reliance?.[input] ?? null };
  })
    .filter(({ column }) => !ignored.has(column))
    .sort((a, b) => rankOf(b) - rankOf(a));

  // Time, or a column that is ignored, may be all that moves the scores.
  const isExcused =
    ignored.size > 0 ||
    (preparation.schema !== undefined && range(preparation.width).some((input) => followsTime(preparation, input)));
  let scores: Shift | null = null;
  if (reference.heldOut && !old && !isExcused) {
    const signals = scoreSignals(await predictViewsAsync(views, options), model.classes.length);
    const { values, limitAt } = distancesFrom(reference.heldOut.scores, signals, data.weights, SCORES_SLACK);
    const value = largest(values);
    scores = { value, drifted: value > SCORES_ALLOWANCE + limitAt(SCORES_CHANCE / values.length) };
  }
  return { drifted: columns[0]?.drifted === true || scores?.drifted === true, rows: whole.x.shape[0], columns, scores };
}
