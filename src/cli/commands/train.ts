import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { optionError } from '../../base/errors.ts';
import { interruptBy } from '../../base/interruptible.ts';
import { counted, listed } from '../../base/messages.ts';
import { engine } from '../../compute/engine.ts';
import { MEGABYTE } from '../../compute/heap.ts';
import { engineText } from '../../compute/pool.ts';
import { pickRows } from '../../data/dataset.ts';
import { checkSpec, machineOr, type Spec } from '../../families/registry.ts';
import { train } from '../../families/train.ts';
import type { Figures } from '../../model/evaluation.ts';
import { measureModel } from '../../model/evaluation.ts';
import { internalsOf } from '../../model/internals.ts';
import { METRICS } from '../../model/metrics.ts';
import type { FitSummary, Model } from '../../model/model.ts';
import { valuesOf } from '../../model/targets.ts';
import { rowsInUse, wildAmong } from '../../model/wild-labels.ts';
import { checkpointFile } from '../../node/checkpoints.ts';
import { KINDS } from '../../node/output/kinds.ts';
import type { Shown } from '../figures.ts';
import { figuresText, metricText, reported } from '../figures.ts';
import { checkFiles, readLabelled, readTest, readUnlabelled, trainingInputs, writeModel } from '../files.ts';
import {
  addCommonFlags,
  addMemoryFlag,
  addReadFlags,
  addTestFlags,
  type CommonFlags,
  type ReadFlags,
  readOptions,
  type TestFlags,
} from '../flags.ts';
import { decisionLines, figure, percent, specFlags, table } from '../format.ts';
import { schemaLines } from '../schema-lines.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, costsFrom, specFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & TestFlags & { out?: string; stream?: boolean; checkpoint?: string };

interface Trained {
  model: Model;
  rows: number;
  features: number;
  seconds: { read: number | null; train: number };
  /** It can take as long as training, so it waits until the model is saved. */
  figures(): Promise<Figures>;
}

const secondsSince = (start: number): number => (performance.now() - start) / 1000;

async function trainInMemory(session: Session, paths: string[], spec: Spec, flags: Flags): Promise<Trained> {
  const start = performance.now();
  const data = await (spec.task === 'anomaly' ? readUnlabelled : readLabelled)(session, paths, flags);
  const read = secondsSince(start);
  const checkpoint = flags.checkpoint === undefined ? undefined : checkpointFile(flags.checkpoint);
  const model = await train(data, spec, {
    ...session.options,
    checkpoint,
    keepMargins: flags.keepMargins,
    cost: costsFrom(flags),
  });
  const [rows, features] = data.x.shape;
  const figures = async (): Promise<Figures> => {
    const wild = model.task === 'regression' ? wildAmong(valuesOf(data), data.weights) : [];
    const used = rowsInUse(rows, undefined, wild);
    // The fit's own notices already tell what preparation does to these rows.
    const quiet = { ...session.options, onNotice: undefined };
    return (await measureModel(model, used ? pickRows(data, used) : data, quiet)).figures;
  };
  return { model, rows, features, seconds: { read, train: secondsSince(start) - read }, figures };
}

async function trainStreaming(session: Session, [path, other]: string[], spec: Spec, flags: Flags): Promise<Trained> {
  if (other !== undefined) throw optionError('--stream reads one file. Join them, or leave it out.');
  const start = performance.now();
  // Parts are quick to read, and a signal at the very end of a guarded read would leave their files behind.
  interruptBy(undefined);
  const { trainStream } = await import('../../node/train-stream.ts');
  const { model, rows, features, ...accuracy } = await trainStream(path, spec, {
    ...readOptions(flags),
    ...session.options,
  });
  return { model, rows, features, seconds: { read: null, train: secondsSince(start) }, figures: async () => accuracy };
}

/** Read whole, a text file takes several times its size in memory. */
async function isTooLargeToHold([path, other]: string[], { memory = 1024, labels }: Flags): Promise<boolean> {
  if (path === '-' || (other ?? labels) !== undefined || /\.(npz|xlsx|json|parquet|arrow|feather)$/i.test(path))
    return false;
  return (await stat(path)).size * (/\.gz$/i.test(path) ? 32 : 8) > memory * MEGABYTE;
}

function describeFit({ converged, gap, objective, supportVectors, approximation, net }: FitSummary): string[][] {
  if (net) {
    const validation = net.validationError === null ? '' : `, validation error ${percent(net.validationError)}`;
    return [['Fit', `kept epoch ${net.bestEpoch}, training loss ${figure(objective)}${validation}`]];
  }
  const gapText = gap === null ? '' : `, duality gap ${gap.toExponential(1)}`;
  const ending = `${converged ? 'converged' : 'NOT converged'}${gapText}, objective ${figure(objective)}`;
  const lines = converged && objective === null ? [] : [['Fit', ending]];
  if (supportVectors !== null) lines.push(['Support vectors', String(supportVectors)]);
  if (approximation) {
    const { accuracy, exactAccuracy, trainingRows } = approximation;
    lines.push([
      'Approximation',
      `${percent(accuracy)} accurate against the exact ${percent(exactAccuracy)}, on a sample of ${trainingRows} rows`,
    ]);
  }
  return lines;
}

function describeChoices(spec: Spec): string[][] {
  if (!('chosen' in spec && spec.chosen)) return [];
  const each = spec.chosen.members.map(({ kind, weight, landmarks, rounds }) => {
    const size = rounds ? ` (${rounds})` : landmarks ? ` (${counted(landmarks, 'landmark')})` : '';
    return `${Math.round(100 * weight)}% ${kind}${size}`;
  });
  const { transform, trend } = spec.chosen;
  const fitted = [
    ...(transform === 'log' ? ["fitted to the label's logarithm"] : []),
    ...(trend ? ['with a trend in time'] : []),
  ];
  return [['Blend', [each.join(', '), ...fitted].join('; ')]];
}

