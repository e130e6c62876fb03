import type { Command } from 'commander';
import { counted } from '../../base/messages.ts';
import { measureModel } from '../../model/evaluation.ts';
import type { Metric, Outcome } from '../../model/metrics.ts';
import { metricValue } from '../../model/metrics.ts';
import type { ValueOutcome } from '../../model/regression-errors.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { errorsText, figuresText, metricText, reported } from '../figures.ts';
import { checkFiles, readLabelled, readTest, trainingInputs, writeModel } from '../files.ts';
import {
  addCommonFlags,
  addMemoryFlag,
  addReadFlags,
  addSearchFlags,
  addTestFlags,
  type CommonFlags,
  type ReadFlags,
  type SearchFlags,
  type TestFlags,
} from '../flags.ts';
import { baselineText, decisionLines, percent, specFlags, table } from '../format.ts';
import { addQueueFlags, placeText, type QueueFlags, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, costsFrom, gridFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & TestFlags & SearchFlags & QueueFlags & { out?: string };

async function run(session: Session, paths: string[], flags: Flags): Promise<void> {
  const { tuneOn } = await import('../../selection/tune.ts');
  const grid = await gridFrom(flags);
  const policy = await checkFiles(trainingInputs(paths, flags), flags, { path: flags.out, kind: KINDS.model });
  const data = await readLabelled(session, paths, flags);
  const start = performance.now();
  const { folds, metric: given, chooseBy, positive } = flags;
  const options = {
    ...session.options,
    folds,
    metric: given,
    chooseBy,
    positive,
    keepMargins: flags.keepMargins,
    cost: costsFrom(flags),
  };
  const { model, warnings, ...result } = await withRunner(session, flags, (runner) =>
    tuneOn(runner, data, grid, options),
  );
  const seconds = (performance.now() - start) / 1000;
  session.note(model.fit.notices);
  session.warn(warnings);
  if (flags.out) await writeModel(session, model, flags.out, policy, flags.metadata);

  const { best, estimate, baseline, candidates } = result;
  const metric = estimate.metric as Metric;
  const testData = await readTest(session, flags, model);
  const tested = testData && (await measureModel(model, testData, session.options));
  const about = result.positive === null ? undefined : model.classes.indexOf(result.positive);
  const test = tested
    ? {
        ...reported(session, tested.figures, 'the test rows'),
        metric,
        value: metricValue(metric, { ...(tested.predictions as Outcome | ValueOutcome), positive: about }),
      }
    : null;
  const title = result.positive === null ? metric : `${metric} of ${result.positive}`;
  const floor =
    metric === 'accuracy' && 'label' in baseline
      ? baselineText(baseline)
      : `a constant answer gives ${metricText(metric, baseline.value)}`;
  const scoreText = (score: NonNullable<typeof test>): string =>
    'r2' in score
      ? errorsText(score)
      : `${metric === 'accuracy' ? '' : `${title} ${percent(score.value)}, `}${figuresText(score).join(' ')}`;
  await session.finish(
    { ...result, decision: model.decision, test, label: data.labelName ?? null, seconds: { tune: seconds } },
    () =>
      table([
        ['Tried', `${counted(candidates, 'candidate')} in ${seconds.toFixed(2)} s on ${placeText(flags)}`],
        ['Best', specFlags(best)],
        ...decisionLines(model),
        ['Estimate', `${title} ${metricText(metric, estimate.value)} on new rows; ${floor}`],
        ...(test ? [['Test', scoreText(test)]] : []),
        ...(flags.out ? [['Saved', flags.out]] : []),
      ]),
  );
}

export function addTune(program: Command): void {
  const command = program
    .command('tune')
    .description("choose a model's settings by cross-validation, and train the best on all the rows")
    .argument('<data...>', 'labelled rows, in any format that train reads');
  addSearchFlags(addTestFlags(command));
  addSpecFlags(
    command,
    'The grid (each a value, a list or an expression; C, γ, the variance weight, λ, θ, rounds and depth are searched unless given):',
  );
  addCommonFlags(addQueueFlags(addMemoryFlag(addReadFlags(command))), [
    'tune patients.csv --out model.json',
    "tune patients.csv --model svm --C '2 .^ (-5:2:15)' --gamma 0.01,0.1,1",
    'tune loans.csv --model svm,ldm --kernel linear,rbf --metric auc --test held-out.csv',
  ]).action((paths: string[], flags: Flags) => withSession(flags, (session) => run(session, paths, flags)));
}
