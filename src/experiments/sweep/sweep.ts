import * as z from 'zod/mini';
import { errorInData, InputError, optionError } from '../../base/errors.ts';
import { counted, describeValue, listed } from '../../base/messages.ts';
import { deriveSeed } from '../../base/random.ts';
import { range } from '../../base/vectors.ts';
import type { Resources } from '../../compute/pool.ts';
import { encodeClasses } from '../../data/classes.ts';
import { type DataInput, toDataset } from '../../data/input.ts';
import type { Scale } from '../../data/preparation/scaling.ts';
import { checkSeed } from '../../families/train.ts';
import type { LdmSpec, MachineSpec, OdmSpec, SvmSpec } from '../../kernel-machines/spec.ts';
import { checkMachineSpec } from '../../kernel-machines/spec-check.ts';
import { truthOf } from '../../model/base-model.ts';
import { baselineOf } from '../../model/baseline.ts';
import type { Progress, TrainOptions } from '../../model/options.ts';
import { checkOptionNames } from '../../model/options.ts';
import { checkOptions, positive, SCALE, wholeUpTo } from '../../model/spec-check.ts';
import { selectTaskRows } from '../../selection/task.ts';
import { stated } from '../claims.ts';
import { claimsOf } from './claims.ts';
import type { Sweep, SweepProtocol } from './result.ts';
import { MACHINE_KEYS } from './result.ts';
import { sampleRows } from './rows.ts';
import { summarizeCurves } from './summary.ts';
import { sweepCurve } from './task.ts';

/** The machine that is trained on φ, `svm` by default, and its own options. */
type MachineOptions = Pick<SvmSpec, 'nu' | 'intercept'> &
  Pick<LdmSpec, 'varianceWeight' | 'meanWeight' | 'lambda1' | 'lambda2'> &
  Pick<OdmSpec, 'lambda' | 'mu' | 'theta'> & {
    model?: 'svm' | 'ldm' | 'odm';
    /** With one, an ordinary kernel machine is trained in place of the paper's network, and δ is its γ. */
    kernel?: 'rbf' | 'laplacian' | 'exponential';
  };

export interface SweepOptions extends Resources, MachineOptions, Pick<TrainOptions, 'seed' | 'onProgress'> {
  /** By default 11 powers of 2, from about 1/16 to 64 over the typical distance between two rows. */
  deltas?: readonly number[];
  /** The cost of a margin below 1; 100 by default, as in the paper. */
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
  /** How many curves, each from its own random sample of `rows` rows: by default four fifths of them, if there are repeats. */
  repeats?: number;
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
  repeats: wholeUpTo(1000),
  rows: z.int(EXPECTED.rows).check(z.gte(4, EXPECTED.rows)),
};

const OPTIONS = Object.fromEntries(Object.entries(SHAPE).map(([key, schema]) => [key, { schema }]));

/** Undefined for the paper's SVM. */
function machineOf(options: SweepOptions): MachineSpec | undefined {
  const given = Object.fromEntries(
    MACHINE_KEYS.flatMap((key) => (options[key] === undefined ? [] : [[key, options[key]]])),
  );
  const { model = 'svm', ...own } = given;
  if (model === 'svm' && Object.keys(own).length === 0) return undefined;
  if (!['svm', 'ldm', 'odm'].includes(model as string))
    throw optionError(`\`model\`: a sweep takes svm, ldm or odm, but found ${describeValue(model)}.`);
  if ('kernel' in own && !['rbf', 'laplacian', 'exponential'].includes(own.kernel as string))
    throw optionError(
      `\`kernel\`: a sweep is over the width of rbf, laplacian or exponential, but found ${describeValue(own.kernel)}.`,
    );
  if ('nu' in own && options.C !== undefined) throw optionError('`nu` takes the place of `C`. Give only one.');
  const C = options.C ?? (model === 'odm' || 'nu' in own ? undefined : SWEEP_DEFAULTS.C);
  return checkMachineSpec(model as string, { ...own, C });
}

function checkGroups(groups: ArrayLike<number>, rows: number): void {
  if (groups?.length === rows && Array.from(groups).every(Number.isFinite)) return;
  throw optionError(`\`groups\`: expected a number for each of the ${counted(rows, 'training row')}.`);
}

/**
 * Szymanski et al.'s experiment, on two classes: for each δ, a linear machine on φ(x) = [exp(−δ‖x − xⱼ‖)]ⱼ over the
 * training rows xⱼ. It gives the test error beside the margins' statistics, and what choosing δ by each would cost.
 */
export async function sweep(train: DataInput, test: DataInput, options: SweepOptions = {}): Promise<Sweep> {
  const { threads, memory, signal, onProgress, seed, groups, ...rest } = options;
  checkOptionNames('sweep', rest, [...Object.keys(OPTIONS), ...MACHINE_KEYS]);
  const given: SweepOptions = { ...rest, ...Object.fromEntries(MACHINE_KEYS.map((key) => [key, undefined])) };
  const wrong = Array.isArray(given.deltas)
    ? given.deltas.filter((delta) => !(Number.isFinite(delta) && delta > 0))
    : [];
  if (wrong.length > 0)
    throw optionError(`\`deltas\`: expected positive numbers but found ${listed(wrong.map(describeValue))}.`);
  const checked = { ...SWEEP_DEFAULTS, ...checkOptions('sweep', OPTIONS, { ...given }) } as SweepOptions &
    SweepProtocol;
  const { C, scale, tol, folds, repeats = 1 } = checked;
  const machine = machineOf(options);
  const protocol = { C, ...(machine && { machine }), scale, tol, folds, seed: checkSeed(seed) };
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
  const { rows = repeats > 1 ? Math.ceil(0.8 * all.length) : all.length } = checked;
  if (repeats > 1 && rows >= all.length) {
    throw optionError(
      `\`repeats\` differ by their samples, so \`rows\` must be below the ${all.length} that there are.`,
    );
  }
  const curves: Sweep['curves'] = [];
  let deltas = checked.deltas && [...new Set(checked.deltas)].sort((a, b) => a - b);
  for (let repeat = 0; repeat < repeats; repeat++) {
    const ownSeed = repeat === 0 ? protocol.seed : deriveSeed(protocol.seed, repeat);
    const kept = sampleRows(whole.classIndex, all, rows, ownSeed);
    const task = { ...protocol, seed: ownSeed, deltas, groups: groups && Array.from(kept, (row) => groups[row]) };
    const report = ({ stage, fraction }: Progress): void =>
      onProgress?.({ stage, fraction: (repeat + fraction) / repeats });
    const curve = await sweepCurve(
      { kind: 'sweep', dataset: 0, testDataset: 1, ...task },
      kept === all ? whole : selectTaskRows(whole, kept),
      { threads, memory, signal, onProgress: report },
      { ...whole, data: testData, classIndex: index },
    );
    curves.push(curve);
    deltas = curve.points.map(({ delta }) => delta);
  }
  return {
    format: 'marginkit-sweep',
    formatVersion: 1,
    protocol,
    ...curves[0],
    curves,
    baseline: baselineOf(index, whole.classes, testData.weights),
    claims: claimsOf(curves).map((claim) => stated(claim)),
    advice: summarizeCurves(curves).advice,
    warnings: [...new Set(curves.flatMap(({ warnings }) => warnings))],
    notices: [...new Set([...notices, ...curves[0].notices])],
  };
}
