import type { BoostedModel, KernelMachine, Label, LoadOptions, Model } from '../../src/index.ts';
import { loadModel, type Spec, type TrainOptions, train } from '../../src/index.ts';
import { readModel, saveModel } from '../../src/node/index.ts';
import { blobs } from '../support/data.ts';
import { plainKernel } from '../support/kernels.ts';

type MachineSpec = Extract<Spec, { kernel?: unknown }>;

/** A model joins the suite as one of these, in `everyModel`. */
export interface Subject<Given extends Spec = Spec> {
  name: string;
  spec: Given;
  /** The rows alone fix its result, whatever their order, so weights equal repeated rows. */
  exact: boolean;
  /** Whether it is sure to converge, with no warning, on easy rows. */
  converges: boolean;
  /** Its probabilities are fitted to held-out scores, if `probability: true` asks for them. */
  calibrates: boolean;
  /** It has `pairs` and `pairScores`. */
  hasPairs: boolean;
  /** The spec, solved so far that two ways to the same result agree. */
  tight: Given;
  /** The spec, made to take many seconds on `rows` rows of noise. */
  slow: { spec: Given; rows: number };
}

export type PairedModel = KernelMachine | BoostedModel;

/** The custom and the precomputed subjects use the RBF kernel with this γ. */
export const OWN_GAMMA = 0.5;
const ownKernel = plainKernel('rbf', { gamma: OWN_GAMMA });

export const kernelFunctionOf = (spec: MachineSpec) =>
  spec.kernel === 'custom' ? ownKernel : plainKernel(spec.kernel, spec);

const variants: Omit<MachineSpec, 'model' | 'intercept'>[] = [
  { kernel: 'linear' },
  { kernel: 'rbf' },
  { kernel: 'exponential' },
  { kernel: 'laplacian' },
  { kernel: 'poly', coef0: 1 },
  { kernel: 'sigmoid', gamma: 0.1, C: 10 },
  { kernel: 'precomputed' },
  { kernel: 'custom' },
  { kernel: 'rbf', C: 'inf' },
  { kernel: 'linear', solver: 'qp' },
  { kernel: 'rbf', solver: 'qp' },
  { kernel: 'rbf', solver: 'nystrom', landmarks: 20 },
  { kernel: 'linear', solver: 'asgd' },
  { kernel: 'rbf', multiclass: 'one-vs-rest' },
  { kernel: 'linear', multiclass: 'one-vs-rest' },
];

function machineSubject(spec: MachineSpec): Subject<MachineSpec> {
  const { model, kernel, solver, multiclass, C } = spec;
  const converges = solver !== 'asgd' && kernel !== 'sigmoid';
  return {
    name: [model, kernel, solver, multiclass, C === 'inf' && 'hard'].filter(Boolean).join(' '),
    spec,
    exact: converges && solver !== 'nystrom',
    converges,
    calibrates: true,
    hasPairs: true,
    tight: solver === 'asgd' ? spec : { ...spec, tol: 1e-10 },
    slow: {
      spec: {
        ...spec,
        ...(model === 'odm' ? { lambda: 1e9 } : { C: C === 'inf' ? C : 1e4 }),
        tol: 1e-12,
        probability: true,
        ...(solver === 'asgd' && { epochs: 100_000 }),
      },
      rows: solver === 'qp' || kernel === 'precomputed' ? 400 : 10_000,
    },
  };
}

export const kernelMachines = [
  ...(['svm', 'ldm'] as const).flatMap((model) => variants.map((variant) => ({ model, ...variant }))),
  ...variants.flatMap(({ C, ...variant }) =>
    C === 'inf' || variant.solver === 'asgd' ? [] : { model: 'odm', ...variant },
  ),
].map((spec) => machineSubject(spec as MachineSpec));

export const exactMachines = kernelMachines.filter(({ exact }) => exact);

