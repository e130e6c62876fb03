import type { Label, LoadOptions } from '../../src/index.ts';
import { type KernelMachine, loadModel, type Spec, type TrainOptions, train } from '../../src/index.ts';
import { readModel, saveModel } from '../../src/node/index.ts';
import { blobs } from '../support/data.ts';

type Vector = ArrayLike<number>;

export interface Subject {
  name: string;
  spec: Spec;
}

const sum = (a: Vector, term: (j: number) => number) => Array.from(a).reduce((total, _, j) => total + term(j), 0);
export const dot = (a: Vector, b: Vector) => sum(a, (j) => a[j] * b[j]);
const squaredDistance = (a: Vector, b: Vector) => sum(a, (j) => (a[j] - b[j]) ** 2);

/** The custom and the precomputed subjects use the RBF kernel with this γ. */
export const OWN_GAMMA = 0.5;
export const ownKernel = (a: Vector, b: Vector) => Math.exp(-OWN_GAMMA * squaredDistance(a, b));

export function kernelValue({ kernel, gamma = 0, degree = 0, coef0 = 0 }: Spec, a: Vector, b: Vector) {
  if (kernel === 'rbf') return Math.exp(-gamma * squaredDistance(a, b));
  if (kernel === 'exponential') return Math.exp(-gamma * Math.sqrt(squaredDistance(a, b)));
  if (kernel === 'poly') return (gamma * dot(a, b) + coef0) ** degree;
  if (kernel === 'sigmoid') return Math.tanh(gamma * dot(a, b) + coef0);
  return ownKernel(a, b);
}

const variants: Omit<Spec, 'model' | 'intercept'>[] = [
  { kernel: 'linear' },
  { kernel: 'rbf' },
  { kernel: 'exponential' },
  { kernel: 'poly', coef0: 1 },
  { kernel: 'sigmoid', gamma: 0.1, C: 10 },
  { kernel: 'precomputed' },
  { kernel: 'custom' },
  { kernel: 'rbf', C: 'inf' },
  { kernel: 'linear', solver: 'qp' },
  { kernel: 'rbf', solver: 'qp' },
  { kernel: 'rbf', solver: 'nystrom', landmarks: 20 },
  { kernel: 'linear', solver: 'asgd' },
];

export const everyModel: Subject[] = (['svm', 'ldm'] as const).flatMap((model) =>
  variants.map((variant) => ({
    name: [model, variant.kernel, variant.solver, variant.C === 'inf' && 'hard'].filter(Boolean).join(' '),
    spec: { model, ...variant },
  })),
);

/** Those with one optimum, which their solver reaches. */
export const exactModels = everyModel.filter(
  ({ spec }) => spec.solver !== 'asgd' && spec.solver !== 'nystrom' && spec.kernel !== 'sigmoid',
);

export const withClasses = (subjects: Subject[]) =>
  subjects.flatMap((subject) => [2, 3].map((classes) => ({ ...subject, classes })));

export const optionsFor = ({ kernel }: Spec): LoadOptions => (kernel === 'custom' ? { kernel: ownKernel } : {});

/** Rows as a model of this spec, trained on `training`, takes them. */
export const inputFor = ({ kernel }: Spec, training: number[][], rows: number[][]) =>
  kernel === 'precomputed' ? rows.map((row) => training.map((other) => ownKernel(row, other))) : rows;

export async function fitRows(
  spec: Spec,
  data: { x: number[][]; y: Label[]; weights?: number[] },
  options?: TrainOptions,
) {
  const input = (rows: number[][]) => inputFor(spec, data.x, rows);
  const model = await train({ ...data, x: input(data.x) }, spec, { ...optionsFor(spec), ...options });
  return { model, input };
}

/** A model of overlapping classes, and rows that it has not seen. */
export async function fitBlobs(spec: Spec, classes = 2, options?: TrainOptions) {
  const { model, input } = await fitRows(spec, blobs(45, classes), options);
  const { x, y } = blobs(31, classes, { seed: 2 });
  return { model, x: input(x), y };
}

/** The model after each way of storing it. `stem` names its files. */
export async function reloaded(model: KernelMachine, stem: string): Promise<KernelMachine[]> {
  const options = optionsFor(model.spec);
  const text = JSON.stringify(model);
  const fromFile = (path: string) => saveModel(model, path).then(() => readModel<KernelMachine>(path, options));
  return Promise.all([
    ...[text, JSON.parse(text), model.toBytes()].map((source) => loadModel<KernelMachine>(source, options)),
    ...[`${stem}.json`, `${stem}.safetensors`].map(fromFile),
  ]);
}

export const freshAndReloaded = async (model: KernelMachine) => [
  model,
  await loadModel<KernelMachine>(model.toBytes(), optionsFor(model.spec)),
];
