import { job, type Precision, padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { pick, range } from '../vectors.ts';
import { type KernelSource, singleTerms } from './source.ts';

/** The kernel matrix of one two-class problem: all that a kernel solver knows of the data. */
export interface Gram {
  readonly size: number;
  readonly precision: Precision;
  readonly diagonal: Float64Array;
  /** About how many multiply-adds it costs to use one entry. */
  readonly entryCost: number;
  /** Writes the matrix among `members` to `out`, in the heap, with rows padded. */
  block(members: Int32Array, out: Reals): Work;
  /** sums[j] += Σᵢ coefficients[i] · K(members[i], j); `sums` lies in the heap and has STRIP spare places. */
  accumulate(members: Int32Array, coefficients: Float64Array, sums: Float64Array): Work;
}

/** What a stored entry costs to read, in multiply-adds. */
export const READ_COST = 8;
const COMBINED_COLUMNS = 1024;

/** sums += Σᵢ coefficients[i] · line slots[i] of `matrix` */
export function* combineRows(
  { heap }: Workspace,
  matrix: Reals,
  stride: number,
  slots: Int32Array,
  coefficients: Float64Array,
  sums: Float64Array,
): Work {
  const mark = heap.mark();
  const fields = {
    matrix,
    stride,
    sums,
    slots: heap.copy(Int32Array, slots),
    coefficients: heap.copy(Float64Array, coefficients),
    count: slots.length,
    chunkColumns: COMBINED_COLUMNS,
  };
  const precision = matrix instanceof Float32Array ? 'f32' : 'f64';
  yield job('combine_rows', precision, fields, Math.ceil(stride / COMBINED_COLUMNS), slots.length * stride * READ_COST);
  heap.release(mark);
}

export function diagonalOf(source: KernelSource, rows: Int32Array): Float64Array {
  const diagonal = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) diagonal[i] = source.diagonal(rows[i]);
  return diagonal;
}

/** A matrix small enough to keep whole. */
export class StoredGram implements Gram {
  readonly size: number;
  readonly stride: number;
  readonly precision: Precision;
  readonly values: Reals;
  readonly diagonal: Float64Array;
  readonly entryCost: number = READ_COST;
  readonly #workspace: Workspace;

  constructor(workspace: Workspace, size: number, precision: Precision) {
    this.#workspace = workspace;
    this.size = size;
    this.stride = padded(size);
    this.precision = precision;
    this.values = workspace.heap.reserve<Reals>(realsOf(precision), size * this.stride);
    this.diagonal = new Float64Array(size);
  }

  static *of(workspace: Workspace, source: KernelSource, rows: Int32Array): Work<StoredGram> {
    const gram = new StoredGram(workspace, rows.length, source.precision);
    yield* source.store(rows, rows, gram.values, gram.stride, range(rows.length));
    gram.readDiagonal();
    return gram;
  }

  readDiagonal(): void {
    for (let i = 0; i < this.size; i++) this.diagonal[i] = this.values[i * this.stride + i];
  }

  *block(members: Int32Array, out: Reals): Work {
    const stride = padded(members.length);
    for (let i = 0; i < members.length; i++) {
      const from = members[i] * this.stride;
      for (let j = 0; j < members.length; j++) out[i * stride + j] = this.values[from + members[j]];
      out.fill(0, i * stride + members.length, (i + 1) * stride);
    }
    yield;
  }

  accumulate(members: Int32Array, coefficients: Float64Array, sums: Float64Array): Work {
    return combineRows(this.#workspace, this.values, this.stride, members, coefficients, sums);
  }
}

/** A matrix whose entries are cheaper to work out again than to keep. */
export class StreamedGram implements Gram {
  readonly size: number;
  readonly precision: Precision;
  readonly diagonal: Float64Array;
  readonly entryCost: number;
  readonly #source: KernelSource;
  readonly #rows: Int32Array;

  constructor(source: KernelSource, rows: Int32Array) {
    this.size = rows.length;
    this.precision = source.precision;
    this.diagonal = diagonalOf(source, rows);
    this.entryCost = source.entryCost;
    this.#source = source;
    this.#rows = rows;
  }

  block(members: Int32Array, out: Reals): Work {
    const rows = pick(this.#rows, members);
    return this.#source.store(rows, rows, out, padded(rows.length), range(rows.length));
  }

  /** With `targets`, sums[j] is for the row targets[j], and no other is computed. */
  accumulate(members: Int32Array, coefficients: Float64Array, sums: Float64Array, targets?: Int32Array): Work {
    const columns = targets ? pick(this.#rows, targets) : this.#rows;
    return this.#source.sum(pick(this.#rows, members), columns, singleTerms(coefficients), sums, 0);
  }
}
