import type { Preparation } from '../data/preparation/shape.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { Decoder, outputCountOf } from '../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../model/decoders/store.ts';
import type { Predictions } from '../model/predictions.ts';
import type { StoredArrays, StoredModel } from '../model/stored.ts';
import { demand, isObject } from '../model/stored.ts';
import type { Member } from './members/all.ts';
import { kindOf, MEMBER_KINDS } from './members/all.ts';
import type { AutoSpec } from './spec.ts';

export const ONE_OUTPUT_A_CLASS = { multiclass: 'one-vs-rest' } as const;

/** How members' outputs become answers. Their weighted sum is a regression's value, or a classifier's logits. */
export interface Mixture {
  members: readonly { weight: number }[];
  /** One an output. */
  offsets: Float64Array;
  decoding: Decoding;
}

/** What training `auto` finds. */
export interface Blend extends Mixture {
  members: readonly Member[];
}

/** `outputs` has each member's. */
export function decode({ members, offsets, decoding }: Mixture, outputs: readonly Float64Array[]): Predictions {
  const [count, rows] = [offsets.length, outputs[0].length / offsets.length];
  const [decoder, sums] = [new Decoder(decoding, rows), new Float64Array(count)];
  for (let row = 0; row < rows; row++) {
    for (let output = 0; output < count; output++) {
      let total = offsets[output];
      for (let at = 0; at < members.length; at++) total += members[at].weight * outputs[at][row * count + output];
      sums[output] = total;
    }
    decoder.add(row, sums);
  }
  return decoder.predictions;
}

const prefixOf = (member: number): string => `member${member}.`;

const withPrefix = (prefix: string, arrays: StoredArrays): StoredArrays =>
  Object.fromEntries(Object.entries(arrays).map(([name, array]) => [prefix + name, array]));

const underPrefix = (prefix: string, arrays: StoredArrays): StoredArrays =>
  Object.fromEntries(
    Object.entries(arrays).flatMap(([name, array]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), array]] : [],
    ),
  );

export function storeBlend({ members, offsets, decoding }: Blend): StoredModel {
  const { head, arrays } = storeDecoding(decoding);
  const listed = members.map((member, at) => {
    const own = kindOf(member).store(member.parameters);
    Object.assign(arrays, withPrefix(prefixOf(at), own.arrays));
    return { kind: member.kind, weight: member.weight, parameters: own.head };
  });
  return { head: { ...head, members: listed }, arrays: { ...arrays, offsets } };
}

export function restoreBlend(stored: StoredModel, spec: AutoSpec, preparation: Preparation, classCount: number): Blend {
  const decoding = restoreDecoding(stored, { ...spec, ...ONE_OUTPUT_A_CLASS }, classCount);
  const [{ members: listed }, outputs] = [stored.head.parameters as StoredModel['head'], outputCountOf(decoding)];
  demand(Array.isArray(listed) && listed.length > 0, 'it has no members');
  const members = listed.map((entry, at): Member => {
    const { kind, weight, parameters: head } = Object(entry);
    demand(
      typeof kind === 'string' && Object.hasOwn(MEMBER_KINDS, kind) && Number.isFinite(weight) && isObject(head),
      `member ${at + 1} has no known kind, weight or parameters`,
    );
    const own = { head, arrays: underPrefix(prefixOf(at), stored.arrays) };
    return { kind, weight, parameters: kindOf(entry).restore(own, { preparation, outputs }) } as Member;
  });
  return { members, offsets: new ArrayReader(stored.arrays).numbers('offsets', outputs), decoding };
}
