import { MEGABYTE } from '../../compute/heap.ts';
import { encodeClasses } from '../../data/classes.ts';
import { type Dataset, selectRows } from '../../data/dataset.ts';
import { InputError } from '../../data/errors.ts';
import type { SparseFeatures } from '../../data/features.ts';
import { checkCells } from '../../data/limits.ts';
import { describeRow, describeValue } from '../../data/messages.ts';
import { stratifiedFolds } from '../../data/splits.ts';
import type { Label } from '../../data/types.ts';
import { train } from '../../families/train.ts';
import type { KernelMachine } from '../../kernel-machines/kernel-machine.ts';
import type { SvmSpec } from '../../kernel-machines/spec.ts';
import type { TrainOptions } from '../../model/options.ts';
import { type Machine, machineOf } from '../machine.ts';
import { isIntLabel } from './text.ts';
import { writeLibsvm } from './write-libsvm.ts';

/** A LIBSVM data file as svm-train sees it. */
export interface Problem {
  /** Its labels are places in `labels`, so that marginkit's sorted classes break ties as LIBSVM's do. */
  data: Dataset & { y: number[] };
  /** In order of first appearance, but +1 before −1. */
  labels: number[];
  firstIndex: number;
  /** The greatest feature index. */
  features: number;
  serials?: Int32Array;
}

/** A precomputed row starts with `0:` and its own number, under which every row holds its value against that one. */
function kernelMatrix(data: Dataset): Pick<Problem, 'serials'> & Pick<Dataset, 'x'> {
  const { data: values, indices, indptr, shape, firstIndex } = data.x as SparseFeatures;
  const [rows, width] = shape;
  checkCells(rows, rows, data.source);
  const serials = indptr.slice(0, rows).map((start, row) => {
    const serial = firstIndex === 0 && indices[start] === 0 && indptr[row + 1] > start ? values[start] : 0;
    if (Number.isInteger(serial) && serial >= 1 && serial < width) return serial;
    throw new InputError(
      `${describeRow(data, row)}: with -t 4 a row starts with 0: and its number, from 1 to the number of kernel values.`,
    );
  });
  const square = new Float64Array(rows * rows);
  const line = new Float64Array(width);
  for (let row = 0; row < rows; row++) {
    for (let at = indptr[row]; at < indptr[row + 1]; at++) line[indices[at]] = values[at];
    for (let column = 0; column < rows; column++) square[row * rows + column] = line[serials[column]];
    for (let at = indptr[row]; at < indptr[row + 1]; at++) line[indices[at]] = 0;
  }
  return { serials, x: { data: square, shape: [rows, rows] } };
}

/** `data` must have been read as LIBSVM text. */
export function problemOf(data: Dataset, precomputed: boolean): Problem {
  const { classes, index } = encodeClasses(data);
  const odd = index.findIndex((at) => !isIntLabel(classes[at]));
  if (odd >= 0) {
    throw new InputError(
      `${describeRow(data, odd)}: LIBSVM's labels are integers, but found ${describeValue(classes[index[odd]])}. ` +
        'Use marginkit train, which takes any.',
    );
  }
  const labels = `${classes}` === '-1,1' ? [1, -1] : Array.from(new Set(index), (at) => classes[at] as number);
  const places = classes.map((label) => labels.indexOf(label as number));
  const { shape, firstIndex = 1 } = data.x as SparseFeatures;
  const { x, serials } = precomputed ? kernelMatrix(data) : { x: data.x, serials: undefined };
  const y = Array.from(index, (at) => places[at]);
  return { data: { ...data, x, y }, labels, firstIndex, features: shape[1] - 1 + firstIndex, serials };
}

/** LIBSVM's -m is the cache alone, where `memory` covers the rows and the solver's arrays too. */
export function memoryFor({ data: { x } }: Problem, cache: number): number {
  return cache + 64 + (48 * (x as SparseFeatures).data.length + 1024 * x.shape[0]) / MEGABYTE;
}

export function modelText(model: KernelMachine, { labels, firstIndex, serials }: Problem): Uint8Array {
  return writeLibsvm(machineOf(model) as Machine, { labels, firstIndex, serials, ties: 'second' });
}

/** LIBSVM labels by the probabilities wherever it has them, class weights or not. */
async function labelsOf(model: KernelMachine, rows: Dataset, options: TrainOptions): Promise<Label[]> {
  if (!model.spec.probability) return model.predictAsync(rows, options);
  return model.probabilities(rows).map((shares) => model.classes[shares.indexOf(Math.max(...shares))]);
}

/** The share of rows that are labelled right when held out. More folds than rows leave one out, as in LIBSVM. */
export async function crossValidate(
  { data }: Problem,
  spec: SvmSpec,
  folds: number,
  options: TrainOptions,
): Promise<{ accuracy: number; warnings: string[] }> {
  const { y } = data;
  const warnings: string[] = [];
  let right = 0;
  for (const split of stratifiedFolds(new Int32Array(y), Math.min(folds, y.length), options.seed ?? 0)) {
    const part = selectRows(data, split.train);
    const seen = new Set(part.y);
    const weights = Object.entries(spec.classWeight ?? {}).filter(([place]) => seen.has(Number(place)));
    const model =
      seen.size > 1 ? await train(part, { ...spec, classWeight: Object.fromEntries(weights) }, options) : undefined;
    const predicted = model && (await labelsOf(model, selectRows(data, split.test), options));
    right += split.test.filter((row, at) => y[row] === (predicted?.[at] ?? part.y?.[0])).length;
    warnings.push(...(model?.fit.warnings ?? []));
  }
  return { accuracy: right / y.length, warnings };
}
