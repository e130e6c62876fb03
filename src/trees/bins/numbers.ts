import { mix } from '../../base/random.ts';
import type { Work } from '../../compute/job.ts';
import { paddedRows, treeJob } from '../../compute/tree-job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { CodedColumn, CodedNumbers } from '../../data/preparation/coded.ts';
import type { Feature } from '../features.ts';
import type { BinnedFeature } from './binned.ts';
import { binnerOf, rowsAtOnce } from './binner.ts';
import type { Cutter } from './cuts.ts';

/** The cuts come from a sixteenth of the rows, within these bounds. */
const [FEWEST_SAMPLED, MOST_SAMPLED] = [2 ** 13, 2 ** 16];
const VALUES_SORTED_AT_ONCE = 2 ** 18;

/** One of each run of rows, with as many places as it stands for different rows. A later copy has none. */
function sampleOf(counted: Uint8Array, rows: number): Int32Array {
  const size = Math.min(rows, Math.max(FEWEST_SAMPLED, Math.min(MOST_SAMPLED, rows >> 4)));
  const sample: number[] = [];
  for (let at = 0, start = 0; at < size; at++) {
    const end = Math.floor(((at + 1) * rows) / size);
    const row = start + ((mix(at) >>> 1) % (end - start));
    for (let left = counted[row]; left > 0; left--) sample.push(row);
    start = end;
  }
  return new Int32Array(sample);
}

/** Copies the values that are no gaps, and gives their number. */
function gather({ values, offset, stride }: CodedNumbers, rows: Int32Array, out: Float64Array): number {
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    const value = values[offset + rows[at] * stride];
    if (!Number.isNaN(value)) out[count++] = value;
  }
  return count;
}

function* cutsOfColumns(
  { heap }: Workspace,
  columns: CodedNumbers[],
  sample: Int32Array,
  cut: Cutter,
): Work<Float64Array[]> {
  const stride = sample.length;
  const atOnce = Math.min(columns.length, Math.ceil(VALUES_SORTED_AT_ONCE / stride));
  const [values, spare] = [0, 1].map(() => heap.reserve(Float64Array, atOnce * stride));
  const counts = heap.reserve(Int32Array, atOnce);
  const cuts: Float64Array[] = [];
  while (cuts.length < columns.length) {
    const some = columns.slice(cuts.length, cuts.length + atOnce);
    for (const [at, column] of some.entries()) counts[at] = gather(column, sample, values.subarray(at * stride));
    yield treeJob('sort_values', { values, spare, counts, stride }, some.length, 200 * some.length * stride);
    for (const at of some.keys()) cuts.push(cut(values.subarray(at * stride, at * stride + counts[at])));
  }
  return cuts;
}

/** Bins every column of numbers. */
export function* binNumbers(
  workspace: Workspace,
  columns: readonly CodedColumn[],
  rows: number,
  counted: Uint8Array,
  cut: Cutter,
): Work<BinnedFeature[]> {
  const { heap } = workspace;
  const features: Feature[] = [...columns.keys()].flatMap((column) =>
    columns[column].kind === 'numbers' ? { column } : [],
  );
  if (features.length === 0) return [];
  const numbers = features.map(({ column }) => columns[column] as CodedNumbers);
  const allCuts = yield* workspace.scoped(cutsOfColumns(workspace, numbers, sampleOf(counted, rows), cut));
  const binnings = allCuts.map((cuts, feature) => ({ feature, cuts, bins: heap.zeros(Uint8Array, paddedRows(rows)) }));
  const mark = heap.mark();
  const [bin, step] = [binnerOf(heap, features, binnings), rowsAtOnce(features.length)];
  for (let first = 0; first < rows; first += step) yield* bin(columns, first, Math.min(step, rows - first), first);
  heap.release(mark);
  return binnings
    .map(({ cuts, bins }, at) => ({ feature: features[at], cuts, column: bins, hasGaps: hasZero(bins, rows) }))
    .filter(({ cuts, hasGaps }) => hasGaps || cuts.length > 0);
}

/** Four bytes at a time: subtracting 1 sets the top bit of a byte that lacked it only where that byte, or a lower one, is 0. */
function hasZero(bytes: Uint8Array, length: number): boolean {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, length >> 2);
  let found = 0;
  for (let at = 0; at < words.length; at++) found |= (words[at] - 0x01010101) & ~words[at];
  return (found & 0x80808080) !== 0 || bytes.subarray(4 * words.length, length).includes(0);
}