function describeEstimate({ estimate }: Pick<FitSummary, 'estimate'>): string[][] {
  if (!estimate) return [];
  const { metric, value, rows, knownGroups, isForLaterRows } = estimate;
  if (metric === 'micro-f1')
    return [['Estimate', `micro F1 ${percent(value)} on new rows, from ${rows} that were held out`]];
  const [later, unseen] = isForLaterRows ? ['later rows of ', 'later rows'] : ['', 'new rows'];
  const cases =
    knownGroups === undefined ? unseen : `${later}new groups and ${metricText(metric, knownGroups)} on known ones`;
  return [
    [
      'Estimate',
      `${METRICS[metric].title} ${metricText(metric, value)} on ${cases}, from ${rows}${knownGroups === undefined ? '' : ' rows'} that were held out`,
    ],
  ];
}

function describeTargets({ task, classes }: Model, label: string | null): string[][] {
  if (task === 'classification' || task === 'tags')
    return [
      [task === 'tags' ? 'Tags' : 'Classes', `${listed(classes.map(String), 12)}${label ? ` (from ${label})` : ''}`],
    ];
  return label === null ? [] : [[task === 'regression' ? 'Predicts' : 'Not used', label]];
}

function describeFigures(rows: string, figures: Shown): string[] {
  const [name, text] = figuresText(figures);
  return [`${rows} ${name}`, text];
}

async function run(session: Session, paths: string[], flags: Flags): Promise<void> {
  session.showsSchema = !flags.json;
  const given = await specFrom(flags);
  const spec = checkSpec(flags.stream ? { ...given, model: machineOr(given) } : given);
  if (flags.checkpoint !== undefined && spec.model !== 'net')
    throw optionError('--checkpoint is for --model net. Leave it out.');
  if (flags.checkpoint !== undefined && resolve(flags.checkpoint) === resolve(flags.out ?? '')) {
    throw optionError('--out and --checkpoint name one file. Give each its own.');
  }
  const policy = await checkFiles(trainingInputs(paths, flags), flags, { path: flags.out, kind: KINDS.model });
  const streamed =
    flags.stream ??
    ('solver' in spec && spec.solver === 'asgd' && !spec.probability && (await isTooLargeToHold(paths, flags)));
  if (streamed && (flags.keepMargins || flags.cost))
    throw optionError(`${flags.cost ? '--cost' : '--keep-margins'} needs the rows in memory. Give --no-stream.`);
  const { model, rows, features, seconds, ...trained } = await (streamed ? trainStreaming : trainInMemory)(
    session,
    paths,
    spec,
    flags,
  );
  const { notices, warnings, ...fit } = model.fit;
  session.note(notices);
  session.warn(warnings);
  if (flags.out) await writeModel(session, model, flags.out, policy, flags.metadata);

  const { classes } = model;
  const preparation = internalsOf(model).preparation;
  const onTraining = reported(session, await trained.figures(), 'the training rows');
  const testData = await readTest(session, flags, model);
  const test = testData
    ? reported(session, (await measureModel(model, testData, session.options)).figures, 'the test rows')
    : null;
  const label = preparation.labelName ?? null;
  const netEngine = fit.net && (await (await import('../../deep/engines/choose.ts')).openEngine(flags.engine, flags));
  const hardware = netEngine ? `${netEngine.name}: ${netEngine.description}` : engineText(flags.threads);
  const json = {
    rows,
    features,
    task: model.task,
    classes: model.task === 'classification' || model.task === 'tags' ? classes : null,
    label,
    schema: model.schema,
    spec: model.spec,
    decision: model.decision,
    ...fit,
    seconds,
    train: onTraining,
    test,
    engine: (netEngine ?? engine()).name,
  };
  await session.finish(json, () => [
    ...schemaLines(model.schema),
    ...table([
      ['Data', `${counted(rows, 'row')}, ${counted(features, 'column')}${streamed ? ', streamed' : ''}`],
      ...describeTargets(model, label),
      ['Model', specFlags(model.spec)],
      ...describeChoices(model.spec as Spec),
      ...describeFit(model.fit),
      ...decisionLines(model),
      ['Time', `${seconds.train.toFixed(2)} s on ${hardware}`],
      describeFigures('Training', onTraining),
      ...describeEstimate(fit),
      ...(test ? [describeFigures('Test', test)] : []),
      ...(flags.out ? [['Saved', flags.out]] : []),
    ]),
  ]);
}

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train one model')
    .argument(
      '<data...>',
      'a CSV, TSV, JSON, Parquet, Arrow, LIBSVM, ARFF, xlsx, npy, npz or IDX file, gzipped or not; several tables, or a folder of them; - for standard input',
    );
  addMemoryFlag(addReadFlags(addSpecFlags(addTestFlags(command), 'The model:')))
    .option('--stream', 'train by asgd without holding the file in memory (default: for asgd on a large file)')
    .option('--no-stream', 'read the file whole')
    .option('--checkpoint <file>', "save a net's training there as it goes, and resume from it");
  addCommonFlags(command, [
    'train patients.csv --label diagnosis --out model.json',
    'train a9a.gz --test a9a.t.gz --model svm --C 10',
    'train houses.csv --label price --model svm --test held-out.csv',
    'train sensors.csv --task anomaly --contamination 0.01 --out detector.json',
    'train loans.csv --kernel linear --class-weight balanced --probability --out model.json',
    'train images.idx --labels labels.idx --model net --layers mnist-cnn --checkpoint run.checkpoint',
  ]).action((paths: string[], flags: Flags) => withSession(flags, (session) => run(session, paths, flags)));
}
