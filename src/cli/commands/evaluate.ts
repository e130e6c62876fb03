import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { optionError } from '../../base/errors.ts';
import type { EvaluateOptions, Evaluation, TagEvaluation } from '../../inspection/evaluate.ts';
import { worstRows } from '../../inspection/worst-rows.ts';
import { evaluateValues } from '../../model/evaluation.ts';
import { isShare, METRIC_NAMES, METRICS } from '../../model/metrics.ts';
import { assessResiduals } from '../../model/residual-assessment.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import type { LabelledTask } from '../../selection/by-task.ts';
import { checkFiles, readLabelled, readModelWithRange } from '../files.ts';
import type { CommonFlags, ReadFlags } from '../flags.ts';
import { addCommonFlags, addForceFlag, addRangeFlag, addReadFlags, gathered, numberFlag } from '../flags.ts';
import { figure, percent, table } from '../format.ts';
import { describeConfusion, describeMetrics, describeTagMetrics, describeTags } from '../metric-lines.ts';
import { type Session, withSession } from '../session.ts';
import { costsFrom } from '../spec-flags.ts';
import { worded } from '../wording.ts';

type Flags = CommonFlags &
  ReadFlags &
  Pick<EvaluateOptions, 'threshold' | 'metric'> & {
    range?: string | false;
    positive?: string;
    cost?: string[];
    report?: string;
    versus?: string;
    check?: boolean;
  };

const SOURCES = { given: '', stored: ", the model's own", usual: ', the usual one' };

function describeThresholds({
  decision,
  threshold,
  thresholds,
  cost,
  positive,
  curves,
}: Evaluation<LabelledTask>): string[][] {
  const on = `on the ${curves?.calibration ? 'probability of' : 'score for'} ${positive}`;
  const lines =
    typeof decision?.threshold === 'number'
      ? [['Threshold', `${decision.threshold} ${on}${SOURCES[decision.source]}`]]
      : [];
  const best = thresholds?.find((row) => row.threshold === threshold);
  if (!cost || !best) return lines;
  return [
    ...lines,
    [
      'Cheapest threshold',
      `${threshold} ${on}, with precision ${percent(best.precision)} and recall ${percent(best.recall)}`,
    ],
    ['Mean cost of a row', `${figure(cost.atThreshold)} at that threshold, and ${figure(cost.asIs)} as above`],
  ];
}

function versusSentence({ versus }: Evaluation<LabelledTask>, other = ''): string | undefined {
  if (!versus) return undefined;
  const { metric, verdict, difference, low, high } = versus;
  const signed = (value: number): string =>
    (value > 0 ? '+' : '') +
    (metric !== 'cost' && isShare(metric) ? `${(100 * value).toFixed(2)} points` : figure(value));
  const title = metric === 'cost' ? 'the mean cost of a row' : METRICS[metric].title;
  const lead = verdict === 'tie' ? 'A tie with' : verdict === 'better' ? 'Better than' : 'Worse than';
  return `${lead} ${other}: ${title} differs by ${signed(difference)} (95% interval: ${signed(low)} to ${signed(high)}).`;
}

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { evaluate } = await import('../../inspection/evaluate.ts');
  const { positive, threshold, metric } = flags;
  const cost = costsFrom(flags);
  if (flags.check && flags.versus === undefined)
    throw optionError('--check needs a model to compare with. Add --versus MODEL.');
  const output = { path: flags.report, kind: KINDS.evaluationReport };
  const policy = await checkFiles([modelPath, path, flags.versus, flags.labels, flags.range], flags, output);
  const model = await readModelWithRange(session, modelPath, flags.range);
  const data = await readLabelled(session, path, flags, model);
  const evaluation: Evaluation<LabelledTask> = await evaluate(model, data, {
    ...session.options,
    ...{ positive, cost, threshold, metric },
    versus: flags.versus === undefined ? undefined : await readModelWithRange(session, flags.versus),
  });
  session.warn(evaluation.warnings);
  const [ofTags, ofOthers] = model.task === 'tags' ? [evaluation as unknown as TagEvaluation] : [undefined, evaluation];
  const verdict = ofOthers && versusSentence(ofOthers, flags.versus);
  if (flags.report !== undefined) {
    const { evaluationReport, residualReport, tagsReport } = await import('../../report/index.ts');
    const subject = { model, file: basename(modelPath), data: basename(path) };
    const title = `Evaluation on ${subject.data}`;
    const ofValues = async (): Promise<string> => {
      const outcome = await evaluateValues(model, data, session.options);
      const assessment = worded(assessResiduals(model.spec.model, model, outcome));
      return residualReport(title, subject, assessment, worstRows(outcome, data), verdict);
    };
    const content = ofTags
      ? tagsReport(title, subject, ofTags)
      : model.task === 'regression'
        ? await ofValues()
        : evaluationReport(title, subject, worded(evaluation as Evaluation), verdict);
    await writeOutputs([{ ...output, path: flags.report, content }], policy);
  }
  await session.finish(evaluation, () => [
    ...table([
      ['Rows', String(evaluation.rows)],
      ...(ofTags
        ? describeTagMetrics(ofTags.metrics)
        : [...describeMetrics(evaluation), ...describeThresholds(evaluation)]),
    ]),
    ...(ofTags ? describeTags(ofTags.tags) : describeConfusion(evaluation)),
    ...(verdict ? ['', verdict] : []),
    ...(flags.report ? ['', `Report: ${flags.report}`] : []),
  ]);
  if (flags.check && evaluation.versus?.verdict === 'worse') session.failCheck();
}

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('measure a model on labelled rows, find its cheapest threshold, or compare it with another model')
    .argument('<model>', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'labelled rows, best held out')
    .option(
      '--positive <class>',
      'the class that F1, precision and the threshold are about (default: 1, true or yes, else the rarer of two)',
    )
    .option('--cost <costs>', 'what it costs to miss a row of a class, such as yes=20; any other costs 1', gathered)
    .option('--threshold <p>', "measure this threshold, in place of the model's own rule", numberFlag)
    .option('--versus <model>', 'say whether it is better than this other model, on these rows')
    .addOption(
      new Option(
        '--metric <name>',
        'what --versus goes by (default: the cost if there are costs, else accuracy or r2)',
      ).choices(METRIC_NAMES),
    )
    .option('--check', 'exit with status 3 if it is significantly worse than the other model')
    .option('--report <file>', 'write an HTML page with the curves');
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'evaluate model.json held-out.csv --report evaluation.html',
    'evaluate model.json held-out.csv --cost fraud=20',
    'evaluate new.json held-out.csv --versus old.json --check',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
