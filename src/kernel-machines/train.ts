import { InputError } from '../base/errors.ts';
import type { Work } from '../compute/job.ts';
import { bytesToTrainOn, computeTraining } from '../compute/training.ts';
import { toDense } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import { calibrated } from '../model/decoders/decoder.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount } from '../model/pairs.ts';
import type { Targets } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { compacted, decisionOf } from './decision.ts';
import { kernelOf } from './gram/of-spec.ts';
import type { MachineParameters } from './parameters.ts';
import type { FilledMachineSpec } from './spec.ts';
import { TrainedMachine } from './trained-machine.ts';
import { measureApproximation } from './training/approximation.ts';
import { calibrate } from './training/calibration.ts';
import type { FitOptions } from './training/outputs.ts';
import { fitOutputs } from './training/outputs.ts';
import { failureOf, summarizeFit, weightNormOf } from './training/summary.ts';
import { findThreshold } from './training/threshold.ts';
import { tryTogether } from './training/trials.ts';

function checkPrecomputed({ matrix, origin, originRows }: TrainingSet<Targets>): void {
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

async function fitOptions(
  spec: FilledMachineSpec,
  set: TrainingSet<Targets>,
  options: TrainOptions,
): Promise<FitOptions> {
  checkClassCount(classesOf(set).length);
  if (spec.kernel === 'precomputed') checkPrecomputed(set);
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
  set: TrainingSet<Targets>,
  options: TrainOptions,
): Promise<TrainedMachine> {
  const shared = await fitOptions(spec, set, options);
  const inStage = (stage: string): FitOptions => ({
    ...shared,
    onProgress: (fraction, gap) => options.onProgress?.({ stage, fraction, ...(Number.isFinite(gap) && { gap }) }),
  });
  return computeTraining(
    options,
    function* (workspace): Work<TrainedMachine> {
      const classes = classesOf(set);
      const [fits] = yield* workspace.scoped(fitOutputs(workspace, set, [spec], inStage('training')));
      const failure = failureOf(fits, classes);
      if (failure) throw new InputError(failure);
      let fit = summarizeFit(fits, spec, set.notices);
      options.onProgress?.({ stage: 'training', fraction: 1, ...(fit.gap !== null && { gap: fit.gap }) });
      const decision = compacted(decisionOf([fits], set, spec.kernel));
      const parameters: MachineParameters = { decision, decoding: fits.decoding, weightNorm: weightNormOf(fits) };
      if (set.task === 'anomaly') {
        const { threshold, warnings } = spec.contamination
          ? yield* findThreshold(workspace, set, spec, spec.contamination, inStage('calibrating'))
          : { threshold: 0, warnings: [] };
        decision.intercepts[0] -= threshold;
        fit = { ...fit, threshold, warnings: [...fit.warnings, ...warnings] };
      }
      if (set.task === 'classification' && spec.probability) {
        const { sigmoids, warnings } = yield* calibrate(workspace, set, spec, parameters, inStage('calibrating'));
        parameters.decoding = calibrated(parameters.decoding, sigmoids, spec.classWeight ?? null);
        fit = { ...fit, warnings: [...fit.warnings, ...warnings] };
      }
      if (set.task === 'classification' && spec.solver === 'nystrom') {
        const approximation = yield* measureApproximation(workspace, set, spec, shared);
        if (approximation) fit = { ...fit, approximation };
      }
      return new TrainedMachine(
        { spec, classes, preparation: set.preparation, fit },
        parameters,
        kernelOf(spec, options.kernel),
      );
    },
    bytesToTrainOn(set.matrix, options, spec.kernel === 'linear'),
  );
}

export async function tryMachines(
  specs: FilledMachineSpec[],
  set: TrainingSet<Targets>,
  heldOut: Matrix,
  options: TrainOptions,
): Promise<Trial[]> {
  const shared = await fitOptions(specs[0], set, options);
  const onProgress = (fraction: number): void => options.onProgress?.({ stage: 'tuning', fraction });
  return computeTraining(
    options,
    (workspace) => tryTogether(workspace, specs, set, heldOut, { ...shared, onProgress }),
    bytesToTrainOn(set.matrix, options) + 32 * heldOut.data.length,
  );
}
