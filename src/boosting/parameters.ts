import { outputWidth } from '../data/preparation.ts';
import { sum } from '../data/vectors.ts';
import { ArrayReader, restoreVoting, storeVoting } from '../model/array-reader.ts';
import type { ModelCore } from '../model/base-model.ts';
import { pairCount } from '../model/pairs.ts';
import { demand, type StoredModel } from '../model/stored.ts';
import type { Ensemble } from './duels.ts';
import type { Forest } from './forest.ts';
import type { BoostingSpec } from './spec.ts';

export function storeEnsemble({ forest, voting, stumpCount }: Ensemble): StoredModel {
  const { head, arrays } = storeVoting(voting);
  return { head: { stumpCount, ...head }, arrays: { ...forest, ...arrays } };
}

/** The trees must lie one after another, each level by level, so that no walk loops or meets a node twice. */
function areTrees({ roots, children, values }: Forest, depth: number): boolean {
  let node = 0;
  for (const root of roots) {
    if (root !== node) return false;
    for (let level = 0, next = root + 1; node < next; level++) {
      if (level > depth) return false;
      for (const end = next; node < end; node++) {
        if (children[node] === 0 ? Math.abs(values[node]) !== 1 : children[node] !== next) return false;
        if (children[node] > 0) next += 2;
      }
    }
  }
  return node === children.length;
}

export function restoreEnsemble(stored: StoredModel, core: ModelCore<Required<BoostingSpec>>): Ensemble {
  const { spec, classes, preparation } = core;
  const voting = restoreVoting(stored, classes.length, spec.probability);
  const { stumpCount } = stored.head.parameters as { stumpCount: number };
  demand(Number.isInteger(stumpCount) && stumpCount >= 2, 'it has no valid stumpCount');
  const read = new ArrayReader(stored.arrays);
  const duelStarts = read.starts('duelStarts', pairCount(classes.length));
  const trees = duelStarts[duelStarts.length - 1];
  const children = read.indices('children', 2 ** 31);
  const forest = {
    duelStarts,
    roots: read.indices('roots', children.length, trees),
    steps: read.numbers('steps', trees),
    children,
    columns: read.indices('columns', outputWidth(preparation), children.length),
    values: read.numbers('values', children.length),
  };
  demand(
    duelStarts.every((start, pair) => pair === 0 || start - duelStarts[pair - 1] <= spec.rounds),
    'it has more trees than rounds',
  );
  demand(forest.steps.every((step) => step > 0) && Number.isFinite(sum(forest.steps)), 'a step is out of range');
  demand(areTrees(forest, spec.depth), 'its nodes do not form trees');
  return { forest, voting, stumpCount };
}
