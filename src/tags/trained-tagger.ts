import type { MemberSum } from '../auto/blend.ts';
import { restoreSum, storeSum, sumsAsync, sumsNow, underPrefix, withPrefix } from '../auto/blend.ts';
import { kindOf } from '../auto/members/all.ts';
import { unpacked } from '../auto/members/packed-weights.ts';
import { TrainedAuto } from '../auto/trained-auto.ts';
import type { Views } from '../data/preparation/views.ts';
import { ArrayReader } from '../model/array-reader.ts';
import { BaseModel, type ModelCore, restoreCore } from '../model/base-model.ts';
import { decodingOf } from '../model/decoders/decoder.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import { logistic } from '../model/probability.ts';
import { demand, isObject, type StoredModel } from '../model/stored.ts';
import type { FilledTagsSpec } from './spec.ts';

export interface TagParameters {
  /** One with an output for each tag, or one for each tag. An output is positive where a row gets its tag. */
  sums: readonly MemberSum[];
  /** For each tag, the slope and the offset that turn its score into a logit. */
  sigmoids: Float64Array;
}

export class TrainedTagger extends BaseModel<FilledTagsSpec> {
  readonly #parameters: TagParameters;

  constructor(core: ModelCore<FilledTagsSpec>, parameters: TagParameters) {
    super(core, parameters);
    this.#parameters = parameters;
  }

  protected makeView(views: Views): unknown {
    return this.#parameters.sums.flatMap(({ members }) => members.map((member) => views[kindOf(member).view]));
  }

  protected predictViews(views: Views): Predictions {
    return this.#decoded(this.#parameters.sums.map((sum) => sumsNow(sum, views)));
  }

  protected async predictViewsAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions> {
    const outputs: Float64Array[] = [];
    for (const sum of this.#parameters.sums) outputs.push(await sumsAsync(sum, views, options));
    return this.#decoded(outputs);
  }

  protected override readsCodes(): boolean {
    return this.#parameters.sums.some(({ members }) => members.some((member) => kindOf(member).view === 'coded'));
  }

  protected storeParameters(): StoredModel {
    const stored = this.#parameters.sums.map(storeSum);
    const arrays = stored.map((own, at) => withPrefix(`sum${at}.`, own.arrays));
    return {
      head: { sums: stored.map(({ head }) => head) },
      arrays: Object.assign({ sigmoids: this.#parameters.sigmoids }, ...arrays),
      isNarrow: true,
    };
  }

  /** `predicted` is each row's tag of the greatest score, which it may still not get. */
  #decoded(outputs: Float64Array[]): Predictions {
    const [count, { sigmoids }] = [this.classes.length, this.#parameters];
    const scores =
      outputs.length === 1
        ? outputs[0]
        : new Float64Array(count * outputs[0].length).map((_, at) => outputs[at % count][Math.floor(at / count)]);
    return {
      scores,
      probabilities: scores.map((score, at) =>
        logistic(sigmoids[2 * (at % count)] * score + sigmoids[2 * (at % count) + 1]),
      ),
      predicted: new Int32Array(scores.length / count).map((_, row) =>
        firstGreatest(scores.subarray(row * count, (row + 1) * count)),
      ),
    };
  }
}

/** A classifier of two classes, whose score is one tag's. */
export function modelOfTag(tagger: Model, tag: number): Model {
  const { parameters, preparation, reference } = internalsOf<TagParameters>(tagger);
  let sum = parameters.sums[tag];
  if (parameters.sums.length < tagger.classes.length) {
    const [{ members, offsets }] = parameters.sums;
    const own = members.flatMap((member) => {
      if (member.kind !== 'linear') return [];
      const { weights, intercepts } = unpacked(member.parameters);
      const width = weights.length / intercepts.length;
      const line = {
        weights: weights.subarray(tag * width, (tag + 1) * width),
        intercepts: intercepts.subarray(tag, tag + 1),
      };
      return { ...member, parameters: line };
    });
    sum = { members: own, texts: [], offsets: offsets.subarray(tag, tag + 1) };
  }
  const spec = { model: 'auto', task: 'classification', effort: 'normal', scale: 'none' } as const;
  const decoding = { ...decodingOf(spec, 2), sigmoids: parameters.sigmoids.subarray(2 * tag, 2 * tag + 2) };
  const own = { columns: reference.columns, meanScores: reference.meanScores?.subarray(tag, tag + 1) };
  return new TrainedAuto(
    { spec, classes: [false, true], preparation, fit: tagger.fit, reference: own },
    { ...sum, decoding },
  );
}

export function restoreTagger(spec: FilledTagsSpec, stored: StoredModel): TrainedTagger {
  const core = restoreCore(stored, spec, 1);
  const [count, heads] = [core.classes.length, Object(stored.head.parameters).sums];
  demand(
    Array.isArray(heads) && heads.every(isObject) && [1, count].includes(heads.length),
    'it has no model for each tag',
  );
  const sums = heads.map((head, at) =>
    restoreSum({ head, arrays: underPrefix(`sum${at}.`, stored.arrays) }, core.preparation, count / heads.length),
  );
  return new TrainedTagger(core, { sums, sigmoids: new ArrayReader(stored.arrays).numbers('sigmoids', 2 * count) });
}
