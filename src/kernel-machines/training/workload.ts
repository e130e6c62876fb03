import { concatenated, range } from '../../base/vectors.ts';
import { weighClasses } from '../../model/class-weights.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { contrastsOf, decodingOf, isTrained } from '../../model/decoders/decoder.ts';
import { momentsOf } from '../../model/regression-errors.ts';
import type { Targets } from '../../model/targets.ts';
import { classesOf } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import type { FilledMachineSpec } from '../spec.ts';

/** One problem to solve on a part's rows. Its targets are made only when it is its turn. */
export interface Output {
  index: number;
  targets(): Float64Array;
}

/** The problems that a training set makes, grouped by the rows that they share. */
export interface Workload {
  decoding: Decoding;
  /** Each row's own weight times its class's. */
  weights: Float64Array;
  /** Disjoint lists of rows. */
  groups: Int32Array[];
  parts: { groups: readonly number[]; outputs: Output[] }[];
  /** A regression's label is centre + unit · its target. */
  labelScaling?: { centre: number; unit: number };
}

function ofClasses(set: TrainingSet, spec: FilledMachineSpec): Workload {
  const { weights, members } = weighClasses(set, spec.classWeight ?? null);
  const absent = [...members.keys()].filter((index) => members[index].length === 0);
  const decoding = decodingOf(spec, members.length, absent);
  const contrasts = members.length - absent.length < 2 ? [] : contrastsOf(decoding);
  const trained = [...contrasts.entries()].filter(([, contrast]) => isTrained(contrast, decoding));
  const signs = (lists: Int32Array[], positive: number): Float64Array => {
    const targets = new Float64Array(lists.reduce((count, { length }) => count + length, 0)).fill(-1);
    const start = lists.slice(0, positive).reduce((count, { length }) => count + length, 0);
    return targets.fill(1, start, start + lists[positive].length);
  };
  if (decoding.multiclass === 'one-vs-rest') {
    // Every class is told from the rest on the same rows, so all share one kernel matrix.
    const outputs = trained.map(([index, [, own]]) => ({ index, targets: () => signs(members, own) }));
    return {
      decoding,
      weights,
      groups: [concatenated(members)],
      parts: outputs.length > 0 ? [{ groups: [0], outputs }] : [],
    };
  }
  const parts = trained.map(([index, [first, second]]) => ({
    groups: [first, second],
    outputs: [{ index, targets: () => signs([members[first], members[second]], 1) }],
  }));
  return { decoding, weights, groups: members, parts };
}

export function workloadOf(set: TrainingSet<Targets>, spec: FilledMachineSpec): Workload {
  if (set.task === 'classification') return ofClasses(set, spec);
  const { weights } = set;
  const onAllRows = (targets: Float64Array): Workload => ({
    decoding: decodingOf(spec, classesOf(set).length),
    weights,
    groups: [range(weights.length)],
    parts: [{ groups: [0], outputs: [{ index: 0, targets: () => targets }] }],
  });
  if (set.task === 'anomaly') return onAllRows(new Float64Array(weights.length).fill(1));
  if (spec.scale === 'none') return onAllRows(set.values);
  const { mean: centre, variance } = momentsOf(set.values, weights);
  const unit = Math.sqrt(variance) || 1;
  return { ...onAllRows(set.values.map((value) => (value - centre) / unit)), labelScaling: { centre, unit } };
}

/** The most rows of any part. */
export function largestPart({ groups, parts }: Workload): number {
  return parts.reduce(
    (most, part) =>
      Math.max(
        most,
        part.groups.reduce((size, group) => size + groups[group].length, 0),
      ),
    0,
  );
}
