import * as z from 'zod/mini';
import { errorInData, InputError, optionError } from '../../base/errors.ts';
import { counted, describeValue, listed } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import type { Resources } from '../../compute/pool.ts';
import { encodeClasses } from '../../data/classes.ts';
import { type DataInput, toDataset } from '../../data/dataset.ts';
import type { Scale } from '../../data/preparation/scaling.ts';
import { checkSeed } from '../../families/train.ts';
import { truthOf } from '../../model/base-model.ts';
import { baselineOf } from '../../model/baseline.ts';
import type { TrainOptions } from '../../model/options.ts';
import { checkOptions, positive, SCALE } from '../../model/spec-check.ts';
import { selectTaskRows } from '../../selection/task.ts';
import { claimsOf } from './claims.ts';
import type { Sweep, SweepProtocol } from './result.ts';
import { sampleRows } from './rows.ts';
import { summarizeCurves } from './summary.ts';
import { runSweepTask } from './task.ts';

export interface SweepOptions extends Resources, Pick<TrainOptions, 'seed' | 'onProgress'> {
  /** By default 11 powers of 2, from about 1/16 to 64 over the typical distance between two rows. */
  deltas?: readonly number[];
  /** The SVM's cost of a margin below 1; 100 by default, as in the paper. */
  C?: number;
  /** `minmax` by default. */
  scale?: Scale;
  /** The relative duality gap at which to stop; 1e-7 by default, since a variance near 0 needs the digits. */
  tol?: number;
  /** How many folds of the training rows give the held-out margins; 5 by default, and 0 for none. */
  folds?: number;
  /** For each training row, the number of the patient, object or site that it is of. Adds folds that keep these whole. */
  groups?: ArrayLike<number>;
  /** Train on a random sample of at most this many rows. A sweep takes up to 2,500. */
  rows?: number;
}

export const SWEEP_DEFAULTS = { C: 100, scale: 'minmax', tol: 1e-7, folds: 5 } as const;

const MAX_DELTAS = 1000;
const EXPECTED = {
  deltas: `a list of 1 to ${MAX_DELTAS} positive numbers`,
  tol: 'a number between 0 and 1',
  folds: 'a whole number of 2 or more, or 0 for no held-out margins',
  rows: 'a whole number of 4 or more',
};

const SHAPE = {
  deltas: z
    .array(positive('positive numbers'), EXPECTED.deltas)
    .check(z.minLength(1, EXPECTED.deltas), z.maxLength(MAX_DELTAS, EXPECTED.deltas)),
  C: positive(),
  scale: SCALE.schema,
  tol: positive(EXPECTED.tol).check(z.lt(1, EXPECTED.tol)),
  folds: z.union([z.literal(0), z.int().check(z.gte(2, EXPECTED.folds))], EXPECTED.folds),
  rows: z.int(EXPECTED.rows).check(z.gte(4, EXPECTED.rows)),
};

const OPTIONS = Object.fromEntries(Object.entries(SHAPE).map(([key, schema]) => [key, { schema }]));

function checkGroups(groups: ArrayLike<number>, rows: number): void {
  if (groups?.length === rows && Array.from(groups).every(Number.isFinite)) return;
  throw optionError(`\`groups\`: expected a number for each of the ${counted(rows, 'training row')}.`);
}

/**
 * Szymanski et al.'s experiment, on two classes: for each δ, a linear SVM on φ(x) = [exp(−δ‖x − xⱼ‖)]ⱼ over the
 * training rows xⱼ. It gives the test error beside the margins' statistics, and what choosing δ by each would cost.
 */
export async function sweep(train: DataInput, test: DataInput, options: SweepOptions = {}): Promise<Sweep> {
  const { threads, memory, signal, onProgress, seed, groups, ...given } = options;
  const wrong = Array.isArray(given.deltas)
    ? given.deltas.filter((delta) => !(Number.isFinite(delta) && delta > 0))
    : [];
  if (wrong.length > 0)
    throw optionError(`\`deltas\`: expected positive numbers but found ${listed(wrong.map(describeValue))}.`);
  const checked = { ...SWEEP_DEFAULTS, ...checkOptions('sweep', OPTIONS, given) } as SweepOptions & SweepProtocol;
  const { C, scale, tol, folds, rows = Number.POSITIVE_INFINITY } = checked;
  const protocol = { C, scale, tol, folds, seed: checkSeed(seed) };
  if (test == null) throw new InputError('sweep needs rows to test on: sweep(train, test, options).');

  const [data, testData] = [toDataset(train), toDataset(test)];
  const whole = { data, ...encodeClasses(data) };
  const all = range(whole.classIndex.length);
  if (groups !== undefined) checkGroups(groups, all.length);
  if (testData.x.shape[0] === 0 || testData.weights?.every((weight) => weight === 0)) {
    throw errorInData(testData, 'there are no rows to test on.');
  }
  const notices = [...data.notices, ...testData.notices];
  const index = truthOf(testData, whole.classes, { onNotice: (text) => notices.push(text) });
  const kept = sampleRows(whole.classIndex, all, rows, protocol.seed);
  const task = {
    ...protocol,
    deltas: checked.deltas && [...new Set(checked.deltas)].sort((a, b) => a - b),
    groups: groups && Array.from(kept, (row) => groups[row]),
  };
  const curve = await runSweepTask(
    { kind: 'sweep', dataset: 0, testDataset: 1, ...task },
    kept === all ? whole : selectTaskRows(whole, kept),
    { threads, memory, signal, onProgress },
    { ...whole, data: testData, classIndex: index },
  );
  return {
    format: 'marginkit-sweep',
    formatVersion: 1,
    protocol,
    ...curve,
    baseline: baselineOf(index, whole.classes, testData.weights),
    claims: claimsOf([curve]),
    advice: summarizeCurves([curve]).advice,
    notices: [...new Set([...notices, ...curve.notices])],
  };
}
