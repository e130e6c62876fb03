import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import type { Workspace } from '../compute/workspace.ts';
import { InputError } from '../data/errors.ts';
import { toDense } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { decisionOf } from './decision.ts';
import { loadEvaluator } from './evaluator.ts';
import { kernelOf } from './kernels/of-spec.ts';
import { classPairs, MAX_CLASSES, pairCount } from './pairs.ts';
import type { MachineParameters } from './parameters.ts';
import type { FilledMachineSpec } from './spec.ts';
import { Tally, type Voting } from './tally.ts';
import { TrainedMachine } from './trained-machine.ts';
import { calibrate } from './training/calibration.ts';
import { type DuelOptions, type Duels, fitDuels } from './training/duels.ts';
import { allConverged, failureOf, summarizeFit, weightNormOf } from './training/summary.ts';

/** How many duels share one pass over the held-out rows' kernel values. */
const OUTPUTS_PER_PASS = 128;

function checkPrecomputed({ matrix, origin, originRows }: TrainingSet): void {
  const width = matrix.shape[1];
  if (width !== originRows) {
    throw new InputError(
      `A precomputed kernel needs one column for each training row, but there are ${originRows} rows of ${width} columns.`,
    );
  }
  const { data } = toDense(matrix);
  for (let i = 0; i < origin.length; i++) {
    for (let j = 0; j < i; j++) {
      const [value, mirrored] = [data[i * width + origin[j]], data[j * width + origin[i]]];
      const scale = Math.abs(data[i * width + origin[i]]) + Math.abs(data[j * width + origin[j]]) + Math.abs(value);
      if (Math.abs(value - mirrored) <= 1e-4 * scale) continue;
      const [row, column] = [origin[i] + 1, origin[j] + 1];
      throw new InputError(
        `A precomputed kernel must be symmetric, but row ${row}, column ${column} is ${value} and row ${column}, column ${row} is ${mirrored}.`,
      );
    }
  }
}

async function duelOptions(spec: FilledMachineSpec, set: TrainingSet, options: TrainOptions): Promise<DuelOptions> {
  if (set.classes.length > MAX_CLASSES) {
    throw new InputError(
      `There are ${set.classes.length} classes, and the limit is ${MAX_CLASSES}. Group them, or check --label.`,
    );
  }
  if (spec.kernel === 'precomputed') checkPrecomputed(set);
  if (options.kernel && spec.kernel !== 'custom') {
    throw new InputError(`A kernel function was given, but the spec's kernel is ${spec.kernel}. Set kernel: 'custom'.`);
  }
  const { seed, memory, kernel } = options;
  return {
    seed,
    memory,
    kernel,
    solveQP: spec.solver === 'qp' ? (await import('quadprog')).default.solveQP : undefined,
  };
}

function votingOf(duels: Duels, classCount: number): Voting {
  const present = new Set(classPairs(classCount).flatMap((pair, index) => (duels[index] ? pair : [])));
  return { classCount, absent: [...Array(classCount).keys()].filter((index) => !present.has(index)) };
}

const boundariesOf = (duels: Duels): Parameters<typeof decisionOf>[0] => duels.map((duel) => duel?.boundary);

export async function trainMachine(
  spec: FilledMachineSpec,
  set: TrainingSet,
  options: TrainOptions,
): Promise<TrainedMachine> {
  const shared = await duelOptions(spec, set, options);
  const inStage = (stage: string): DuelOptions => ({
    ...shared,
    onProgress: (fraction, gap) => options.onProgress?.({ stage, fraction, ...(Number.isFinite(gap) && { gap }) }),
  });
  return compute(options, function* (workspace): Work<TrainedMachine> {
    const [duels] = yield* workspace.scoped(fitDuels(workspace, set, [spec], inStage('training')));
    const failure = failureOf(duels, set.classes);
    if (failure) throw new InputError(failure);
    let fit = summarizeFit(duels, spec, set);
    options.onProgress?.({ stage: 'training', fraction: 1, ...(fit.gap !== null && { gap: fit.gap }) });
    const parameters: MachineParameters = {
      decision: decisionOf(boundariesOf(duels), set, spec.kernel),
      voting: votingOf(duels, set.classes.length),
      weightNorm: weightNormOf(duels),
    };
    if (spec.probability) {
      const { sigmoids, warnings } = yield* calibrate(
        workspace,
        set,
        spec,
        parameters.decision,
        inStage('calibrating'),
      );
      parameters.voting.sigmoids = sigmoids;
      fit = { ...fit, warnings: [...fit.warnings, ...warnings] };
    }
    const { classes, preparation } = set;
    return new TrainedMachine({ spec, classes, preparation, fit }, parameters, kernelOf(spec, options.kernel));
  });
}

function* judgeTogether(
  workspace: Workspace,
  spec: FilledMachineSpec,
  fits: Duels[],
  set: TrainingSet,
  heldOut: Matrix,
  options: DuelOptions,
): Work<Trial[]> {
  const classCount = set.classes.length;
  const pairs = pairCount(classCount);
  const failures = fits.map((duels) => failureOf(duels, set.classes));
  const boundaries = fits.flatMap((duels, index) =>
    failures[index] ? duels.map(() => undefined) : boundariesOf(duels),
  );
  const tallies = fits.map((duels) => new Tally(votingOf(duels, classCount), heldOut.shape[0]));
  const evaluate = loadEvaluator(workspace, decisionOf(boundaries, set, spec.kernel), kernelOf(spec, options.kernel));
  yield* evaluate(heldOut, (row, outputs) => {
    for (let index = 0; index < tallies.length; index++) tallies[index].add(row, outputs, index * pairs);
  });
  return failures.map((failure, index) =>
    failure ? { failure } : { verdict: tallies[index].verdict, converged: allConverged(fits[index]) },
  );
}

/** Candidates are judged by their votes: calibrating each one would cost five more fits. */
export async function tryMachines(
  specs: FilledMachineSpec[],
  set: TrainingSet,
  heldOut: Matrix,
  options: TrainOptions,
): Promise<Trial[]> {
  const shared = await duelOptions(specs[0], set, options);
  const onProgress = (fraction: number): void => options.onProgress?.({ stage: 'tuning', fraction });
  return compute(options, function* (workspace): Work<Trial[]> {
    const fits = yield* workspace.scoped(fitDuels(workspace, set, specs, { ...shared, onProgress }));
    const together = Math.ceil(OUTPUTS_PER_PASS / pairCount(set.classes.length));
    const trials: Trial[] = [];
    while (fits.length > 0) {
      trials.push(
        ...(yield* workspace.scoped(
          judgeTogether(workspace, specs[0], fits.splice(0, together), set, heldOut, shared),
        )),
      );
    }
    return trials;
  });
}
