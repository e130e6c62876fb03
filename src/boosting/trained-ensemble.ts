import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import { finish } from '../compute/steps.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import { InputError } from '../data/errors.ts';
import type { FeatureInput } from '../data/features.ts';
import { describeValue } from '../data/messages.ts';
import type { Label, Matrix } from '../data/types.ts';
import { BaseModel, type ModelCore, truthOf } from '../model/base-model.ts';
import type { AsyncPredictOptions, PredictOptions } from '../model/model.ts';
import { classPairs } from '../model/pairs.ts';
import type { StoredModel } from '../model/stored.ts';
import { marginsOf, type Verdict } from '../model/verdict.ts';
import type { BoostedModel, DecisionTree, MarginsByRoundOptions } from './boosted-model.ts';
import type { Ensemble } from './duels.ts';
import { judgeRounds, scoreDuels } from './forest.ts';
import { storeEnsemble } from './parameters.ts';
import type { BoostingSpec } from './spec.ts';

/** A gigabyte of numbers. */
const MAX_STAGED_SCORES = 2 ** 27;

function checkRounds(rounds: readonly number[], most: number): void {
  const expected = `rounds: expected a list of whole numbers from 1 to ${most} but found`;
  if (!Array.isArray(rounds)) throw new InputError(`${expected} ${describeValue(rounds)}.`);
  for (const round of rounds) {
    if (!Number.isInteger(round) || round < 1 || round > most)
      throw new InputError(`${expected} ${describeValue(round)} in it.`);
  }
}

export class TrainedEnsemble extends BaseModel<Required<BoostingSpec>> implements BoostedModel {
  readonly #ensemble: Ensemble;

  constructor(core: ModelCore<Required<BoostingSpec>>, ensemble: Ensemble) {
    super(core);
    this.#ensemble = ensemble;
  }

  get weightNorm(): null {
    return null;
  }

  get linearWeights(): null {
    return null;
  }

  get stumpCount(): number {
    return this.#ensemble.stumpCount;
  }

  get pairs(): [Label, Label][] {
    return classPairs(this.classes.length).map(([first, second]) => [this.classes[first], this.classes[second]]);
  }

  get voters(): BoostedModel['voters'] {
    const { duelStarts, roots, steps, children, columns, values } = this.#ensemble.forest;
    const treeAt = (node: number): DecisionTree => {
      const child = children[node];
      if (child === 0) return values[node] as 1 | -1;
      return { column: columns[node], threshold: values[node], atMost: treeAt(child), above: treeAt(child + 1) };
    };
    const all = Array.from(steps, (step, tree) => ({ step, tree: treeAt(roots[tree]) }));
    return this.pairs.map((_, pair) => all.slice(duelStarts[pair], duelStarts[pair + 1]));
  }

  pairScores(x: FeatureInput | DataInput, options?: PredictOptions): number[][] {
    const rows: number[][] = [];
    finish(scoreDuels(this.#ensemble.forest, this.matrixOf(x, options), (_, duels) => rows.push(Array.from(duels))));
    return rows;
  }

  marginsByRound(input: DataInput, options: MarginsByRoundOptions = {}): number[][] {
    const { rounds = Array.from({ length: this.spec.rounds }, (_, round) => round + 1) } = options;
    checkRounds(rounds, this.spec.rounds);
    const data = toDataset(input);
    const truth = truthOf(data, this.classes, options);
    if (rounds.length * truth.length * this.classes.length > MAX_STAGED_SCORES) {
      throw new InputError(
        `The margins of ${truth.length} rows at ${rounds.length} rounds would not fit in memory. List fewer in the rounds option.`,
      );
    }
    const { forest, voting } = this.#ensemble;
    const verdicts = finish(
      judgeRounds(forest, { ...voting, sigmoids: undefined }, this.matrixOf(data, options), rounds),
    );
    return verdicts.map((verdict) => Array.from(marginsOf(verdict, truth, this.classes.length)));
  }

  protected judge(matrix: Matrix): Verdict {
    return finish(this.#judging(matrix));
  }

  protected judgeAsync(matrix: Matrix, { threads, signal }: AsyncPredictOptions): Promise<Verdict> {
    return compute({ threads, signal }, () => this.#judging(matrix));
  }

  protected parameters(): StoredModel {
    return storeEnsemble(this.#ensemble);
  }

  *#judging(matrix: Matrix): Work<Verdict> {
    const { forest, voting } = this.#ensemble;
    return (yield* judgeRounds(forest, voting, matrix, [this.spec.rounds]))[0];
  }
}
