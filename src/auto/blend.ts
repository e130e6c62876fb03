import { addScaled } from '../base/vectors.ts';
import { codedShapes } from '../data/preparation/coded.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Views } from '../data/preparation/views.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { Decoder, outputCountOf } from '../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../model/decoders/store.ts';
import type { GroupOffsets } from '../model/group-offsets.ts';
import { addGroupOffsets, restoreGroupOffsets, storeGroupOffsets } from '../model/group-offsets.ts';
import type { AsyncPredictOptions } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import type { StoredArrays, StoredModel } from '../model/stored.ts';
import { demand, isObject } from '../model/stored.ts';
import type { Member } from './members/all.ts';
import { kindOf, MEMBER_KINDS } from './members/all.ts';
import type { AutoSpec } from './spec.ts';
import type { TextProjection } from './text-columns.ts';
import { restoreProjections, storeProjections, withTextAsNumbers } from './text-columns.ts';

export const ONE_OUTPUT_A_CLASS = { multiclass: 'one-vs-rest' } as const;

/** The members' weighted sum is a regression's value, or a classifier's logits. */
interface Mixture {
  members: readonly { weight: number }[];
  /** One an output. */
  offsets: Float64Array;
}

/** All that it takes to work out some outputs. */
export interface MemberSum extends Mixture {
  members: readonly Member[];
  groups?: GroupOffsets;
  /** One for each column of free text, if a member reads the coded view. */
  texts: readonly TextProjection[];
}

/** What training `auto` finds. */
export interface Blend extends MemberSum {
  decoding: Decoding;
}

/** `outputs` has each member's. */
export function blended({ members, offsets }: Mixture, outputs: readonly Float64Array[]): Float64Array {
  const sums = new Float64Array(outputs[0].length);
  for (let at = 0; at < sums.length; at++) sums[at] = offsets[at % offsets.length];
  for (const [at, { weight }] of members.entries()) addScaled(sums, weight, outputs[at]);
  return sums;
}

/** The members' weighted sum for some rows, whose coded view has text as numbers. */
export async function blendedAsync(
  mixture: Pick<Blend, 'members' | 'offsets'>,
  views: Views,
  options: AsyncPredictOptions,
): Promise<Float64Array> {
  const outputs: Float64Array[] = [];
  for (const member of mixture.members)
    outputs.push(await kindOf(member).outputsAsync(member.parameters, views, options));
  return blended(mixture, outputs);
}

export const blendedNow = (mixture: Pick<Blend, 'members' | 'offsets'>, views: Views): Float64Array =>
  blended(
    mixture,
    mixture.members.map((member) => kindOf(member).outputs(member.parameters, views)),
  );

/** The outputs for rows as they are prepared, with their groups' offsets. */
export const sumsNow = (sum: MemberSum, views: Views): Float64Array =>
  addGroupOffsets(sum.groups, views, blendedNow(sum, withTextAsNumbers(views, sum.texts)));

export const sumsAsync = async (sum: MemberSum, views: Views, options: AsyncPredictOptions): Promise<Float64Array> =>
  addGroupOffsets(sum.groups, views, await blendedAsync(sum, withTextAsNumbers(views, sum.texts), options));

export function decode(decoding: Decoding, sums: Float64Array): Predictions {
  const count = outputCountOf(decoding);
  const decoder = new Decoder(decoding, sums.length / count);
  for (let row = 0; row * count < sums.length; row++) decoder.add(row, sums, row * count);
  return decoder.predictions;
}

const prefixOf = (member: number): string => `member${member}.`;

export const withPrefix = (prefix: string, arrays: StoredArrays): StoredArrays =>
  Object.fromEntries(Object.entries(arrays).map(([name, array]) => [prefix + name, array]));

export const underPrefix = (prefix: string, arrays: StoredArrays): StoredArrays =>
  Object.fromEntries(
    Object.entries(arrays).flatMap(([name, array]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), array]] : [],
    ),
  );

export function storeSum({ members, texts, groups, offsets }: MemberSum): StoredModel {
  const arrays: StoredArrays = {};
  const listed = members.map((member, at) => {
    const own = kindOf(member).store(member.parameters);
    Object.assign(arrays, withPrefix(prefixOf(at), own.arrays));
    return { kind: member.kind, weight: member.weight, parameters: own.head };
  });
  const [ofTexts, ofGroups] = [storeProjections(texts), storeGroupOffsets(groups)];
  return {
    head: { ...ofTexts.head, ...ofGroups.head, members: listed },
    arrays: { ...arrays, ...ofTexts.arrays, ...ofGroups.arrays, offsets },
  };
}

export function storeBlend(blend: Blend): StoredModel {
  const [own, sum] = [storeDecoding(blend.decoding), storeSum(blend)];
  return { head: { ...own.head, ...sum.head }, arrays: { ...own.arrays, ...sum.arrays }, isNarrow: true };
}

export function restoreBlend(stored: StoredModel, spec: AutoSpec, preparation: Preparation, classCount: number): Blend {
  const decoding = restoreDecoding(stored, { ...spec, ...ONE_OUTPUT_A_CLASS }, classCount);
  const parameters = { head: stored.head.parameters as StoredModel['head'], arrays: stored.arrays };
  return { ...restoreSum(parameters, preparation, outputCountOf(decoding)), decoding };
}

export function restoreSum(parameters: StoredModel, preparation: Preparation, outputs: number): MemberSum {
  const listed = parameters.head.members;
  demand(Array.isArray(listed) && listed.length > 0, 'it has no members');
  const { texts, columns } = restoreProjections(parameters, codedShapes(preparation));
  const members = listed.map((entry, at): Member => {
    const { kind, weight, parameters: head } = Object(entry);
    demand(
      typeof kind === 'string' && Object.hasOwn(MEMBER_KINDS, kind) && Number.isFinite(weight) && isObject(head),
      `member ${at + 1} has no known kind, weight or parameters`,
    );
    const own = { head, arrays: underPrefix(prefixOf(at), parameters.arrays) };
    return { kind, weight, parameters: kindOf(entry).restore(own, { preparation, columns, outputs }) } as Member;
  });
  return {
    members,
    texts,
    groups: restoreGroupOffsets(parameters, outputs),
    offsets: new ArrayReader(parameters.arrays).numbers('offsets', outputs),
  };
}
