import { ArrayReader } from '../array-reader.ts';
import { MAX_CLASSES } from '../pairs.ts';
import type { StoredModel } from '../stored.ts';
import { demand, isObject } from '../stored.ts';
import type { TaskName } from '../targets.ts';
import type { Decoding } from './decoder.ts';
import { decodingOf, outputCountOf } from './decoder.ts';
import type { Multiclass } from './scheme.ts';

export function storeDecoding({ absent, sigmoids, labelsByVote = false }: Decoding): StoredModel {
  return { head: { absentClasses: absent, labelsByVote }, arrays: sigmoids ? { sigmoids } : {} };
}

/** Reads back what `storeDecoding` gave. After it, `head.parameters` is an object. */
export function restoreDecoding(
  { head, arrays }: StoredModel,
  spec: { task?: TaskName; multiclass?: Multiclass; probability?: boolean },
  classCount: number,
): Decoding {
  demand(isObject(head.parameters) && classCount <= MAX_CLASSES, 'it has no parameters');
  const { absentClasses: absent, labelsByVote } = head.parameters;
  demand(typeof labelsByVote === 'boolean', 'it has no valid labelsByVote');
  demand(
    Array.isArray(absent) &&
      absent.length <= Math.max(0, classCount - 2) &&
      absent.every((index) => Number.isInteger(index) && index >= 0 && index < classCount),
    'it has no valid absentClasses',
  );
  const decoding = decodingOf(spec, classCount, absent);
  const sigmoids = spec.probability
    ? new ArrayReader(arrays).numbers('sigmoids', 2 * outputCountOf(decoding))
    : undefined;
  return { ...decoding, sigmoids, labelsByVote };
}
