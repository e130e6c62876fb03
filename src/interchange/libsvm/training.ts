import { errorInRow } from '../../base/errors.ts';
import { checkCells } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { dot, sum } from '../../base/vectors.ts';
import { MEGABYTE } from '../../compute/heap.ts';
import { trainingLabels } from '../../data/classes.ts';
import { type Dataset, pickRows } from '../../data/dataset.ts';
import type { SparseFeatures } from '../../data/features.ts';
import { atRandom, byClass } from '../../data/splits/stratified.ts';
import type { Label } from '../../data/types.ts';
import { checkSpec } from '../../families/registry.ts';
import { prepareFit } from '../../families/train.ts';
import { UNKNOWN_DATA } from '../../kernel-machines/data-facts.ts';
import { fillMachineSpec } from '../../kernel-machines/defaults.ts';
import { kernelMachines } from '../../kernel-machines/family.ts';
import type { KernelMachine } from '../../kernel-machines/kernel-machine.ts';
import type { SvmSpec } from '../../kernel-machines/spec.ts';
import type { TrainOptions } from '../../model/options.ts';
import { errorsOf, momentsOf } from '../../model/regression-errors.ts';
import type { TaskName } from '../../model/targets.ts';
import { type Machine, machineOf } from '../machine.ts';
import { encodedLines, encodeLines, isIntLabel } from './text.ts';
import { headLines, libsvmLines } from './write-libsvm.ts';

/** A LIBSVM data file as svm-train sees it. */
export interface TrainingFile {
  /** A classifier's labels are places in `labels`, so that marginkit's sorted classes break ties as LIBSVM's do. */
  data: Dataset & { y: number[] };
  /** A classifier's, in order of first appearance, but +1 before −1. */
  labels: number[];
  firstIndex: number;
  /** The greatest feature index. */
  features: number;
  serials?: Int32Array;
}

