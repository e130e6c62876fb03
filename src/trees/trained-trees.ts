import type { MarginsByRoundOptions } from '../boosting/boosted-model.ts';
import { roundsToLookAt } from '../boosting/rounds.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { codedShapes } from '../data/preparation/coded.ts';
import type { Views } from '../data/preparation/views.ts';
import type { ModelCore } from '../model/base-model.ts';
import { BaseModel, restoreCore, truthOf } from '../model/base-model.ts';
import type { Contributions } from '../model/contributions.ts';
import { addGroupOffsets, restoreGroupOffsets, storeGroupOffsets } from '../model/group-offsets.ts';
import { internalsOf } from '../model/internals.ts';
import { inLabelUnits } from '../model/label-scale.ts';
import type { AsyncPredictOptions } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import { marginsOf } from '../model/predictions.ts';
import type { StoredModel } from '../model/stored.ts';
import { demand } from '../model/stored.ts';
import { valuesOf } from '../model/targets.ts';
import { predictionsOf, type TreesParameters } from './answers.ts';
import { contributionsOf } from './contributions.ts';
import { treeCount } from './forest.ts';
import { asOutputs, forestOutputs, forestOutputsAsync } from './predict.ts';
import type { FilledTreesSpec, TreesModel, TreesSpec } from './spec.ts';
import { restoreForests, storeForests } from './store.ts';
import { walkerOf } from './walk.ts';

export class TrainedTrees extends BaseModel<FilledTreesSpec> implements TreesModel {
  readonly #parameters: TreesParameters;

  constructor(core: ModelCore<FilledTreesSpec>, parameters: TreesParameters) {
    super(core, parameters);
    this.#parameters = parameters;
  }

  marginsByRound(input: DataInput, options: MarginsByRoundOptions = {}): number[][] {
    const [data, { forest }] = [toDataset(input), this.#parameters];
    const [rows, outputs, walker] = [data.x.shape[0], forest.base.length, walkerOf(forest)];
    const rounds = roundsToLookAt(options, this.spec.rounds, rows, outputs);
    const truth = this.task === 'regression' ? valuesOf(data) : truthOf(data, this.classes, options);
    const views = this.viewsOf(data, options);
    const stages = [...new Set(rounds)].sort((a, b) => a - b);
    const sums = new Map(stages.map((stage) => [stage, new Float64Array(rows * outputs)]));
    const running = new Float64Array(outputs);
    for (let row = 0; row < rows; row++) {
      walker.read(views.coded, row);
      running.fill(0);
      let done = 0;
      for (const [stage, own] of sums) {
        walker.add(done, stage, running, 0);
        own.set(running, row * outputs);
        done = stage;
      }
    }
    return rounds.map((round) => {
      const predictions = this.#answers(views, asOutputs(forest, (sums.get(round) as Float64Array).slice()));
      if (truth instanceof Int32Array) return Array.from(marginsOf(predictions, truth, this.classes.length));
      const { scores } = inLabelUnits(internalsOf(this).reference.labelScale, predictions, views);
      return Array.from(truth, (value, row) => value - scores[row]);
    });
  }

  protected makeView(views: Views): unknown {
    return views.coded;
  }

  protected predictViews(views: Views): Predictions {
    return this.#answers(views, forestOutputs(this.#parameters.forest, views.coded, views.count));
  }

  protected async predictViewsAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions> {
    return this.#answers(views, await forestOutputsAsync(this.#parameters.forest, views.coded, views.count, options));
  }

  protected override contributions(views: Views): (row: number) => Contributions {
    return contributionsOf(this.#parameters, views);
  }

  protected storeParameters(): StoredModel {
    const { forest, factors, groups } = this.#parameters;
    const [trees, offsets] = [storeForests([forest], 'forest'), storeGroupOffsets(groups)];
    return {
      head: { ...trees.head, ...offsets.head, classFactors: factors },
      arrays: { ...trees.arrays, ...offsets.arrays },
      isNarrow: true,
    };
  }

  #answers(views: Views, outputs: Float64Array): Predictions {
    const { groups, factors } = this.#parameters;
    return predictionsOf(addGroupOffsets(groups, views, outputs), factors);
  }
}

/** `options` are those that a filled spec has. */
export function restoreTrees(spec: TreesSpec, options: readonly string[], stored: StoredModel): TrainedTrees {
  demand(
    options.every((key) => key in spec),
    'its spec is incomplete',
  );
  const core = restoreCore(stored, spec as FilledTreesSpec);
  const head = Object(stored.head.parameters);
  const [factors, classCount] = [head.classFactors, core.classes.length];
  demand(
    Array.isArray(factors) &&
      factors.length === classCount &&
      factors.every((factor) => Number.isFinite(factor) && factor >= 0) &&
      factors.filter((factor) => factor > 0).length >= Math.min(2, classCount),
    'it has no valid classFactors',
  );
  const columns = codedShapes(core.preparation);
  const forests = restoreForests({ head, arrays: stored.arrays }, 'forest', columns, classCount > 2 ? classCount : 1);
  demand(forests.length === 1 && treeCount(forests[0]) === spec.rounds, 'it does not have a tree for each round');
  return new TrainedTrees(core, {
    forest: forests[0],
    factors,
    groups: restoreGroupOffsets({ head, arrays: stored.arrays }, forests[0].base.length),
  });
}
