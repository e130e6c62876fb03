import { addScaled, scaled } from '../base/vectors.ts';
import type { Views } from '../data/preparation/views.ts';
import { linearWeightsOf } from '../kernel-machines/decision.ts';
import type { ModelCore } from '../model/base-model.ts';
import { BaseModel, restoreCore } from '../model/base-model.ts';
import type { Contributions } from '../model/contributions.ts';
import { outputLabels } from '../model/decoders/decoder.ts';
import { groupPlaces } from '../model/group-offsets.ts';
import type { Yardstick } from '../model/internals.ts';
import type { AsyncPredictOptions, LinearWeights } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import type { StoredModel } from '../model/stored.ts';
import { demand } from '../model/stored.ts';
import type { Blend } from './blend.ts';
import { decode, restoreBlend, storeBlend, sumsAsync, sumsNow } from './blend.ts';
import { contributionsOf } from './contributions.ts';
import { kindOf } from './members/all.ts';
import { unpacked } from './members/packed-weights.ts';
import type { AutoSpec, FilledAutoSpec } from './spec.ts';

export class TrainedAuto extends BaseModel<FilledAutoSpec> {
  readonly #blend: Blend;

  constructor(core: ModelCore<FilledAutoSpec>, blend: Blend) {
    super(core, blend);
    this.#blend = blend;
  }

  override get linearWeights(): LinearWeights[] | null {
    const { members, offsets, decoding, groups } = this.#blend;
    const [only] = members;
    if (members.length > 1 || groups || this.spec.chosen?.trend || only.kind !== 'linear') return null;
    const [{ weight }, parameters] = [only, unpacked(only.parameters)];
    const intercepts = addScaled(offsets.slice(), weight, parameters.intercepts);
    const decision = { weights: scaled(parameters.weights, weight), intercepts };
    return linearWeightsOf(decision, outputLabels(decoding, this.classes));
  }

  protected makeView(views: Views): unknown {
    return this.#blend.members.map((member) => views[kindOf(member).view]);
  }

  protected predictViews(views: Views): Predictions {
    return decode(this.#blend.decoding, sumsNow(this.#blend, views));
  }

  protected async predictViewsAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions> {
    const { groups, decoding } = this.#blend;
    const found = decode(decoding, await sumsAsync(this.#blend, views, options));
    return groups ? { ...found, groupPlaces: groupPlaces(groups.names, views) } : found;
  }

  protected override readsCodes(): boolean {
    return this.#blend.members.some((member) => kindOf(member).view === 'coded');
  }

  protected override contributions(views: Views, yardstick: Yardstick): ((row: number) => Contributions) | undefined {
    return this.readsCodes() || this.#blend.groups || this.spec.chosen?.trend
      ? contributionsOf(this.#blend, views, yardstick)
      : undefined;
  }

  protected storeParameters(): StoredModel {
    return storeBlend(this.#blend);
  }
}

export function restoreAuto(given: AutoSpec, stored: StoredModel): TrainedAuto {
  const { chosen } = stored.head.spec as AutoSpec;
  demand([given.task, given.effort, given.scale].every(Boolean), 'its spec is incomplete');
  demand(
    Array.isArray(chosen?.members) &&
      chosen.members.every((member) => typeof member?.kind === 'string' && Number.isFinite(member.weight)),
    'it does not say what it chose',
  );
  const core = restoreCore(stored, { ...given, chosen } as FilledAutoSpec);
  return new TrainedAuto(core, restoreBlend(stored, given, core.preparation, core.classes.length));
}
