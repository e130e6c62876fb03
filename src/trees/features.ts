import type { CodedColumn, CodedNumbers } from '../data/preparation/coded.ts';

/** A number that trees ask about. It is a coded column's own value or code, unless one of the other fields is there. */
export interface Feature {
  readonly column: number;
  /** The place in a column of vectors. */
  readonly entry?: number;
  /** The value of each category, after that of an unknown one. */
  readonly table?: Float32Array;
}

/** Writes feature f of row `first + i` to `out[f * stride + i]`, for `count` rows. */
export type FeatureReader = (
  columns: readonly CodedColumn[],
  first: number,
  count: number,
  out: Float64Array,
  stride: number,
) => void;

function readNumbers(
  { values, offset, stride }: CodedNumbers,
  first: number,
  count: number,
  out: Float64Array,
  to: number,
): void {
  if (stride === 1 && count > 32) out.set(values.subarray(offset + first, offset + first + count), to);
  else for (let from = offset + first * stride, end = to + count; to < end; from += stride) out[to++] = values[from];
}

export function readerOf(features: readonly Feature[]): FeatureReader {
  const plain = [...features.keys()].filter((at) => features[at].entry === undefined);
  /** For each column of vectors: one more than the feature of each entry, or 0. */
  const ofEntries = new Map<number, Int32Array>();
  const widest = features.reduce((most, { entry = 0 }) => Math.max(most, entry), 0);
  for (const [at, { column, entry }] of features.entries()) {
    if (entry === undefined) continue;
    const own = ofEntries.get(column) ?? new Int32Array(widest + 1);
    ofEntries.set(column, own);
    own[entry] = at + 1;
  }
  const vectorColumns = [...ofEntries];

  return (columns, first, count, out, stride) => {
    if (vectorColumns.length > 0) out.fill(0, 0, features.length * stride);
    for (const at of plain) {
      const [column, table, to] = [columns[features[at].column], features[at].table, at * stride];
      if (column.kind === 'numbers') readNumbers(column, first, count, out, to);
      else if (column.kind === 'codes') {
        const { codes } = column;
        for (let i = 0; i < count; i++) out[to + i] = table ? table[codes[first + i] + 1] : codes[first + i];
      }
    }
    for (const [place, featureOf] of vectorColumns) {
      const column = columns[place];
      if (column.kind !== 'vectors') continue;
      const { data, indices, indptr } = column.vectors;
      for (let i = 0; i < count; i++) {
        const vector = column.codes ? column.codes[first + i] : first + i;
        if (vector < 0) continue;
        for (let at = indptr[vector], end = indptr[vector + 1]; at < end && indices[at] <= widest; at++) {
          const feature = featureOf[indices[at]];
          if (feature > 0) out[(feature - 1) * stride + i] = data[at];
        }
      }
    }
  };
}
