import { InputError } from '../base/errors.ts';
import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import { computeNow } from '../compute/resident.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import { toDense } from '../data/matrix.ts';
import type { Label, Matrix } from '../data/types.ts';
import type { ModelCore } from '../model/base-model.ts';
import { Decoder, outputLabels } from '../model/decoders/decoder.ts';
import { internalsOf } from '../model/internals.ts';
import { MatrixModel } from '../model/matrix-model.ts';
import type { LinearWeights, Model, PredictOptions, ScoringOptions } from '../model/model.ts';
import { nested, type Predictions } from '../model/predictions.ts';
import type { StoredModel } from '../model/stored.ts';
import { compressExpansion } from './compression.ts';
import { type Expansion, isLinear, linearWeightsOf } from './decision.ts';
import { type Evaluator, loadEvaluator, type Visitor } from './evaluator.ts';
import { fingerprintOf } from './gram/fingerprint.ts';
import type { Kernel } from './gram/of-spec.ts';
import type { KernelMachine } from './kernel-machine.ts';
import { type MachineParameters, storeParameters } from './parameters.ts';
import type { FilledMachineSpec } from './spec.ts';

export class TrainedMachine extends MatrixModel<FilledMachineSpec> implements KernelMachine {
  readonly #parameters: MachineParameters;
  readonly #kernel: Kernel;

  constructor(core: ModelCore<FilledMachineSpec>, parameters: MachineParameters, kernel: Kernel) {
    super(core, parameters, kernel);
    this.#parameters = parameters;
    this.#kernel = kernel;
  }

  /** For this package's own use: the same model on up to `most` blends of its support vectors. */
  static *compressed(workspace: Workspace, model: Model, most: number, seed: number): Work<KernelMachine> {
    const given = model instanceof TrainedMachine ? model.#expansion : undefined;
    if (!(model instanceof TrainedMachine) || !given?.basis) {
      throw new InputError(
        'Only `auto` and a model with support vectors can be compressed. A linear kernel and a precomputed one give none.',
      );
    }
    const before = given.positions.length;
    const { expansion, weightNorms } = yield* compressExpansion(workspace, given, model.#kernel, most, seed);
    const count = expansion.positions.length;
    const { spec, classes, fit } = model;
    const penalized = spec.intercept === 'penalized' ? expansion.intercepts[0] : 0;
    const weightNorm =
      model.task === 'classification' && classes.length === 2 ? Math.hypot(weightNorms[0], penalized) : null;
    const notices = [...fit.notices, `Compressed from ${before} support vectors to ${count} blends of them.`];
    const summary = { ...fit, objective: null, gap: null, supportVectors: count, notices };
    const core = { spec, classes: [...classes], fit: summary, preparation: internalsOf(model).preparation };
    return new TrainedMachine(core, { ...model.#parameters, decision: expansion, weightNorm }, model.#kernel);
  }

  get pairs(): [Label, Label][] {
    return outputLabels(this.#parameters.decoding, this.classes);
  }

  override get weightNorm(): number | null {
    return this.#parameters.weightNorm;
  }

  get intercepts(): number[] {
    return Array.from(this.#parameters.decision.intercepts);
  }

  override get linearWeights(): LinearWeights[] | null {
    const { decision } = this.#parameters;
    return isLinear(decision) ? linearWeightsOf(decision, this.pairs) : null;
  }

  get supportVectors(): number[][] | null {
    const basis = this.#expansion?.basis;
    return basis ? nested(toDense(basis).data, basis.shape[1]) : null;
  }

  get supportIndices(): number[] | null {
    return this.#expansion ? Array.from(this.#expansion.positions) : null;
  }

  get coefficients(): number[][] | null {
    if (!this.#expansion) return null;
    const { terms, positions, intercepts } = this.#expansion;
    const lines = Array.from(intercepts, () => new Array<number>(positions.length).fill(0));
    for (let i = 0; i < positions.length; i++) {
      for (let term = terms.starts[i]; term < terms.starts[i + 1]; term++)
        lines[terms.outputs[term]][i] = terms.coefficients[term];
    }
    return lines;
  }

  pairScores(x: FeatureInput | DataInput, options?: PredictOptions): number[][] {
    const rows: number[][] = [];
    this.#evaluateNow(this.matrixOf(x, options), (row, outputs) => {
      rows[row] = Array.from(outputs);
    });
    return rows;
  }

  protected predictMatrix(matrix: Matrix): Predictions {
    const decoder = new Decoder(this.#parameters.decoding, matrix.shape[0]);
    this.#evaluateNow(matrix, decoder);
    return decoder.predictions;
  }

  protected async predictMatrixAsync(
    matrix: Matrix,
    { threads, signal, scoresOnly }: ScoringOptions,
  ): Promise<Predictions> {
    const { decoding } = this.#parameters;
    const decoder = new Decoder(scoresOnly ? { ...decoding, sigmoids: undefined } : decoding, matrix.shape[0]);
    const work = (workspace: Workspace): Work => this.#load(workspace)(matrix, decoder);
    await compute({ threads, signal }, work);
    return decoder.predictions;
  }

  protected storeParameters(): StoredModel {
    const { head, arrays } = storeParameters(this.#parameters);
    const basis = this.#expansion?.basis;
    if (this.#kernel.kind !== 'custom' || !basis) return { head, arrays };
    return { head: { ...head, kernelValues: fingerprintOf(this.#kernel.value, basis) }, arrays };
  }

  get #expansion(): Expansion | undefined {
    const { decision } = this.#parameters;
    return isLinear(decision) ? undefined : decision;
  }

  #load(workspace: Workspace): Evaluator {
    return loadEvaluator(workspace, this.#parameters.decision, this.#kernel);
  }

  #evaluateNow(matrix: Matrix, receiver: Visitor | Decoder): void {
    computeNow(
      this,
      (workspace) => this.#load(workspace),
      (_, evaluate) => evaluate(matrix, receiver),
    );
  }
}
