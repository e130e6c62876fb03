import { range } from '../base/vectors.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import { outputWidth } from '../data/preparation/shape.ts';
import type { Matrix } from '../data/types.ts';
import { ArrayReader } from '../model/array-reader.ts';
import { type ModelCore, restoreCore } from '../model/base-model.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../model/decoders/store.ts';
import { MatrixModel } from '../model/matrix-model.ts';
import type { AsyncPredictOptions, PredictOptions } from '../model/model.ts';
import { nested, type Predictions } from '../model/predictions.ts';
import { demand, type StoredModel } from '../model/stored.ts';
import { architectureOf } from './architectures.ts';
import { Driver } from './driver.ts';
import { openEngine } from './engines/choose.ts';
import type { NetEngine } from './engines/engine.ts';
import type { Net } from './net.ts';
import { type NetParameters, outputsAtOnce, outputsOf } from './outputs.ts';
import { predictionsOf } from './predictions.ts';
import type { FilledNetSpec } from './spec.ts';
import { inputShape } from './spec-schema.ts';
import { restoreWeights, storeWeights } from './stored-weights.ts';

export interface NetContents {
  parameters: NetParameters;
  decoding: Decoding;
  losses: number[];
  validationErrors: number[];
}

/** It predicts on the CPU wherever it was trained, since only there can results be read at once. */
class TrainedNet extends MatrixModel<FilledNetSpec> implements Net {
  readonly #contents: NetContents;
  readonly #engine: NetEngine;

  constructor(core: ModelCore<FilledNetSpec>, contents: NetContents, engine: NetEngine) {
    super(core, contents, engine);
    this.#contents = contents;
    this.#engine = engine;
  }

  get history(): Net['history'] {
    const { losses, validationErrors } = this.#contents;
    return losses.map((loss, epoch) => ({ loss, validationError: validationErrors[epoch] ?? null }));
  }

  get centring(): Net['centring'] {
    const { mean, deviation } = this.#contents.parameters.centring;
    return { mean: Array.from(mean), deviation };
  }

  get layerWeights(): Net['layerWeights'] {
    const { architecture, weights } = this.#contents.parameters;
    return architecture.shapes.map((shape, at) => ({ shape: [...shape], values: weights[at].slice() }));
  }

  outputs(x: FeatureInput | DataInput, options?: PredictOptions): number[][] {
    return nested(Float64Array.from(this.#outputs(this.matrixOf(x, options))), this.classes.length);
  }

  protected predictMatrix(matrix: Matrix): Predictions {
    return predictionsOf(this.#outputs(matrix), this.#contents.decoding);
  }

  protected async predictMatrixAsync(matrix: Matrix, { threads, signal }: AsyncPredictOptions): Promise<Predictions> {
    signal?.throwIfAborted();
    const driver = new Driver(await openEngine('cpu', { threads }), signal);
    const { parameters, decoding } = this.#contents;
    return predictionsOf(await outputsOf(driver, parameters, matrix, range(matrix.shape[0])), decoding);
  }

  protected storeParameters(): StoredModel {
    const { parameters, decoding, losses, validationErrors } = this.#contents;
    const { mean, deviation } = parameters.centring;
    const { head, arrays } = storeDecoding(decoding);
    return {
      head: { deviation, ...head, losses, validationErrors },
      arrays: { mean, ...arrays, ...storeWeights('weights', parameters.weights) },
    };
  }

  #outputs(matrix: Matrix): Float32Array {
    return outputsAtOnce(this.#engine, this.#contents.parameters, matrix, range(matrix.shape[0]));
  }
}

export async function createNet(core: ModelCore<FilledNetSpec>, contents: NetContents): Promise<Net> {
  return new TrainedNet(core, contents, await openEngine('cpu', { threads: 1 }));
}

export function restoreNet(spec: FilledNetSpec, stored: StoredModel): Promise<Net> {
  const core = restoreCore(stored, spec);
  const [classCount, width] = [core.classes.length, outputWidth(core.preparation)];
  const decoding = restoreDecoding(stored, spec, classCount);
  const { deviation, losses, validationErrors } = stored.head.parameters as Record<string, unknown>;
  const isList = (values: unknown): values is number[] => Array.isArray(values) && values.every(Number.isFinite);
  demand(typeof deviation === 'number' && deviation > 0, 'it has no deviation');
  demand(isList(losses) && isList(validationErrors), 'it has no history');
  const mean = new ArrayReader(stored.arrays).numbers('mean', width);
  const architecture = architectureOf(spec.layers, inputShape(spec, width), classCount);
  const weights = restoreWeights('weights', stored.arrays, architecture);
  const parameters = { architecture, centring: { mean, deviation }, weights };
  return createNet(core, { parameters, decoding, losses, validationErrors });
}
