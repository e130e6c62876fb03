import { range } from '../../base/vectors.ts';
import type { Heap } from '../../compute/heap.ts';
import type { Work } from '../../compute/job.ts';
import { paddedRows } from '../../compute/tree-job.ts';
import type { CodedVectors } from '../../data/preparation/coded.ts';
import type { BinnedFeature } from './binned.ts';
import { binCount, binOf } from './binned.ts';
import type { Cutter } from './cuts.ts';

/** The bins of all a column's entries together. Each has fewer where there are many, since every leaf's are scanned. */
const BINS_IN_ALL = 2 ** 15;
const MOST_SAMPLED = 2 ** 11;
/** Where more than this share of the cells is not zero, a byte a cell is quicker than a list. */
const DENSE_SHARE = 1 / 3;
/** An entry that this share of the rows has is quicker to split on as a byte a row, and no larger by much. */
const COLUMN_SHARE = 1 / 16;

/** The entries that enough rows have, one after another, each with its ascending rows. */
interface ByEntry {
  entries: number[];
  starts: Int32Array;
  rows: Int32Array;
  values: Float64Array;
}

function byEntry({ vectors, codes }: CodedVectors, count: number, least: number): ByEntry {
  const { data, indices, indptr, shape } = vectors;
  const next = new Int32Array(shape[1]);
  for (let row = 0; row < count; row++) {
    const vector = codes ? codes[row] : row;
    if (vector >= 0)
      for (let at = indptr[vector]; at < indptr[vector + 1]; at++) next[indices[at]] += Number(data[at] !== 0);
  }
  const [entries, starts] = [[] as number[], [0]];
  for (let entry = 0; entry < next.length; entry++) {
    const size = next[entry];
    next[entry] = size < least ? -1 : starts[entries.length];
    if (size < least) continue;
    starts.push(next[entry] + size);
    entries.push(entry);
  }
  const [rows, values] = [new Int32Array(starts[entries.length]), new Float64Array(starts[entries.length])];
  for (let row = 0; row < count; row++) {
    const vector = codes ? codes[row] : row;
    if (vector < 0) continue;
    for (let at = indptr[vector]; at < indptr[vector + 1]; at++) {
      const to = next[indices[at]];
      if (to < 0 || data[at] === 0) continue;
      rows[to] = row;
      values[to] = data[at];
      next[indices[at]]++;
    }
  }
  return { entries, starts: new Int32Array(starts), rows, values };
}

function binsOf(values: Float64Array, cuts: Float64Array): Uint8Array {
  const bins = new Uint8Array(values.length);
  for (let at = 0, bin = 0; at < values.length; at++) {
    if (at === 0 || values[at] !== values[at - 1]) bin = binOf(cuts, values[at]);
    bins[at] = bin;
  }
  return bins;
}

/** Those of the rows that are not in the usual bin. */
function listOf(heap: Heap, rows: Int32Array, bins: Uint8Array, usualBin: number): BinnedFeature['sparse'] {
  const [ownRows, ownBins] = [heap.reserve(Int32Array, rows.length + 1), heap.reserve(Uint8Array, rows.length + 1)];
  let listed = 0;
  for (let at = 0; at < rows.length; at++) {
    ownRows[listed] = rows[at];
    ownBins[listed] = bins[at];
    listed += Number(bins[at] !== usualBin);
  }
  return { rows: ownRows.subarray(0, listed), bins: ownBins, usualBin };
}

/** The values of some of an entry's different rows, ascending, and how many rows each stands for. */
function sampleOf(
  rows: Int32Array,
  values: Float64Array,
  counted: Uint8Array,
): { sample: Float64Array; step: number; holders: number } {
  const step = Math.ceil(rows.length / MOST_SAMPLED);
  const sample = new Float64Array(Math.ceil(rows.length / step));
  let sampled = 0;
  let holders = 0;
  for (let at = 0; at < rows.length; at++) holders += counted[rows[at]];
  for (let at = 0; at < rows.length; at += step) if (counted[rows[at]] > 0) sample[sampled++] = values[at];
  return { sample: sample.subarray(0, sampled).sort(), step, holders };
}

