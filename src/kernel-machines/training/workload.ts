import { concatenated, pick, range } from '../../base/vectors.ts';
import { weighClasses } from '../../model/class-weights.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { decodingOf } from '../../model/decoders/decoder.ts';
import { pairCount, pairOf } from '../../model/pairs.ts';
import { momentsOf } from '../../model/regression-errors.ts';
import type { Targets } from '../../model/targets.ts';
import { classesOf } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import type { ProblemRows } from '../formulations/formulation.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { LabelScaling } from './fits.ts';
import type { Part } from './trainer.ts';

/** The problems that a training set makes. */
export interface Workload {
  decoding: Decoding;
  /** Each row's own weight times its class's. */
  weights: Float64Array;
  /** Disjoint lists of rows. */
  groups: Int32Array[];
  /** Each problem's output of the model. */
  outputs: Int32Array;
  /** Each problem's two groups, side by side. Without them there is one group, which all the problems share. */
  pairs?: Int32Array;
  targetsOf(problem: number): Float64Array;
  labelScaling?: LabelScaling;
}

/** 1 for the rows of one of some lists, and −1 for the others. */
function signsOf(lists: Int32Array[], positive: number): Float64Array {
  const targets = new Float64Array(lists.reduce((count, { length }) => count + length, 0)).fill(-1);
  const start = lists.slice(0, positive).reduce((count, { length }) => count + length, 0);
  return targets.fill(1, start, start + lists[positive].length);
}

function ofClasses(set: TrainingSet, spec: FilledMachineSpec): Workload {
  const { weights, members } = weighClasses(set, spec.classWeight ?? null);
  const absent = [...members.keys()].filter((index) => members[index].length === 0);
  const decoding = decodingOf(spec, members.length, absent);
  const present = range(members.length).filter((index) => members[index].length > 0);
  const onAllRows = { decoding, weights, groups: [concatenated(members)] };
  if (present.length < 2) return { ...onAllRows, outputs: range(0), targetsOf: () => new Float64Array(0) };
  if (decoding.multiclass === 'one-vs-rest')
    return { ...onAllRows, outputs: present, targetsOf: (problem) => signsOf(members, present[problem]) };
  const outputs = new Int32Array(pairCount(present.length));
  const pairs = new Int32Array(2 * outputs.length);
  for (let first = 0, problem = 0; first < present.length; first++) {
    for (let second = first + 1; second < present.length; second++, problem++) {
      outputs[problem] = pairOf(present[first], present[second], members.length);
      pairs[2 * problem] = present[first];
      pairs[2 * problem + 1] = present[second];
    }
  }
  const targetsOf = (problem: number): Float64Array =>
    signsOf([members[pairs[2 * problem]], members[pairs[2 * problem + 1]]], 1);
  return { ...onAllRows, outputs, targetsOf, ...(outputs.length > 1 && { groups: members, pairs }) };
}

export function workloadOf(set: TrainingSet<Targets>, spec: FilledMachineSpec): Workload {
  if (set.task === 'classification') return ofClasses(set, spec);
  const { weights } = set;
  const onAllRows = (targets: Float64Array): Workload => ({
    decoding: decodingOf(spec, classesOf(set).length),
    weights,
    groups: [range(weights.length)],
    outputs: range(1),
    targetsOf: () => targets,
  });
  if (set.task === 'anomaly') return onAllRows(new Float64Array(weights.length).fill(1));
  if (spec.scale === 'none') return onAllRows(set.values);
  const { mean: centre, variance } = momentsOf(set.values, weights);
  const unit = Math.sqrt(variance) || 1;
  return { ...onAllRows(set.values.map((value) => (value - centre) / unit)), labelScaling: { centre, unit } };
}

export function partOf({ groups, pairs }: Workload, problem: number): Part {
  const own = pairs ? [pairs[2 * problem], pairs[2 * problem + 1]] : [0];
  return { groups: own, rows: concatenated(own.map((group) => groups[group])) };
}

export const rowsOf = (workload: Workload, problem: number): ProblemRows => ({
  targets: workload.targetsOf(problem),
  weights: pick(workload.weights, partOf(workload, problem).rows),
});

/** The most rows of any problem. */
export function largestProblem({ groups }: Workload): number {
  const [most, next = 0] = groups.map(({ length }) => length).sort((a, b) => b - a);
  return most + next;
}
