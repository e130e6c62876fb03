import { addScaled, scaled } from '../base/vectors.ts';
import type { Views } from '../data/preparation/views.ts';
import { linearWeightsOf } from '../kernel-machines/decision.ts';
import type { ModelCore } from '../model/base-model.ts';
import { BaseModel, restoreCore } from '../model/base-model.ts';
import { outputLabels } from '../model/decoders/decoder.ts';
import type { AsyncPredictOptions, LinearWeights } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import type { StoredModel } from '../model/stored.ts';
import { demand } from '../model/stored.ts';
import type { Blend } from './blend.ts';
import { decode, restoreBlend, storeBlend } from './blend.ts';
import { kindOf } from './members/all.ts';
import type { AutoSpec, FilledAutoSpec } from './spec.ts';

export class TrainedAuto extends BaseModel<FilledAutoSpec> {
  readonly #blend: Blend;

  constructor(core: ModelCore<FilledAutoSpec>, blend: Blend) {
    super(core, blend);
    this.#blend = blend;
  }

  get weightNorm(): null {
    return null;
  }

  get linearWeights(): LinearWeights[] | null {
    const { members, offsets, decoding } = this.#blend;
    const [only] = members;
    if (members.length > 1 || only.kind !== 'linear') return null;
    const { weight, parameters } = only;
    const intercepts = addScaled(offsets.slice(), weight, parameters.intercepts);
    const decision = { weights: scaled(parameters.weights, weight), intercepts };
    return linearWeightsOf(decision, outputLabels(decoding, this.classes));
  }

  protected makeView(views: Views): unknown {
    return this.#blend.members.map((member) => views[kindOf(member).view]);
  }

  protected predictViews(views: Views): Predictions {
    const outputs = this.#blend.members.map((member) => kindOf(member).outputs(member.parameters, views));
    return decode(this.#blend, outputs);
  }

  async predictViewsAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions> {
    const outputs: Float64Array[] = [];
    for (const member of this.#blend.members)
      outputs.push(await kindOf(member).outputsAsync(member.parameters, views, options));
    return decode(this.#blend, outputs);
  }

  protected storeParameters(): StoredModel {
    return storeBlend(this.#blend);
  }
}

export function restoreAuto(given: AutoSpec, stored: StoredModel): TrainedAuto {
  const { chosen } = stored.head.spec as AutoSpec;
  demand(given.task !== undefined && given.scale !== undefined, 'its spec is incomplete');
  demand(
    Array.isArray(chosen?.members) &&
      chosen.members.every((member) => typeof member?.kind === 'string' && Number.isFinite(member.weight)),
    'it does not say what it chose',
  );
  const core = restoreCore(stored, { ...given, chosen } as FilledAutoSpec);
  return new TrainedAuto(core, restoreBlend(stored, given, core.preparation, core.classes.length));
}
