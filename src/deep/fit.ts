import { InputError } from '../base/errors.ts';
import { deriveSeed } from '../base/random.ts';
import { MAX_HEAP_BYTES, MEGABYTE } from '../compute/heap.ts';
import type { TrainOptions } from '../model/options.ts';
import { sizeOf } from './architectures.ts';
import { Checkpoint } from './checkpoint.ts';
import type { Driver } from './driver.ts';
import { GpuError } from './engines/engine.ts';
import { fitCentring } from './inputs.ts';
import { initialWeights } from './network.ts';
import { errorOn, type NetParameters, networkOutputs, outputCount, winners } from './outputs.ts';
import type { NetProblem, TrainingState } from './problem.ts';
import { allFinite } from './stored-weights.ts';
import { NetTrainer, STREAMS } from './trainer.ts';

export interface FittedNet extends Pick<TrainingState, 'bestEpoch' | 'losses' | 'validationErrors'> {
  /** Those of the best epoch. */
  parameters: NetParameters;
  warnings: string[];
}

/** These settings give no net on these rows, though others may. */
export class UntrainableError extends InputError {}

/** Short epochs are not each worth a write. */
const CHECKPOINT_MILLISECONDS = 1000;

function checkMemory({ architecture, spec, training }: NetProblem, memory = MAX_HEAP_BYTES / MEGABYTE): void {
  const weights = architecture.shapes.reduce((total, shape) => total + sizeOf(shape), 0);
  const perRow = sizeOf(architecture.input) + 2 * architecture.activations;
  // Each weight has a gradient, two moments and a copy from the best epoch.
  const needed = Math.ceil((4 * (5 * weights + Math.min(spec.batchSize, training.length) * perRow)) / MEGABYTE);
  if (needed <= memory) return;
  throw new InputError(
    `This net needs about ${needed} MB, and may use ${Math.floor(memory)} (\`memory\`). ` +
      'Use smaller `layers` or a smaller `batchSize`.',
  );
}

function initialState({ architecture, seed }: NetProblem): TrainingState {
  const weights = initialWeights(architecture, deriveSeed(seed, STREAMS.weights));
  const zeros = (): Float32Array[] => weights.map(({ length }) => new Float32Array(length));
  return { weights, first: zeros(), second: zeros(), best: [], bestEpoch: 0, losses: [], validationErrors: [] };
}

/** Whether the lowest validation error is `patience` epochs old. One that only equals it is no progress. */
export function hasStalled(validationErrors: readonly number[], patience = Number.POSITIVE_INFINITY): boolean {
  const lowest = validationErrors.reduce((best, error, at) => (error < validationErrors[best] ? at : best), 0);
  return validationErrors.length - 1 - lowest >= patience;
}

/** Trains by Adam, and keeps the epoch with the lowest validation error; of equals, the last. */
export async function fitNet(driver: Driver, problem: NetProblem, options: TrainOptions): Promise<FittedNet> {
  const { spec, architecture, matrix, classIndex, weights, training, validation } = problem;
  checkMemory(problem, options.memory);
  const trainingWeights = new Float64Array(weights.length);
  for (const row of training) trainingWeights[row] = weights[row];
  const centring = fitCentring(matrix, trainingWeights);
  await driver.pause();
  const checkpoint = options.checkpoint === undefined ? undefined : new Checkpoint(options.checkpoint, problem);
  const state = (await checkpoint?.restore()) ?? initialState(problem);
  const { losses, validationErrors } = state;
  if (losses.length > 0) options.onNotice?.(`Resumed from ${options.checkpoint?.name} after epoch ${losses.length}.`);
  const report = (epochs: number): void => options.onProgress?.({ stage: 'training', fraction: epochs / spec.epochs });

  const trainer = new NetTrainer(driver, problem, centring, state);
  /** Gives false if the numbers have overflowed. */
  async function runEpoch(epoch: number): Promise<boolean> {
    const loss = await trainer.runEpoch(epoch, (share) => report(epoch + share));
    const outputs = await networkOutputs(driver, trainer.network, centring, matrix, validation);
    if (!Number.isFinite(loss) || !allFinite(outputs)) return false;
    const error = errorOn(validation, winners(outputs, outputCount(architecture)), classIndex, weights);
    if (validation.length === 0 || epoch === 0 || error <= validationErrors[state.bestEpoch - 1]) {
      const best = await driver.readAll(trainer.network.weights);
      if (!best.every(allFinite)) return false;
      Object.assign(state, { best, bestEpoch: epoch + 1 });
    }
    losses.push(loss);
    if (validation.length > 0) validationErrors.push(error);
    return true;
  }
  const isDone = (): boolean => losses.length >= spec.epochs || hasStalled(validationErrors, spec.patience);
  let savedEpochs = losses.length;
  try {
    let saved = Number.NEGATIVE_INFINITY;
    while (!isDone() && (await runEpoch(losses.length))) {
      if (!checkpoint || (!isDone() && performance.now() < saved + CHECKPOINT_MILLISECONDS)) continue;
      const tensors = [trainer.network.weights, trainer.moments.first, trainer.moments.second];
      const [current, first, second] = await Promise.all(tensors.map((each) => driver.readAll(each)));
      await checkpoint.save({ ...state, weights: current, first, second });
      [saved, savedEpochs] = [performance.now(), losses.length];
    }
  } catch (cause) {
    if (!(cause instanceof GpuError)) throw cause;
    const resuming =
      savedEpochs > 0
        ? `${options.checkpoint?.name} holds the run up to epoch ${savedEpochs}: train again with it to resume.`
        : 'No epoch was saved; with a checkpoint, a run resumes from its last.';
    throw new GpuError(`${cause.message} ${resuming}`, { cause });
  } finally {
    trainer.dispose();
  }
  report(spec.epochs);

  const { best, bestEpoch } = state;
  const diverged = `Training diverged in epoch ${losses.length + 1}. Lower \`learningRate\`.`;
  if (bestEpoch === 0) throw new UntrainableError(diverged);
  const warnings = isDone() ? [] : [`${diverged} The net of epoch ${bestEpoch} was kept.`];
  return { parameters: { architecture, centring, weights: best }, bestEpoch, losses, validationErrors, warnings };
}
