import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import { InputError } from '../data/errors.ts';
import { toDense } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount, checkWeightCount } from '../model/pairs.ts';
import { calibrated } from '../model/tally.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { decisionOf } from './decision.ts';
import { kernelOf } from './kernels/of-spec.ts';
import type { MachineParameters } from './parameters.ts';
import type { FilledMachineSpec } from './spec.ts';
import { TrainedMachine } from './trained-machine.ts';
import { measureApproximation } from './training/approximation.ts';
import { calibrate } from './training/calibration.ts';
import { type DuelOptions, fitDuels } from './training/duels.ts';
import { boundariesOf, failureOf, summarizeFit, votingOf, weightNormOf } from './training/summary.ts';
import { tryTogether } from './training/trials.ts';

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

async function duelOptions(specs: FilledMachineSpec[], set: TrainingSet, options: TrainOptions): Promise<DuelOptions> {
  const [spec] = specs;
  checkClassCount(set.classes.length);
  if (spec.kernel === 'linear') checkWeightCount(set.classes.length, set.matrix.shape[1], specs.length);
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

export async function trainMachine(
  spec: FilledMachineSpec,
  set: TrainingSet,
  options: TrainOptions,
): Promise<TrainedMachine> {
  const shared = await duelOptions([spec], set, options);
  const inStage = (stage: string): DuelOptions => ({
    ...shared,
    onProgress: (fraction, gap) => options.onProgress?.({ stage, fraction, ...(Number.isFinite(gap) && { gap }) }),
  });
  return compute(options, function* (workspace): Work<TrainedMachine> {
    const [duels] = yield* workspace.scoped(fitDuels(workspace, set, [spec], inStage('training')));
    const failure = failureOf(duels, set.classes);
    if (failure) throw new InputError(failure);
    let fit = summarizeFit(duels, spec, set.notices);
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
      parameters.voting = calibrated(parameters.voting, sigmoids, spec.classWeight);
      fit = { ...fit, warnings: [...fit.warnings, ...warnings] };
    }
    const approximation = spec.solver === 'nystrom' && (yield* measureApproximation(workspace, set, spec, shared));
    if (approximation) fit = { ...fit, approximation };
    const { classes, preparation } = set;
    return new TrainedMachine({ spec, classes, preparation, fit }, parameters, kernelOf(spec, options.kernel));
  });
}

export async function tryMachines(
  specs: FilledMachineSpec[],
  set: TrainingSet,
  heldOut: Matrix,
  options: TrainOptions,
): Promise<Trial[]> {
  const shared = await duelOptions(specs, set, options);
  const onProgress = (fraction: number): void => options.onProgress?.({ stage: 'tuning', fraction });
  return compute(options, (workspace) => tryTogether(workspace, specs, set, heldOut, { ...shared, onProgress }));
}
