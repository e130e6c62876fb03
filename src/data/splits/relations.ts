import { shuffled } from '../../base/random.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import { byGroup } from './by-group.ts';
import { byTime } from './by-time.ts';
import { copiesOf } from './copies.ts';
import type { Splitter } from './splitter.ts';
import { byClass } from './stratified.ts';

/** What ties some rows to others, and must hold in every split. */
export interface Relations {
  /** Rows with one number stay on one side: those of a group, and copies. */
  readonly units?: Int32Array;
  readonly times?: Float64Array;
}

/** Joins the groups that share a copy. */
function joined(groups: Int32Array, copies: Int32Array): Int32Array {
  const parent = copies.slice();
  const rootOf = (start: number): number => {
    let row = start;
    while (parent[row] !== row) row = parent[row] = parent[parent[row]];
    return row;
  };
  const firstOf = new Map<number, number>();
  for (const [row, group] of groups.entries()) {
    if (!firstOf.has(group)) firstOf.set(group, row);
    parent[rootOf(row)] = rootOf(firstOf.get(group) as number);
  }
  const units = parent.map((_, row) => rootOf(row));
  // Rows that many groups have in common are no copies, and would chain the groups into one.
  return 2 * new Set(units).size > firstOf.size ? units : groups;
}

const known = new WeakMap<Dataset, Relations>();

export function relationsOf(data: Dataset): Relations {
  const { x, groups, times, asPublished } = data;
  if (asPublished) return {};
  if (!known.has(data)) {
    const copies = copiesOf(x);
    known.set(data, { units: groups && copies ? joined(groups, copies) : (groups ?? copies), times });
  }
  return known.get(data) as Relations;
}

export const selectRelations = ({ units, times }: Relations, rows: Int32Array): Relations => ({
  units: units && pick(units, rows),
  times: times && pick(times, rows),
});

export function splitterFor(classIndex: Int32Array, { units, times }: Relations): Splitter {
  if (times) return byTime(classIndex, times, units);
  return units ? byGroup(classIndex, units) : byClass(classIndex);
}

/** For each class, how many rows it has that can be held out apart. */
export function independentRows(classIndex: Int32Array, classCount: number, { units, times }: Relations): number[] {
  const seen = Array.from({ length: classCount }, () => new Set<number>());
  for (const [row, index] of classIndex.entries()) seen[index].add(units && !times ? units[row] : row);
  return seen.map(({ size }) => size);
}

/** Deals the rows into at most `most` blocks that hardly depend on each other: whole units, or spans of time. */
export function independentBlocks(
  rows: number,
  { units, times }: Relations,
  most: number,
  seed: number,
): { blockOf: Int32Array; blocks: number } {
  if (times && !units) {
    const [blocks, blockOf] = [Math.min(most, rows), new Int32Array(rows)];
    for (const [at, row] of range(rows)
      .sort((a, b) => times[a] - times[b])
      .entries())
      blockOf[row] = Math.floor((at * blocks) / rows);
    return { blockOf, blocks };
  }
  const unitOf = units ?? range(rows);
  const distinct = [...new Set(unitOf)];
  const blocks = Math.min(most, distinct.length);
  const ranks = shuffled(distinct.length, seed);
  const blockOfUnit = new Map(distinct.map((unit, at) => [unit, ranks[at] % blocks]));
  return { blockOf: unitOf.map((unit) => blockOfUnit.get(unit) as number), blocks };
}