/** Bins the entries of a column of vectors, without writing out their zeros. */
export function* binVectors(
  heap: Heap,
  vectors: CodedVectors,
  column: number,
  { count, counted, different, minLeaf }: { count: number; counted: Uint8Array; different: number; minLeaf: number },
  cut: Cutter,
): Work<BinnedFeature[]> {
  const { entries, starts, rows, values } = byEntry(vectors, count, minLeaf);
  const isDense = rows.length > DENSE_SHARE * count * entries.length;
  const mostBins = Math.max(3, Math.floor(BINS_IN_ALL / entries.length));
  const binned: BinnedFeature[] = [];
  for (const [place, entry] of entries.entries()) {
    if (place % 64 === 0) yield;
    const [first, end] = [starts[place], starts[place + 1]];
    const { sample, step, holders } = sampleOf(rows.subarray(first, end), values.subarray(first, end), counted);
    const zeros = different - holders;
    const cuts = cut(sample, Math.max(zeros / step, Math.min(zeros, minLeaf)), mostBins);
    if (cuts.length === 0) continue;

    const feature = { column, entry };
    const zeroBin = binOf(cuts, 0);
    if (!isDense && end - first <= COLUMN_SHARE * count) {
      binned.push({
        feature,
        cuts,
        sparse: listOf(heap, rows.subarray(first, end), binsOf(values.subarray(first, end), cuts), zeroBin),
      });
      continue;
    }
    const [bins, ownBins] = [
      heap.reserve(Uint8Array, paddedRows(count)).fill(zeroBin),
      binsOf(values.subarray(first, end), cuts),
    ];
    for (let at = first; at < end; at++) bins[rows[at]] = ownBins[at - first];
    // Where most rows have the one other value, the list is of the zeros.
    const sparse = isDense
      ? undefined
      : cuts.length === 1 && 2 * (end - first) > count
        ? listOf(heap, range(count), bins, 3 - zeroBin)
        : listOf(heap, rows.subarray(first, end), ownBins, zeroBin);
    binned.push({ feature, cuts, column: bins, sparse });
  }
  return binned;
}

/** A histogram has this many features side by side, as in fit.h. */
export const GROUP = 16;

/** How many bins a histogram of these features has in each lane. They are in descending order of bins. */
export const histogramRows = (features: readonly BinnedFeature[]): number =>
  features.reduce((total, feature, at) => total + (at % GROUP === 0 ? binCount(feature) : 0), 0);

/** For each row, its places in the histogram of these sparse features, padded to a multiple of 4 with places in the first bin, which has no use. */
export function slotsOf(
  heap: Heap,
  features: readonly BinnedFeature[],
  count: number,
): { slotStarts: Int32Array; slots: Int32Array } {
  const lists = features.map(({ sparse }) => sparse as NonNullable<typeof sparse>);
  const slotStarts = heap.zeros(Int32Array, lists.length > 0 ? count + 1 : 0);
  if (lists.length === 0) return { slotStarts, slots: slotStarts };
  for (const { rows } of lists) for (let at = 0; at < rows.length; at++) slotStarts[rows[at] + 1]++;
  for (let row = 0; row < count; row++) slotStarts[row + 1] = slotStarts[row] + ((slotStarts[row + 1] + 3) & ~3);
  const [slots, next] = [heap.zeros(Int32Array, slotStarts[count]), slotStarts.slice()];
  let firstBin = 0;
  for (const [place, { rows, bins }] of lists.entries()) {
    if (place > 0 && place % GROUP === 0) firstBin += binCount(features[place - GROUP]);
    const first = firstBin * GROUP + (place % GROUP);
    for (let at = 0; at < rows.length; at++) slots[next[rows[at]]++] = first + bins[at] * GROUP;
  }
  // Additions to one place would wait for each other.
  for (let row = 0; row < count; row++) for (let at = next[row]; at < slotStarts[row + 1]; at++) slots[at] = at % GROUP;
  return { slotStarts, slots };
}
