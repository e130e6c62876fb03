import { type JobFields, job, type Precision, type Reals, STRIP, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { largest } from '../vectors.ts';
import { type RowStore, SPARSE_OVERHEAD } from './row-store.ts';
import type { KernelSource, Terms } from './source.ts';

/** In the order of kernel_function.h. */
const KINDS = ['linear', 'rbf', 'exponential', 'poly', 'sigmoid'] as const;

export interface BuiltInKernel {
  kind: (typeof KINDS)[number];
  gamma: number;
  degree: number;
  coef0: number;
  /** Added to every value: 1 for a penalized intercept. */
  offset: number;
}

/** The vector exp and the sum, in multiply-adds. */
const FUNCTION_COST = 24;
/** Keeps a chunk to milliseconds, and the rows that stream through it in the processor's cache. */
const STRIP_COST_LIMIT = 1.5e6;

export const dependsOnDistance = ({ kind }: BuiltInKernel): boolean => kind === 'rbf' || kind === 'exponential';

function valueOfSelf({ kind, gamma, degree, coef0 }: BuiltInKernel, norm: number): number {
  if (kind === 'linear') return norm;
  if (kind === 'poly') return (gamma * norm + coef0) ** degree;
  return kind === 'sigmoid' ? Math.tanh(gamma * norm + coef0) : 1;
}

/** The size of the terms whose rounding errors end up in a value, for rows of squared length `norm`. */
export function errorScale(kernel: BuiltInKernel, norm: number): number {
  const { kind, gamma, degree, coef0, offset } = kernel;
  if (kind === 'poly') return offset + degree * (gamma * norm + Math.abs(coef0)) ** degree;
  return offset + (kind === 'linear' ? norm : 1 + gamma * norm);
}

/** Kernel values from the SIMD kernels. */
export class BuiltInSource implements KernelSource {
  readonly precision: Precision;
  readonly entryCost: number;
  readonly #workspace: Workspace;
  readonly #kernel: BuiltInKernel;
  readonly #rows: RowStore;
  readonly #fields: JobFields<'kernel_block'>;

  constructor(workspace: Workspace, kernel: BuiltInKernel, rows: RowStore, columns: RowStore) {
    const { width, starts, values, count } = rows;
    this.precision = rows.precision;
    this.entryCost = FUNCTION_COST + (starts ? (SPARSE_OVERHEAD * values.length) / Math.max(count, 1) : width);
    this.#workspace = workspace;
    this.#kernel = kernel;
    this.#rows = rows;
    const lines = starts ? 1 + Math.min(width, STRIP * columns.longest) : width;
    const panelBytes = lines * STRIP * values.BYTES_PER_ELEMENT;
    const scratchBytes = panelBytes + (starts ? STRIP * Math.ceil((4 * width) / STRIP) : 0);
    this.#fields = {
      ...kernel,
      kind: KINDS.indexOf(kernel.kind),
      width,
      rowValues: values,
      rowFeatures: rows.features,
      rowStarts: starts,
      rowNorms: rows.norms,
      columnValues: columns.values,
      columnFeatures: columns.features,
      columnStarts: columns.starts,
      columnNorms: columns.norms,
      scratch: workspace.heap.zeros(Uint8Array, workspace.threads * scratchBytes),
      scratchBytes,
      panelBytes,
    };
  }

  get entryError(): number {
    const { norms, count } = this.#rows;
    let total = 0;
    for (let i = 0; i < count; i++) total += norms[i];
    return (this.precision === 'f32' ? 2 ** -25 : 2 ** -54) * errorScale(this.#kernel, total / count);
  }

  get largestNorm(): number {
    return largest(this.#rows.norms);
  }

  diagonal(row: number): number {
    return valueOfSelf(this.#kernel, this.#rows.norms[row]) + this.#kernel.offset;
  }

  *store(rows: Int32Array, columns: Int32Array, out: Reals, outStride: number, slots: Int32Array): Work {
    const { heap } = this.#workspace;
    const mark = heap.mark();
    const placed = heap.copy(Int32Array, slots);
    yield* this.#run(rows, columns, (first) => ({ out, outStride, slots: placed.subarray(first) }));
    heap.release(mark);
  }

  *sum(rows: Int32Array, columns: Int32Array, terms: Terms, out: Float64Array, outStride: number): Work {
    const { heap } = this.#workspace;
    const mark = heap.mark();
    const starts = heap.copy(Int32Array, terms.starts);
    const termOutputs = heap.copy(Int32Array, terms.outputs);
    const termCoefficients = heap.copy(Float64Array, terms.coefficients);
    const fields = { out, outStride, termOutputs, termCoefficients };
    yield* this.#run(rows, columns, (first) => ({ ...fields, termStarts: starts.subarray(first) }));
    heap.release(mark);
  }

  *#run(rows: Int32Array, columns: Int32Array, outputFrom: (first: number) => JobFields<'kernel_block'>): Work {
    const { heap } = this.#workspace;
    const rowList = heap.copy(Int32Array, rows);
    const columnList = heap.copy(Int32Array, columns);
    const jobs = Math.ceil(rows.length / Math.max(STRIP, STRIP_COST_LIMIT / this.entryCost));
    const rowsPerJob = Math.ceil(rows.length / jobs);
    for (let first = 0; first < rows.length; first += rowsPerJob) {
      const rowCount = Math.min(rowsPerJob, rows.length - first);
      const lists = { rowList: rowList.subarray(first), rowCount, columnList, columnCount: columns.length };
      const fields = { ...this.#fields, ...lists, ...outputFrom(first) };
      const cost = rowCount * columns.length * this.entryCost;
      yield job('kernel_block', this.precision, fields, Math.ceil(columns.length / STRIP), cost);
    }
  }
}
