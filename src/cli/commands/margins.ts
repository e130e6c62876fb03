import { basename } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../data/errors.ts';
import { type Assessment, type AssessmentInput, assess, weightedRows } from '../../experiments/assessment.ts';
import { evaluate } from '../../experiments/evaluation.ts';
import { judgeScores } from '../../experiments/foreign-scores.ts';
import { kthMargin, type MarginSummary } from '../../margin/index.ts';
import { marginsOf } from '../../model/verdict.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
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

type Flags = CommonFlags &
  ReadFlags & { range?: string | false; scores?: string[]; positive?: string; report?: string; kth?: number };

/** One classifier's margins, and the file that they are from. */
type Source = AssessmentInput & { path: string };

async function gatherScores(session: Session, paths: string[], flags: Flags): Promise<Source[]> {
  const { readScores } = await import('../../node/read-scores.ts');
  const isClear = new Set(paths.map((path) => basename(path))).size === paths.length;
  const sources: Source[] = [];
  for (const path of paths) {
    const { notices, ...input } = judgeScores(await readScores(path, readOptions(flags)), flags.positive);
    session.note(notices);
    sources.push({ ...input, path, name: paths.length === 1 ? 'scores' : isClear ? basename(path) : path });
  }
  return sources;
}

async function gather(session: Session, [modelPath, path]: (string | undefined)[], flags: Flags): Promise<Source[]> {
  if (flags.scores !== undefined && modelPath === undefined) return gatherScores(session, flags.scores, flags);
  if (flags.scores !== undefined || modelPath === undefined || path === undefined) {
    throw new InputError('Give either a model and a data file, or --scores FILE.');
  }
  if (flags.positive !== undefined) throw new InputError('--positive is for --scores. Leave it out.');
  const model = await readModelWithRange(session, modelPath, flags.range);
  const outcome = await evaluate(model, await readLabelled(session, path, flags, model), session.options);
  const margins = marginsOf(outcome, outcome.truth, outcome.classCount);
  return [{ ...outcome, path, name: model.spec.model, classes: model.classes, margins, model }];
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

function describe({ margins, weightNorm, geometricMargin, accuracy, baseline, kth }: Described): string[] {
  const statistics = ['min', 'median', 'max', 'mean', 'variance', 'nmv', 'skewness'] as const;
  const line = (name: string, summary: MarginSummary): string[] => [
    name,
    String(summary.count),
    percent(summary.errorRate),
    ...statistics.map((key) => figure(summary[key])),
  ];
  const { p5, p25, p75, p95 } = margins.quantiles;
  return [
    ...table([
      ['', 'rows', 'errors', ...statistics],
      line('all', margins.summary),
      ...margins.byClass.map(({ label, summary }) => line(String(label), summary)),
    ]),
    '',
    `Quantiles: 5% ${figure(p5)}, 25% ${figure(p25)}, 75% ${figure(p75)}, 95% ${figure(p95)}`,
    `Accuracy: ${accuracyText({ accuracy, baseline })}`,
    ...(weightNorm === null ? [] : [`‖w‖: ${figure(weightNorm)}; geometric margin 2/‖w‖: ${figure(geometricMargin)}`]),
    ...(kth ? [`Margin ${kth.k} from the least: ${figure(kth.margin)}`] : []),
  ];
}

async function run(session: Session, paths: (string | undefined)[], flags: Flags): Promise<void> {
  const inputs = [...paths, ...(flags.scores ?? []), flags.labels, flags.range];
  const policy = await checkFiles(inputs, flags, { path: flags.report, kind: KINDS.marginReport });
  const sources = await gather(session, paths, flags);
  const assessments = sources.map((source) => assessSource(source, flags.kth));
  const areSeveral = assessments.length > 1;
  session.warn(
    assessments.flatMap(({ name, warnings }) => warnings.map((text) => (areSeveral ? `${name}: ${text}` : text))),
  );
  if (flags.report !== undefined) {
    const { marginReport } = await import('../../report/index.ts');
    const title = `Margins on ${sources.map(({ path }) => basename(path)).join(' and ')}`;
    await writeOutputs(
      [{ path: flags.report, kind: KINDS.marginReport, content: marginReport({ title, assessments }) }],
      policy,
    );
  }
  const files = areSeveral ? assessments.map((each) => ({ name: each.name, ...jsonOf(each) })) : null;
  await session.finish({ ...jsonOf(assessments[0]), files }, () => [
    ...assessments.flatMap((each) => (areSeveral ? [each.name, ...describe(each), ''] : describe(each))),
    ...(flags.report ? [`Report: ${flags.report}`] : []),
  ]);
}

export function addMargins(program: Command): void {
  const command = program
    .command('margins')
    .description("describe a model's margins on labelled rows, or any classifier's from its scores")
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
