import { isSparse } from '../data/matrix.ts';
import { outputWidth } from '../data/preparation/shape.ts';
import type { Matrix } from '../data/types.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { ModelCore } from '../model/base-model.ts';
import type { Decoding } from '../model/decoders/decoder.ts';
import { outputCountOf } from '../model/decoders/decoder.ts';
import { restoreDecoding, storeDecoding } from '../model/decoders/store.ts';
import { demand, type StoredArrays, type StoredModel } from '../model/stored.ts';
import { type Decision, isLinear } from './decision.ts';
import type { FilledMachineSpec } from './spec.ts';

/** What training a kernel machine finds. */
export interface MachineParameters {
  decision: Decision;
  decoding: Decoding;
  weightNorm: number | null;
}

export function storeParameters({ decision, decoding, weightNorm }: MachineParameters): StoredModel {
  const decoded = storeDecoding(decoding);
  const head = { weightNorm, ...decoded.head };
  const arrays: StoredArrays = { intercepts: decision.intercepts, ...decoded.arrays };
  if (isLinear(decision)) return { head, arrays: { ...arrays, weights: decision.weights } };
  const { basis, positions, terms, precision } = decision;
  return {
    head: { ...head, precision },
    arrays: {
      ...arrays,
      positions,
      termStarts: terms.starts,
      termPairs: terms.outputs,
      termCoefficients: terms.coefficients,
      ...(basis && { basisValues: basis.data }),
      ...(basis && isSparse(basis) && { basisIndices: basis.indices, basisStarts: basis.indptr }),
    },
  };
}

function restoreBasis(arrays: StoredArrays, rows: number, width: number): Matrix {
  const read = new ArrayReader(arrays);
  const shape = [rows, width] as const;
  if (!arrays.basisStarts) return { data: read.numbers('basisValues', rows * width), shape };
  const indptr = read.starts('basisStarts', rows);
  const indices = read.indices('basisIndices', width, indptr[rows]);
  return { data: read.numbers('basisValues', indptr[rows]), indices, indptr, shape };
}

export function restoreParameters(
  { head, arrays }: StoredModel,
  core: ModelCore<FilledMachineSpec>,
): MachineParameters {
  const { spec, classes, preparation } = core;
  const [classCount, width] = [classes.length, outputWidth(preparation)];
  const decoding = restoreDecoding({ head, arrays }, spec, classCount);
  const outputs = outputCountOf(decoding);
  const { weightNorm, precision } = head.parameters as Record<string, unknown>;
  demand(weightNorm === null || typeof weightNorm === 'number', 'it has no valid weightNorm');
  const read = new ArrayReader(arrays);
  const intercepts = read.numbers('intercepts', outputs);
  if (spec.kernel === 'linear') {
    return { weightNorm, decoding, decision: { weights: read.numbers('weights', outputs * width), intercepts } };
  }
  demand(precision === 'f32' || precision === 'f64', 'it has no valid precision');
  const precomputed = spec.kernel === 'precomputed';
  const positions = read.indices('positions', precomputed ? width : 2 ** 31);
  const starts = read.starts('termStarts', positions.length);
  const count = starts[positions.length];
  const terms = {
    starts,
    outputs: read.indices('termPairs', outputs, count),
    coefficients: read.numbers('termCoefficients', count),
  };
  const basis = precomputed ? undefined : restoreBasis(arrays, positions.length, width);
  return { weightNorm, decoding, decision: { basis, positions, terms, intercepts, precision } };
}
