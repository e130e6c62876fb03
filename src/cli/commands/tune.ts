import type { Command } from 'commander';
import { counted } from '../../data/messages.ts';
import { evaluate } from '../../experiments/evaluation.ts';
import { metricValue } from '../../experiments/metrics.ts';
import { saveModel } from '../../node/model-files.ts';
import { checkFiles, readTest, readWithNotices, trainingInputs } from '../files.ts';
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
import { percent, specFlags, table } from '../format.ts';
import { addQueueFlags, placeText, type QueueFlags, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, gridFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & TestFlags & SearchFlags & QueueFlags & { out?: string };

async function run(session: Session, path: string, flags: Flags): Promise<void> {
  const { tuneOn } = await import('../../experiments/tune.ts');
  const grid = await gridFrom(flags);
  await checkFiles(trainingInputs(path, flags), flags.out);
  const data = await readWithNotices(session, path, flags);
  const start = performance.now();
  const options = { ...session.options, folds: flags.folds, metric: flags.metric, chooseBy: flags.chooseBy };
  const { model, warnings, ...result } = await withRunner(session, flags, (runner) =>
    tuneOn(runner, data, grid, options),
  );
  const seconds = (performance.now() - start) / 1000;
  session.note(model.fit.notices);
  session.warn(warnings);
  if (flags.out) await saveModel(model, flags.out);

  const { best, validation, candidates } = result;
  const { metric } = validation;
  const testData = flags.test === undefined ? undefined : await readTest(session, flags.test, flags, model);
  const outcome = testData && (await evaluate(model, testData, session.options));
  const test = outcome
    ? { accuracy: metricValue('accuracy', outcome), metric, value: metricValue(metric, outcome) }
    : null;
  const scoreText = ({ accuracy, value }: typeof validation): string =>
    `accuracy ${percent(accuracy)}${metric === 'accuracy' ? '' : `, ${metric} ${percent(value)}`}`;
  session.finish({ ...result, test, label: data.labelName ?? null, seconds: { tune: seconds } }, () =>
    table([
      ['Tried', `${counted(candidates, 'candidate')} in ${seconds.toFixed(2)} s on ${placeText(flags)}`],
      ['Best', specFlags(best)],
      ['Validation', scoreText(validation)],
      ...(test ? [['Test', scoreText(test)]] : []),
      ...(flags.out ? [['Saved', flags.out]] : []),
    ]),
  );
}

export function addTune(program: Command): void {
  const command = program
    .command('tune')
    .description("choose a model's settings by cross-validation, and train the best on all the rows")
    .argument('<data>', 'labelled rows, in any format that train reads');
  addSearchFlags(addTestFlags(command));
  addSpecFlags(
    command,
    'The grid (each a value, a list or an expression; C, γ, the variance weight, λ, θ, rounds and depth are searched unless given):',
  );
  addCommonFlags(addQueueFlags(addMemoryFlag(addReadFlags(command))), [
    'tune patients.csv --out model.json',
    "tune patients.csv --model svm --C '2 .^ (-5:2:15)' --gamma 0.01,0.1,1",
    'tune loans.csv --model svm,ldm --kernel linear,rbf --metric auc --test held-out.csv',
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
