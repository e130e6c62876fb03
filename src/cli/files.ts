import { stat } from 'node:fs/promises';
import { dataError, InputError, optionError } from '../base/errors.ts';
import { labelledRows } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import type { ParseOptions } from '../data/formats/options.ts';
import { farColumns } from '../data/preparation/far-columns.ts';
import { unlabelled } from '../data/schema/apply.ts';
import { internalsOf } from '../model/internals.ts';
import type { Metadata } from '../model/metadata.ts';
import type { Model } from '../model/model.ts';
import { modelOutput, readModel } from '../node/model-files.ts';
import type { OutputKind } from '../node/output/kinds.ts';
import { checkStdout } from '../node/output/stdout.ts';
import { checkDestination, type WritePolicy, writeOutputs } from '../node/output/write.ts';
import { readBytes } from '../node/read-bytes.ts';
import { type DataFiles, readDataFile } from '../node/read-data.ts';
import { type ReadFlags, readOptions, type TestFlags } from './flags.ts';
import type { Session } from './session.ts';

/** Reads rows for a trained model. It would answer wrongly, and as surely as ever, on a column in another unit. */
async function readLike(
  session: Session,
  path: DataFiles,
  options: ParseOptions,
  model: Model,
  force?: boolean,
): Promise<Dataset> {
  const like = internalsOf(model).preparation;
  const read = await readDataFile(path, { ...options, like });
  const data = options.labelled && model.task !== 'tags' ? labelledRows(read) : read;
  session.note(data.notices);
  const [far] = force || model.task === 'anomaly' ? [] : farColumns(like, data);
  if (far) throw dataError(`${far} To go on, give --force.`);
  return data;
}

/** With `like`, the rows are to be measured against their labels. */
export async function readLabelled(
  session: Session,
  path: DataFiles,
  flags: ReadFlags,
  like?: Model,
): Promise<Dataset> {
  const options = { ...readOptions(flags), labelled: like?.task !== 'anomaly' };
  const data = await (like ? readLike(session, path, options, like, flags.force) : readDataFile(path, options));
  session.noteReading(data);
  if (data.someLabels?.length === 0) throw dataError(data.whyNoLabels as string);
  return data;
}

/** For a task that needs no labels. */
export async function readUnlabelled(session: Session, path: DataFiles, flags: ReadFlags): Promise<Dataset> {
  const data = unlabelled(await readDataFile(path, { ...readOptions(flags), labelled: false }));
  session.noteReading(data);
  return data;
}

export function readToPredict(session: Session, path: string, flags: ReadFlags, like: Model): Promise<Dataset> {
  return readLike(session, path, readOptions(flags), like, flags.force);
}

/** Training settled the columns, so only the flags on how a table is written, and its weights, carry over. */
export function testOptions(flags: ReadFlags & TestFlags): ParseOptions {
  const { header, separator, decimal, format, firstIndex, weightColumn, testLabels: labels } = flags;
  return {
    header,
    separator,
    decimal,
    format,
    firstIndex,
    weightColumn,
    weightsOptional: true,
    labels,
    labelled: true,
  };
}

/** Undefined without --test, and where none of its rows has a label. */
export async function readTest(
  session: Session,
  flags: ReadFlags & TestFlags,
  model: Model,
): Promise<Dataset | undefined> {
  if (flags.test === undefined) return undefined;
  const data = await readLike(
    session,
    flags.test,
    { ...testOptions(flags), labelled: model.task !== 'anomaly' },
    model,
    flags.force,
  );
  return data.someLabels?.length === 0 ? undefined : data;
}

export function readModelWithRange(session: Session, path: string, rangeFile?: string | false): Promise<Model> {
  return readModel(path, { rangeFile, onNotice: session.options.onNotice });
}

/** The files that train and tune read. */
export function trainingInputs(
  path: string | string[],
  { labels, test, testLabels }: ReadFlags & TestFlags,
): (string | undefined)[] {
  if (testLabels !== undefined && test === undefined)
    throw optionError('--test-labels needs its rows. Add --test DATA.');
  return [path, labels, test, testLabels].flat();
}

/**
 * Refuses, before any work, an input that is missing, and an output that cannot or must not be written. It gives the
 * policy for all that the command writes.
 */
export async function checkFiles(
  given: (string | false | undefined)[],
  { force }: { force?: boolean },
  output?: { path: string | undefined; kind: OutputKind },
): Promise<WritePolicy> {
  const inputs = given.filter((path) => typeof path === 'string');
  if (inputs.filter((path) => path === '-').length > 1)
    throw new InputError('Only one file can come from standard input.');
  // Reading it gives the usual message for whatever is wrong.
  for (const path of inputs) if (path !== '-') await stat(path).catch(() => readBytes(path));
  checkStdout(inputs);
  if (output?.path !== undefined) await checkDestination({ ...output, path: output.path }, { inputs, force });
  return { inputs, force };
}

/** Says so if a saved or exported model gives away rows of its data. */
export function noteHeldRows(session: Session, model: Model): void {
  const rows = ['linear', 'precomputed'].includes((model.spec as { kernel?: string }).kernel ?? '')
    ? 0
    : (model.fit.supportVectors ?? 0);
  if (rows > 0)
    session.note([
      `The model's file holds ${rows} of the training rows, as support vectors. Guard it as you do the data.`,
    ]);
}

export async function writeModel(
  session: Session,
  model: Model,
  path: string,
  policy: WritePolicy,
  metadata?: Metadata,
): Promise<void> {
  await writeOutputs([modelOutput(model, path, metadata)], policy);
  noteHeldRows(session, model);
}
