import type { Command } from 'commander';
import { engine } from '../../compute/engine.ts';
import { counted, listed } from '../../data/messages.ts';
import { evaluate } from '../../experiments/evaluation.ts';
import { metricValue } from '../../experiments/metrics.ts';
import { checkSpec } from '../../families/registry.ts';
import { train } from '../../families/train.ts';
import { saveModel } from '../../node/model-files.ts';
import { checkFiles, readTest, readWithNotices } from '../files.ts';
import {
  addCommonFlags,
  addMemoryFlag,
  addReadFlags,
  addTestFlags,
  type CommonFlags,
  type ReadFlags,
  type TestFlags,
} from '../flags.ts';
import { engineText, figure, percent, specFlags, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, specFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & TestFlags & { out?: string };

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  return [await work(), (performance.now() - start) / 1000];
}

async function run(session: Session, path: string, flags: Flags): Promise<void> {
  const spec = checkSpec(await specFrom(flags));
  await checkFiles([path, flags.labels, flags.test, flags.testLabels], flags.out);
  const [data, read] = await timed(() => readWithNotices(session, path, flags));
  const [model, trained] = await timed(() => train(data, spec, session.options));
  const { objective, gap, converged, supportVectors, notices, warnings } = model.fit;
  session.note(notices);
  session.warn(warnings);
  if (flags.out) await saveModel(model, flags.out);

  // Preparation's notices on the training rows were given just above.
  const accuracy = metricValue('accuracy', await evaluate(model, data, { ...session.options, onNotice: undefined }));
  const testData = flags.test === undefined ? undefined : await readTest(session, flags.test, flags, model);
  const test = testData
    ? { accuracy: metricValue('accuracy', await evaluate(model, testData, session.options)) }
    : null;
  const [rows, features] = data.x.shape;
  const { classes } = model;
  const json = {
    rows,
    features,
    classes,
    label: data.labelName ?? null,
    spec: model.spec,
    objective,
    gap,
    converged,
    supportVectors,
    seconds: { read, train: trained },
    train: { accuracy },
    test,
    engine: engine().name,
  };
  session.finish(json, () =>
    table([
      ['Data', `${counted(rows, 'row')}, ${counted(features, 'column')}`],
      ['Classes', `${listed(classes.map(String), 12)}${data.labelName ? ` (from ${data.labelName})` : ''}`],
      ['Model', specFlags(model.spec)],
      [
        'Fit',
        `${converged ? 'converged' : 'NOT converged'}, duality gap ${gap?.toExponential(1) ?? '-'}, objective ${figure(objective)}`,
      ],
      ...(supportVectors === null ? [] : [['Support vectors', String(supportVectors)]]),
      ['Time', `${trained.toFixed(2)} s on ${engineText(flags.threads)}`],
      ['Training accuracy', percent(accuracy)],
      ...(test ? [['Test accuracy', percent(test.accuracy)]] : []),
      ...(flags.out ? [['Saved', flags.out]] : []),
    ]),
  );
}

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train one model')
    .argument('<data>', 'a CSV, TSV, LIBSVM, ARFF, xlsx, npy, npz or IDX file, gzipped or not; - for standard input');
  addMemoryFlag(addReadFlags(addSpecFlags(addTestFlags(command), 'The model:')));
  addCommonFlags(command, [
    'train patients.csv --label diagnosis --out model.json',
    'train a9a.gz --test a9a.t.gz --model svm --C 10',
    'train loans.csv --kernel linear --class-weight balanced --probability --out model.json',
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
