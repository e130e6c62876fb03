import type { Work } from '../../compute/job.ts';
import { toSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import type { StoredArrays } from '../../model/stored.ts';
import { demand } from '../../model/stored.ts';

/**
 * A linear model's weights in about a byte each, feature after feature, without those that are 0. A byte's upper half is
 * how many outputs it passes over. Its lower half, less 7, is the next one's weight in steps of that feature.
 */
export interface PackedWeights {
  codes: Uint8Array;
  /** Feature j has the bytes from `starts[j]` up to `starts[j + 1]`. */
  starts: Int32Array;
  /** A feature's step is `unit` · 2^(−its exponent / 8). */
  exponents: Uint8Array;
  unit: number;
  intercepts: Float64Array;
}

const [LEVELS, LONGEST_GAP] = [7, 15];
const STEPS = Float64Array.from({ length: 256 }, (_, exponent) => 2 ** (-exponent / 8));
const BATCH_ROWS = 1024;

/** `table` has the weights feature after feature, one an output. */
export function packed(table: Float32Array, intercepts: Float64Array): PackedWeights {
  const outputs = intercepts.length;
  const greatest = new Float64Array(table.length / outputs);
  let [unit, most] = [0, greatest.length * Math.ceil(outputs / LONGEST_GAP)];
  for (let feature = 0, at = 0; feature < greatest.length; feature++) {
    for (const end = at + outputs; at < end; at++) {
      greatest[feature] = Math.max(greatest[feature], Math.abs(table[at]));
      if (table[at] !== 0) most++;
    }
    unit = Math.max(unit, greatest[feature] / LEVELS);
  }
  const [codes, starts] = [new Uint8Array(most), new Int32Array(greatest.length + 1)];
  const exponents = Uint8Array.from(greatest, (own) => Math.min(255, Math.round(8 * Math.log2((LEVELS * unit) / own))));
  for (let feature = 0, end = 0; feature < greatest.length; feature++) {
    const step = unit * STEPS[exponents[feature]];
    for (let output = 0, gap = 0; output < outputs; output++, gap++) {
      const level = Math.round(table[feature * outputs + output] / step);
      if (!level) continue;
      for (; gap > LONGEST_GAP; gap -= LONGEST_GAP + 1) codes[end++] = (LONGEST_GAP << 4) | LEVELS;
      codes[end++] = (gap << 4) | (level + LEVELS);
      gap = -1;
    }
    starts[feature + 1] = end;
  }
  return { codes: codes.slice(0, starts[greatest.length]), starts, exponents, unit, intercepts };
}

/** Adds `value` times a feature's weights to `out`: the first output's at `to`, and the others `stride` apart. */
function addWeights(
  own: PackedWeights,
  feature: number,
  value: number,
  out: Float64Array,
  to: number,
  stride = 1,
): void {
  const { codes, starts } = own;
  const step = value * own.unit * STEPS[own.exponents[feature]];
  for (let at = starts[feature], place = to - stride; at < starts[feature + 1]; at++) {
    place += stride * (1 + (codes[at] >> 4));
    out[place] += step * ((codes[at] & 15) - LEVELS);
  }
}

export function* packedOutputs(own: PackedWeights, matrix: Matrix): Work<Float64Array> {
  const [{ data, indices, indptr, shape }, count] = [toSparse(matrix), own.intercepts.length];
  const outputs = new Float64Array(shape[0] * count);
  for (let row = 0; row < shape[0]; row++) {
    outputs.set(own.intercepts, row * count);
    for (let at = indptr[row]; at < indptr[row + 1]; at++) addWeights(own, indices[at], data[at], outputs, row * count);
    if (row % BATCH_ROWS === BATCH_ROWS - 1) yield;
  }
  return outputs;
}

const known = new WeakMap<PackedWeights, LinearDecision>();

/** For whatever needs every weight. Predicting does not. */
export function unpacked(own: PackedWeights | LinearDecision): LinearDecision {
  if ('weights' in own) return own;
  if (!known.has(own)) {
    const [width, { intercepts }] = [own.exponents.length, own];
    const weights = new Float64Array(width * intercepts.length);
    for (let feature = 0; feature < width; feature++) addWeights(own, feature, 1, weights, feature, width);
    known.set(own, { weights, intercepts });
  }
  return known.get(own) as LinearDecision;
}

export const storePacked = ({ codes, starts, exponents, unit, intercepts }: PackedWeights): StoredArrays => ({
  codes,
  lengths: starts.subarray(1).map((end, feature) => end - starts[feature]),
  exponents,
  unit: Float64Array.of(unit),
  intercepts,
});

export function restorePacked(arrays: StoredArrays, width: number, outputs: number): PackedWeights {
  const [read, { codes, exponents }] = [new ArrayReader(arrays), arrays];
  const [lengths, starts] = [read.indices('lengths', outputs + 1, width), new Int32Array(width + 1)];
  let fits = codes instanceof Uint8Array && exponents instanceof Uint8Array && exponents.length === width;
  for (let feature = 0; fits && feature < width; feature++) {
    const end = starts[feature] + lengths[feature];
    let reached = lengths[feature];
    for (let at = starts[feature]; at < end; at++) reached += codes[at] >> 4;
    starts[feature + 1] = end;
    fits = reached <= outputs;
  }
  demand(fits && starts[width] === codes.length, 'its packed weights do not fit its columns');
  const [unit] = read.numbers('unit', 1);
  return {
    ...({ codes, exponents } as Record<'codes' | 'exponents', Uint8Array>),
    starts,
    unit,
    intercepts: read.numbers('intercepts', outputs),
  };
}
