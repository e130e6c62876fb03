import { basename } from 'node:path';
import type { Command } from 'commander';
import { InputError, optionError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import { type Dataset, pickRows } from '../../data/dataset.ts';
import { notForTags } from '../../data/tags.ts';
import type { LayerMargins } from '../../deep/layer-margins/measure.ts';
import { readForeignScores } from '../../inspection/foreign-scores.ts';
import { worstRows } from '../../inspection/worst-rows.ts';
import type { MarginProfile } from '../../margin/describe.ts';
import { kthMargin, type MarginSummary } from '../../margin/index.ts';
import { type Assessment, type AssessmentInput, assess, weightedRows } from '../../model/assessment.ts';
import { answerMargins, evaluateClasses, evaluateValues } from '../../model/evaluation.ts';
import type { Model } from '../../model/model.ts';
import { marginsOf } from '../../model/predictions.ts';
import { assessResiduals } from '../../model/residual-assessment.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import type { Subject } from '../../report/subject.ts';
import { errorsText, meanText } from '../figures.ts';
import { checkFiles, readLabelled, readModelWithRange } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addRangeFlag,
  addReadFlags,
  type CommonFlags,
  countFlag,
  type ReadFlags,
  readOptions,
} from '../flags.ts';
import { accuracyText, figure, percent, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';
import { worded } from '../wording.ts';

type Flags = CommonFlags &
  ReadFlags & { range?: string | false; scores?: string[]; positive?: string; report?: string; kth?: number };

/** One classifier's margins, and the file that they are from. */
type Source = AssessmentInput & {
  path: string;
  /** Those of the scores, which the JSON gives, where `margins` are log-odds. */
  ofScores?: Float64Array;
  /** For a net's report. */
  layers?: LayerMargins[];
};

async function gatherScores(session: Session, paths: string[], flags: Flags): Promise<Source[]> {
  const { readScores } = await import('../../node/read-scores.ts');
  const isClear = new Set(paths.map((path) => basename(path))).size === paths.length;
  const sources: Source[] = [];
  for (const path of paths) {
    const { notices, ...input } = readForeignScores(await readScores(path, readOptions(flags)), flags.positive);
    session.note(notices);
    sources.push({ ...input, path, name: paths.length === 1 ? 'scores' : isClear ? basename(path) : path });
  }
  return sources;
}

async function gatherMargins(session: Session, model: Model, path: string, flags: Flags): Promise<Source> {
  if (model.task === 'tags') throw notForTags('Measuring margins');
  if (model.task === 'anomaly')
    throw new InputError('A detector has no margins. For its scores, use marginkit predict.');
  const data = await readLabelled(session, path, flags, model);
  const outcome = await evaluateClasses(model, data, session.options);
  const shown = answerMargins(model, outcome);
  const ofScores = shown.logOdds && marginsOf(outcome, outcome.truth, outcome.classCount);
  const layers =
    model.spec.model === 'net' && flags.report ? await layersOf(model, data, outcome.truth, session) : undefined;
  return { ...outcome, path, name: model.spec.model, classes: model.classes, ...shown, ofScores, layers, model };
}

/** Of the rows that have a weight, and a class that the net knows. */
async function layersOf(
  net: Model,
  data: Dataset,
  truth: Int32Array,
  { options }: Session,
): Promise<LayerMargins[] | undefined> {
  const rows = range(truth.length).filter((row) => truth[row] >= 0 && data.weights?.[row] !== 0);
  if (rows.length < 2) return undefined;
  const { netLayerMargins } = await import('../../deep/layer-margins/of-net.ts');
  return netLayerMargins(net, pickRows(data, rows), { threads: options.threads, signal: options.signal });
}

type Described = Assessment & { kth: { k: number; margin: number } | null };

function assessSource(source: Source, k?: number): Described {
  try {
    return {
      ...assess(source),
      kth: k === undefined ? null : { k, margin: kthMargin(weightedRows(source).margins, k) },
    };
  } catch (cause) {
    // The margin module imports nothing, so it reports bad input as a RangeError.
    throw cause instanceof RangeError ? new InputError(`${source.path}: ${cause.message}`, { cause }) : cause;
  }
}

function jsonOf({ margins, weightNorm, geometricMargin, accuracy, baseline, kth }: Described): object {
  const { summary, byClass, ...shape } = margins;
  const classes = byClass.map(({ summary: own, ...rest }) => ({ ...rest, ...own }));
  return { ...summary, weightNorm, geometricMargin, accuracy, baseline, kth, ...shape, byClass: classes };
}

const quantilesText = ({ p5, p25, p75, p95 }: MarginProfile['quantiles']): string =>
  `Quantiles: 5% ${figure(p5)}, 25% ${figure(p25)}, 75% ${figure(p75)}, 95% ${figure(p95)}`;

function describe({ margins, weightNorm, geometricMargin, accuracy, baseline, kth, logOdds }: Described): string[] {
  const statistics = ['min', 'median', 'max', 'mean', 'variance', 'nmv', 'skewness'] as const;
  const line = (name: string, summary: MarginSummary): string[] => [
    name,
    String(summary.count),
    percent(summary.errorRate),
    ...statistics.map((key) => figure(summary[key])),
  ];
  return [
    ...table([
      ['', 'rows', 'errors', ...statistics],
      line('all', margins.summary),
      ...margins.byClass.map(({ label, summary }) => line(String(label), summary)),
    ]),
    '',
    ...(logOdds ? ['The model answers by its probabilities, so these margins are log-odds.'] : []),
    quantilesText(margins.quantiles),
    `Accuracy: ${accuracyText({ accuracy, baseline })}`,
    ...(weightNorm === null ? [] : [`‖w‖: ${figure(weightNorm)}; geometric margin 2/‖w‖: ${figure(geometricMargin)}`]),
    ...(kth ? [`Margin ${kth.k} from the least: ${figure(kth.margin)}`] : []),
  ];
}

/** Different classifiers' scores have different units. */
function onOneScale(assessments: Described[]): string[] {
  const lines = assessments.map(({ name, margins: { summary } }) => {
    const meanSquare = summary.mean ** 2 + summary.variance || 1;
    return [name, figure(summary.mean / Math.sqrt(meanSquare)), figure(summary.variance / meanSquare)];
  });
  return [
    "To compare them, with each file's margins divided by their root mean square:",
    ...table([['', 'mean', 'variance'], ...lines]),
  ];
}

/** What the command prints, and the page that it can write. */
interface Findings {
  json: object;
  lines: string[];
  page(reports: typeof import('../../report/index.ts')): string;
}

function ofMargins(session: Session, sources: Source[], flags: Flags, subject?: Subject): Findings {
  const assessments = sources.map((source) => assessSource(source, flags.kth));
  const areSeveral = assessments.length > 1;
  session.warn(
    assessments.flatMap(({ name, warnings }) => warnings.map((text) => (areSeveral ? `${name}: ${text}` : text))),
  );
  const files = areSeveral ? assessments.map((each) => ({ name: each.name, ...jsonOf(each) })) : null;
  const [{ ofScores, layers }] = sources;
  const title = `Margins on ${sources.map(({ path }) => basename(path)).join(' and ')}`;
  return {
    json: {
      ...jsonOf(ofScores ? assessSource({ ...sources[0], margins: ofScores }, flags.kth) : assessments[0]),
      files,
    },
    lines: areSeveral
      ? [...assessments.flatMap((each) => [each.name, ...describe(each), '']), ...onOneScale(assessments)]
      : describe(assessments[0]),
    page: ({ marginReport }) => marginReport({ title, assessments: assessments.map(worded), subject, layers }),
  };
}

async function ofResiduals(
  session: Session,
  model: Model,
  path: string,
  flags: Flags,
  subject: Subject,
): Promise<Findings> {
  if (flags.kth !== undefined) throw optionError("--kth is for a classifier's margins. Leave it out.");
  const data = await readLabelled(session, path, flags, model);
  if (!data.x.shape[0] || data.weights?.every((weight) => weight === 0))
    throw new InputError(`${path}: there are no rows to measure on.`);
  const outcome = await evaluateValues(model, data, session.options);
  const assessment = assessResiduals(model.spec.model, model, outcome);
  const { r2, rmse, mae, baseline, residuals, warnings } = assessment;
  const { summary, ...shape } = residuals;
  const statistics = ['min', 'median', 'max', 'mean', 'variance', 'skewness'] as const;
  session.warn(warnings);
  return {
    json: { ...summary, errorRate: null, accuracy: null, r2, rmse, mae, baseline, ...shape },
    lines: [
      ...table([
        ['', 'rows', ...statistics],
        ['residuals', String(summary.count), ...statistics.map((key) => figure(summary[key]))],
      ]),
      '',
      quantilesText(shape.quantiles),
      `${errorsText(assessment)}; ${meanText(baseline)}`,
    ],
    page: ({ residualReport }) =>
      residualReport(`Residuals on ${subject.data}`, subject, worded(assessment), worstRows(outcome, data)),
  };
}

async function find(session: Session, [modelPath, path]: (string | undefined)[], flags: Flags): Promise<Findings> {
  if (flags.scores !== undefined && modelPath === undefined)
    return ofMargins(session, await gatherScores(session, flags.scores, flags), flags);
  if (flags.scores !== undefined || modelPath === undefined || path === undefined) {
    throw new InputError('Give either a model and a data file, or --scores FILE.');
  }
  if (flags.positive !== undefined) throw optionError('--positive is for --scores. Leave it out.');
  const model = await readModelWithRange(session, modelPath, flags.range);
  const subject = { model, file: basename(modelPath), data: basename(path) };
  if (model.task === 'regression') return ofResiduals(session, model, path, flags, subject);
  return ofMargins(session, [await gatherMargins(session, model, path, flags)], flags, subject);
}

async function run(session: Session, paths: (string | undefined)[], flags: Flags): Promise<void> {
  const inputs = [...paths, ...(flags.scores ?? []), flags.labels, flags.range];
  const policy = await checkFiles(inputs, flags, { path: flags.report, kind: KINDS.marginReport });
  const { json, lines, page } = await find(session, paths, flags);
  if (flags.report !== undefined) {
    const content = page(await import('../../report/index.ts'));
    await writeOutputs([{ path: flags.report, kind: KINDS.marginReport, content }], policy);
  }
  await session.finish(json, () => [...lines, ...(flags.report ? [`Report: ${flags.report}`] : [])]);
}

export function addMargins(program: Command): void {
  const command = program
    .command('margins')
    .description(
      "describe a model's margins or residuals on labelled rows, or any classifier's margins from its scores",
    )
    .argument('[model]', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('[data]', 'labelled rows')
    .option('--scores <files...>', 'tables with a label column, and a score column or one column a class')
    .option('--positive <class>', 'the class that a high score means (default: the one whose scores are higher)')
    .option('--report <file>', 'write an HTML page with the figures')
    .option('--kth <k>', 'also give the k-th smallest margin', countFlag);
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'margins model.json held-out.csv --report margins.html',
    'margins --scores forest.csv boosting.csv --report both.html',
  ]).action((model: string | undefined, path: string | undefined, flags: Flags) =>
    withSession(flags, (session) => run(session, [model, path], flags)),
  );
}