/** A precomputed row starts with `0:` and its own number, under which every row holds its value against that one. */
function kernelMatrix(data: Dataset): Pick<TrainingFile, 'serials'> & Pick<Dataset, 'x'> {
  const { data: values, indices, indptr, shape, firstIndex } = data.x as SparseFeatures;
  const [rows, width] = shape;
  checkCells(rows, rows, data.source);
  const serials = indptr.slice(0, rows).map((start, row) => {
    const serial = firstIndex === 0 && indices[start] === 0 && indptr[row + 1] > start ? values[start] : 0;
    if (Number.isInteger(serial) && serial >= 1 && serial < width) return serial;
    throw errorInRow(
      data,
      row,
      `with -t 4 a row starts with 0: and its number, from 1 to the number of kernel values.`,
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

function labelsInOrder(data: Dataset, values: number[]): number[] {
  const odd = values.findIndex((label) => !isIntLabel(label));
  if (odd >= 0) {
    throw errorInRow(
      data,
      odd,
      `LIBSVM's labels are integers, but found ${describeValue(values[odd])}. ` +
        'Give -s 3 for a regression, or use marginkit train, which takes any label.',
    );
  }
  const labels = [...new Set(values)];
  return `${labels}` === '-1,1' ? [1, -1] : labels;
}

/** `data` must have been read as LIBSVM text. */
export function trainingFileOf(data: Dataset, task: TaskName, precomputed: boolean): TrainingFile {
  const values = (
    task === 'anomaly' && !data.y ? new Array(data.x.shape[0]).fill(1) : trainingLabels(data)
  ) as number[];
  const labels = task === 'classification' ? labelsInOrder(data, values) : [];
  const places = new Map(labels.map((label, place) => [label, place]));
  const { shape, firstIndex = 1 } = data.x as SparseFeatures;
  const { x, serials } = precomputed ? kernelMatrix(data) : { x: data.x, serials: undefined };
  const y = values.map((value) => places.get(value) ?? value);
  return { data: { ...data, x, y }, labels, firstIndex, features: shape[1] - 1 + firstIndex, serials };
}

/** LIBSVM's -m is the cache alone, where `memory` covers the rows and the solver's arrays too. */
export function memoryFor({ data: { x } }: TrainingFile, cache: number): number {
  return cache + 64 + (48 * (x as SparseFeatures).data.length + 1024 * x.shape[0]) / MEGABYTE;
}

/** A LIBSVM file has no room for what a model remembers of its rows, so none of that is worked out. */
export async function trainSvm(data: Dataset, spec: SvmSpec, options: TrainOptions): Promise<KernelMachine> {
  const { filled, set } = await prepareFit(data, checkSpec(spec), options);
  return kernelMachines.train(filled as SvmSpec, set, options);
}

export function modelText(
  model: KernelMachine,
  { labels, firstIndex, serials }: TrainingFile,
  laplaceScale?: number,
): Iterable<Uint8Array> {
  const layout = { labels, firstIndex, serials, laplaceScale, ties: 'second' } as const;
  return encodedLines(libsvmLines(machineOf(model) as Machine, layout));
}

/** The place of the only class among the rows that has a weight above 0, if there is no other. */
export function onlyClass({ y = [] }: Dataset, { task, classWeight }: SvmSpec): number | undefined {
  if (task !== 'classification') return undefined;
  const weighed = [...new Set(y as number[])].filter((place) => (classWeight as Record<number, number>)?.[place] !== 0);
  return weighed.length === 1 ? weighed[0] : undefined;
}

/** LIBSVM's model for rows of one class, which gives that label to every row. */
export function constantModelText(spec: SvmSpec, label: number): Uint8Array {
  const head = headLines(fillMachineSpec(spec, 'classification', UNKNOWN_DATA));
  return encodeLines([...head, `nr_class 1\ntotal_sv 0\nrho\nlabel ${label}\nnr_sv 0\nSV`]);
}

/** As LIBSVM would answer: by the probabilities wherever it has them, class weights or not, and ±1 for a detector. */
async function answersOf(model: KernelMachine, rows: Dataset, options: TrainOptions): Promise<Label[]> {
  if (model.task === 'anomaly') return (model.scores(rows) as number[]).map((score) => (score > 0 ? 1 : -1));
  if (!model.spec.probability) return model.predictAsync(rows, options);
  return model.probabilities(rows).map((shares) => model.classes[shares.indexOf(Math.max(...shares))]);
}

/** Each row's answer when it is held out. More folds than rows leave one out, as in LIBSVM. */
export async function heldOutAnswers(
  { data }: TrainingFile,
  spec: SvmSpec,
  folds: number,
  options: TrainOptions,
): Promise<{ answers: Float64Array; warnings: string[] }> {
  const { y } = data;
  const [answers, warnings] = [new Float64Array(y.length), [] as string[]];
  const splitter = spec.task === 'classification' ? byClass(new Int32Array(y)) : atRandom(y.length);
  for (const split of splitter.folds(Math.min(folds, y.length), options.seed ?? 0)) {
    const part = pickRows(data, split.train);
    const seen = new Set(part.y);
    const weights = Object.entries(spec.classWeight ?? {}).filter(([place]) => seen.has(Number(place)));
    const own = spec.classWeight ? { ...spec, classWeight: Object.fromEntries(weights) } : spec;
    const only = onlyClass(part, own);
    const model = only === undefined ? await trainSvm(part, own, options) : undefined;
    const predicted = model && (await answersOf(model, pickRows(data, split.test), options));
    for (const [at, row] of split.test.entries()) answers[row] = Number(predicted?.[at] ?? only);
    warnings.push(...(model?.fit.warnings ?? []));
  }
  return { answers, warnings };
}

/** What LIBSVM reports of a regression. */
export function regressionFigures(
  labels: ArrayLike<number>,
  values: Float64Array,
): { meanSquaredError: number; squaredCorrelation: number } {
  const [left, right] = [Float64Array.from(labels), values].map((column) => {
    const { mean } = momentsOf(column);
    return column.map((value) => value - mean);
  });
  return {
    meanSquaredError: errorsOf({ values: Float64Array.from(labels), scores: values }).rmse ** 2,
    squaredCorrelation: dot(left, right) ** 2 / (dot(left, left) * dot(right, right)) || 0,
  };
}

/** The mean size of the residuals, leaving out those beyond five of the Laplace distribution's deviations (Lin and Weng, 2004). */
export function laplaceScaleOf(labels: readonly number[], values: Float64Array): number {
  const sizes = values.map((value, row) => Math.abs(labels[row] - value));
  const limit = (5 * Math.SQRT2 * sum(sizes)) / sizes.length;
  const usual = sizes.filter((size) => size <= limit);
  return sum(usual) / usual.length;
}
