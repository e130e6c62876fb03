import type { Heap } from '../../compute/heap.ts';
import type { Work } from '../../compute/job.ts';
import { storeTreeRecords, treeJob } from '../../compute/tree-job.ts';
import type { CodedColumn } from '../../data/preparation/coded.ts';
import type { Feature } from '../features.ts';
import { readerOf } from '../features.ts';

/** A byte holds the gaps' bin and those between so many cuts. */
export const MOST_CUTS = 254;

export interface Binning {
  /** Among the binner's features. */
  feature: number;
  cuts: ArrayLike<number>;
  /** In the heap. */
  bins: Uint8Array;
}

/** So many rows, a multiple of 256, have about a megabyte of values. They stay in the cache from reading to binning. */
export const rowsAtOnce = (features: number): number => 256 * Math.max(1, Math.min(32, Math.floor(512 / features)));

/** Writes the bins of up to `rowsAtOnce` rows, from row `first` on, to the places from `to` on. */
export type Binner = (columns: readonly CodedColumn[], first: number, count: number, to: number) => Work;

export function binnerOf(heap: Heap, features: readonly Feature[], binnings: readonly Binning[]): Binner {
  const read = readerOf(features);
  // Columns that lay a power of 2 apart would crowd each other out of the cache.
  const stride = rowsAtOnce(features.length) + 8;
  const values = heap.zeros(Float64Array, features.length * stride);
  const records = binnings.map(({ feature, cuts, bins }) => {
    const size = 2 ** Math.ceil(Math.log2(cuts.length + 1));
    const tree = heap.reserve(Float64Array, size);
    for (let level = 1; level < size; level *= 2)
      for (let at = 0; at < level; at++)
        tree[level + at] = cuts[((2 * at + 1) * size) / (2 * level) - 1] ?? Number.POSITIVE_INFINITY;
    return { values: values.subarray(feature * stride), cuts: tree, size, bins };
  });
  const stored = storeTreeRecords(heap, 'BinningRecord', records);
  return function* (columns, first, count, to) {
    read(columns, first, count, values, stride);
    const fields = { columns: stored, count: Math.ceil(count / 8) * 8, firstRow: to };
    yield treeJob('bin_values', fields, records.length, 40 * count * records.length);
  };
}
