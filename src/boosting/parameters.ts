import { sum } from '../base/vectors.ts';
import { outputWidth } from '../data/preparation/shape.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { ModelCore } from '../model/base-model.ts';
import { outputCountOf } from '../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../model/decoders/store.ts';
import { demand, type StoredModel } from '../model/stored.ts';
import type { Ensemble, Forest } from './forest.ts';
import type { FilledBoostingSpec } from './spec.ts';

export function storeEnsemble({ forest, decoding, stumpCount }: Ensemble): StoredModel {
  const { head, arrays } = storeDecoding(decoding);
  const { treeStarts: duelStarts, ...trees } = forest;
  return { head: { stumpCount, ...head }, arrays: { duelStarts, ...trees, ...arrays } };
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

export function restoreEnsemble(stored: StoredModel, core: ModelCore<FilledBoostingSpec>): Ensemble {
  const { spec, classes, preparation } = core;
  const decoding = restoreDecoding(stored, spec, classes.length);
  const { stumpCount } = stored.head.parameters as { stumpCount: number };
  demand(Number.isInteger(stumpCount) && stumpCount >= 2, 'it has no valid stumpCount');
  const read = new ArrayReader(stored.arrays);
  const treeStarts = read.starts('duelStarts', outputCountOf(decoding));
  const trees = treeStarts[treeStarts.length - 1];
  const children = read.indices('children', 2 ** 31);
  const forest = {
    treeStarts,
    roots: read.indices('roots', children.length, trees),
    steps: read.numbers('steps', trees),
    children,
    columns: read.indices('columns', outputWidth(preparation), children.length),
    values: read.numbers('values', children.length),
  };
  demand(
    treeStarts.every((start, output) => output === 0 || start - treeStarts[output - 1] <= spec.rounds),
    'it has more trees than rounds',
  );
  demand(forest.steps.every((step) => step > 0) && Number.isFinite(sum(forest.steps)), 'a step is out of range');
  demand(areTrees(forest, spec.depth), 'its nodes do not form trees');
  return { forest, decoding, stumpCount };
}