const boostedModels = (['adaboost', 'arc-gv', 'mdboost'] as const).flatMap((model) =>
  (
    [
      [1, 'one-vs-one'],
      [2, 'one-vs-one'],
      [2, 'one-vs-rest'],
    ] as const
  ).map(([depth, multiclass]): Subject => {
    const spec = { model, depth, multiclass, rounds: 60 };
    const traits = { exact: true, converges: true, calibrates: true, hasPairs: true };
    const slow = { spec: { ...spec, rounds: model === 'mdboost' ? 2000 : 100_000 }, rows: 10_000 };
    return { name: `${model} depth ${depth} ${multiclass}`, spec, ...traits, tight: spec, slow };
  }),
);

const nets = (['halfway', 'softmax'] as const).map((loss): Subject => {
  const spec = { model: 'net', layers: '16', loss, epochs: 40, learningRate: 0.03 } as const;
  const traits = { exact: false, converges: true, calibrates: true, hasPairs: false };
  return {
    name: `net ${loss}`,
    spec,
    ...traits,
    tight: spec,
    slow: { spec: { ...spec, epochs: 100_000 }, rows: 10_000 },
  };
});

const auto: Subject = {
  name: 'auto',
  spec: { model: 'auto' },
  exact: false,
  converges: true,
  calibrates: false,
  hasPairs: false,
  tight: { model: 'auto' },
  slow: { spec: { model: 'auto' }, rows: 10_000 },
};

const trees: Subject = {
  ...auto,
  name: 'trees',
  spec: { model: 'trees' },
  tight: { model: 'trees' },
  slow: { spec: { model: 'trees', rounds: 100_000 }, rows: 10_000 },
};

export const everyModel: Subject[] = [...kernelMachines, ...boostedModels, ...nets, auto, trees];

export const withClasses = <Given extends Subject>(subjects: Given[]) =>
  subjects.flatMap((subject) => [2, 3].map((classes) => ({ ...subject, classes })));

export const kernelOf = (spec: object) => ('kernel' in spec ? spec.kernel : undefined);

export const optionsFor = (spec: object): LoadOptions => (kernelOf(spec) === 'custom' ? { kernel: ownKernel } : {});

/** The spec, with probabilities. */
export const calibrated = ({ spec, calibrates }: Subject) =>
  calibrates ? ({ ...spec, probability: true } as Spec) : spec;

/** Every public field of a model, those of its own family included. */
export function fieldsOf(model: Model) {
  const fields: Record<string, unknown> = { ...model };
  for (let type = Object.getPrototypeOf(model); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(type)))
      if (get) fields[key] = Reflect.get(model, key);
  }
  return fields;
}

/** Rows as a model of this spec, trained on `training`, takes them. */
export const inputFor = (spec: Spec, training: number[][], rows: number[][]) =>
  kernelOf(spec) === 'precomputed' ? rows.map((row) => training.map((other) => ownKernel(row, other))) : rows;

export async function fitRows<Given extends Spec>(
  spec: Given,
  data: { x: number[][]; y: Label[]; weights?: number[] },
  options?: TrainOptions,
) {
  const input = (rows: number[][]) => inputFor(spec, data.x, rows);
  const model = await train({ ...data, x: input(data.x) }, spec, { ...optionsFor(spec), ...options });
  return { model, input };
}

/** A model of overlapping classes, and rows that it has not seen. */
export async function fitBlobs<Given extends Spec>(spec: Given, classes = 2, options?: TrainOptions) {
  const { model, input } = await fitRows(spec, blobs(45, classes), options);
  const { x, y } = blobs(31, classes, { seed: 2 });
  return { model, x: input(x), y };
}

/** The model after each way of storing it. `stem` names its files. */
export async function reloaded<Trained extends Model>(model: Trained, stem: string): Promise<Trained[]> {
  const options = optionsFor(model.spec);
  const text = JSON.stringify(model);
  const fromFile = (path: string) => saveModel(model, path).then(() => readModel<Trained>(path, options));
  return Promise.all([
    ...[text, JSON.parse(text), model.toBytes()].map((source) => loadModel<Trained>(source, options)),
    ...[`${stem}.json`, `${stem}.safetensors`].map(fromFile),
  ]);
}

export const freshAndReloaded = async <Trained extends Model>(model: Trained) => [
  model,
  await loadModel<Trained>(model.toBytes(), optionsFor(model.spec)),
];
