import { InputError } from '../base/errors.ts';
import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import { finish } from '../compute/steps.ts';
import type { FeatureInput } from '../data/features.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import type { Label, Matrix } from '../data/types.ts';
import { type ModelCore, truthOf } from '../model/base-model.ts';
import { contrastsOf } from '../model/decoders/decoder.ts';
import { contrastLabels } from '../model/decoders/scheme.ts';
import { MatrixModel } from '../model/matrix-model.ts';
import type { AsyncPredictOptions, PredictOptions } from '../model/model.ts';
import { marginsOf, type Predictions } from '../model/predictions.ts';
import type { StoredModel } from '../model/stored.ts';
import type { BoostedModel, DecisionTree, MarginsByRoundOptions } from './boosted-model.ts';
import type { Ensemble } from './forest.ts';
import { predictByRound, scoreOutputs } from './forest.ts';
import { storeEnsemble } from './parameters.ts';
import { roundsToLookAt } from './rounds.ts';
import type { FilledBoostingSpec } from './spec.ts';

export class TrainedEnsemble extends MatrixModel<FilledBoostingSpec> implements BoostedModel {
  readonly #ensemble: Ensemble;

  constructor(core: ModelCore<FilledBoostingSpec>, ensemble: Ensemble) {
    super(core, ensemble);
    this.#ensemble = ensemble;
  }

  get stumpCount(): number {
    return this.#ensemble.stumpCount;
  }

  get pairs(): [Label, Label][] {
    return contrastsOf(this.#ensemble.decoding).map((contrast) => contrastLabels(contrast, this.classes));
  }

  get voters(): BoostedModel['voters'] {
    const { treeStarts, roots, steps, children, columns, values } = this.#ensemble.forest;
    const treeAt = (node: number): DecisionTree => {
      const child = children[node];
      if (child === 0) return values[node] as 1 | -1;
      return { column: columns[node], threshold: values[node], atMost: treeAt(child), above: treeAt(child + 1) };
    };
    const all = Array.from(steps, (step, tree) => ({ step, tree: treeAt(roots[tree]) }));
    return this.pairs.map((_, pair) => all.slice(treeStarts[pair], treeStarts[pair + 1]));
  }

  pairScores(x: FeatureInput | DataInput, options?: PredictOptions): number[][] {
    const rows: number[][] = [];
    finish(
      scoreOutputs(this.#ensemble.forest, this.matrixOf(x, options), (_, outputs) => rows.push(Array.from(outputs))),
    );
    return rows;
  }

  marginsByRound(input: DataInput, options: MarginsByRoundOptions = {}): number[][] {
    const data = toDataset(input);
    const rounds = roundsToLookAt(options, this.spec.rounds, data.x.shape[0], this.classes.length);
    if (this.spec.model === 'mdboost' && rounds.some((round) => round !== this.spec.rounds))
      throw new InputError(
        'MDBoost weighs all its trees again in each round, and keeps only the last weights. Use `margins`.',
      );
    const truth = truthOf(data, this.classes, options);
    const { forest, decoding } = this.#ensemble;
    const byRound = finish(
      predictByRound(forest, { ...decoding, sigmoids: undefined }, this.matrixOf(data, options), rounds),
    );
    return byRound.map((predictions) => Array.from(marginsOf(predictions, truth, this.classes.length)));
  }

  protected predictMatrix(matrix: Matrix): Predictions {
    return finish(this.#predicting(matrix));
  }

  protected predictMatrixAsync(matrix: Matrix, { threads, signal }: AsyncPredictOptions): Promise<Predictions> {
    return compute({ threads, signal }, () => this.#predicting(matrix));
  }

  protected storeParameters(): StoredModel {
    return storeEnsemble(this.#ensemble);
  }

  *#predicting(matrix: Matrix): Work<Predictions> {
    const { forest, decoding } = this.#ensemble;
    return (yield* predictByRound(forest, decoding, matrix, [this.spec.rounds]))[0];
  }
}
