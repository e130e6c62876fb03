import { isIndex } from '../../base/checks.ts';
import { compute } from '../../compute/pool.ts';
import { computeNow } from '../../compute/resident.ts';
import { outputWidth } from '../../data/preparation/shape.ts';
import type { Matrix } from '../../data/types.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import type { ModelCore } from '../../model/base-model.ts';
import { restoreCore } from '../../model/base-model.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { Decoder, outputCountOf, outputLabels } from '../../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../../model/decoders/store.ts';
import { MatrixModel } from '../../model/matrix-model.ts';
import type { AsyncPredictOptions, LinearWeights } from '../../model/model.ts';
import type { Predictions } from '../../model/predictions.ts';
import type { StoredModel } from '../../model/stored.ts';
import { demand } from '../../model/stored.ts';
import { linearWeightsOf } from '../decision.ts';
import type { AutoDecision, Dense } from '../ridge/kernel-sum.ts';
import { loadAutoEvaluator } from '../ridge/kernel-sum.ts';
import type { AutoSpec, ChosenKernel, FilledAutoSpec } from './spec.ts';

export const ONE_OUTPUT_A_CLASS = { multiclass: 'one-vs-rest' } as const;

export interface AutoParameters {
  decision: AutoDecision;
  decoding: Decoding;
}

export class TrainedAuto extends MatrixModel<FilledAutoSpec> {
  readonly #parameters: AutoParameters;

  constructor(core: ModelCore<FilledAutoSpec>, parameters: AutoParameters) {
    super(core, parameters);
    this.#parameters = parameters;
  }

  get weightNorm(): null {
    return null;
  }

  get linearWeights(): LinearWeights[] | null {
    const { decision, decoding } = this.#parameters;
    return 'weights' in decision ? linearWeightsOf(decision, outputLabels(decoding, this.classes)) : null;
  }

  protected predictMatrix(matrix: Matrix): Predictions {
    const { decision, decoding } = this.#parameters;
    const decoder = new Decoder(decoding, matrix.shape[0]);
    computeNow(
      this,
      (workspace) => loadAutoEvaluator(workspace, decision),
      (_, evaluate) => evaluate(matrix, decoder),
    );
    return decoder.predictions;
  }

  async predictMatrixAsync(matrix: Matrix, { threads, signal }: AsyncPredictOptions): Promise<Predictions> {
    const { decision, decoding } = this.#parameters;
    const decoder = new Decoder(decoding, matrix.shape[0]);
    await compute({ threads, signal }, (workspace) => loadAutoEvaluator(workspace, decision)(matrix, decoder));
    return decoder.predictions;
  }

  protected storeParameters(): StoredModel {
    const { decision, decoding } = this.#parameters;
    const { head, arrays } = storeDecoding(decoding);
    const { intercepts } = decision;
    if ('weights' in decision) return { head, arrays: { ...arrays, intercepts, weights: decision.weights } };
    const ofMembers = decision.kernels.flatMap(({ factor, coefficients }, at) => [
      [`stretch${at}`, factor],
      [`coefficients${at}`, coefficients],
    ]);
    return {
      head,
      arrays: { ...arrays, intercepts, points: decision.landmarks.data, ...Object.fromEntries(ofMembers) },
    };
  }
}

export function restoreAuto(given: AutoSpec, stored: StoredModel): TrainedAuto {
  const { chosen } = stored.head.spec as Required<AutoSpec>;
  const isKernel = (each: ChosenKernel): boolean => ['exponential', 'laplacian'].includes(each?.kernel);
  demand(given.task !== undefined && given.scale !== undefined, 'its spec is incomplete');
  demand(
    isIndex(chosen?.points, 2 ** 31) && Array.isArray(chosen.kernels) && chosen.kernels.every(isKernel),
    'it does not say what it chose',
  );
  const core = restoreCore(stored, { ...given, chosen } as FilledAutoSpec);
  const decoding = restoreDecoding(stored, { ...given, ...ONE_OUTPUT_A_CLASS }, core.classes.length);
  const [read, width, outputs] = [
    new ArrayReader(stored.arrays),
    outputWidth(core.preparation),
    outputCountOf(decoding),
  ];
  const intercepts = read.numbers('intercepts', outputs);
  if (chosen.method === 'linear')
    return new TrainedAuto(core, {
      decoding,
      decision: { intercepts, weights: read.numbers('weights', outputs * width) },
    });
  const points: Dense = { data: read.numbers('points', chosen.points * width), shape: [chosen.points, width] };
  const kernels = chosen.kernels.map(({ kernel, metric }, at) => ({
    kernel,
    factor: read.numbers(`stretch${at}`, metric === 'full' ? width * width : width),
    coefficients: read.numbers(`coefficients${at}`, chosen.points * outputs),
  }));
  return new TrainedAuto(core, { decoding, decision: { landmarks: points, kernels, intercepts } });
}
