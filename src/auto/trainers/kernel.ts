import { deriveSeed, shuffled } from '../../base/random.ts';
import { concatenatedNumbers, pick, range, scaled } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import { originsOf } from '../../data/preparation/origins.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Examples } from '../../kernel-machines/ridge/examples.ts';
import { selectExamples } from '../../kernel-machines/ridge/examples.ts';
import { fitKernels } from '../../kernel-machines/ridge/fit.ts';
import { denseColumns, loadKernelSum } from '../../kernel-machines/ridge/kernel-sum.ts';
import type { KernelForm, Learnt } from '../../kernel-machines/ridge/metric.ts';
import { learnMetric, meanOfLearnt } from '../../kernel-machines/ridge/metric.ts';
import { answerFolds } from '../../model/held-out.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { outputsOf } from '../members/member.ts';
import type { Finished, Lesson, MemberTrainer, OnShare } from './member-trainer.ts';

/** A metric over all pairs of columns needs more rows than columns, and is slow past this many. */
const WIDEST_FULL = 256;
/** A category of more values than this would drown the other columns. */
const MOST_CATEGORIES = 64;
/** Past this many rows, the landmarks are too few to add to the trees. So many cells and targets are the most it holds. */
const [MOST_ROWS, MOST_CELLS] = [100_000, 3e7];

const FEW_ROWS = 300;
const AUDITION = { rows: 6000, metricRows: 500, landmarks: 500 };

/** The matrix's columns but for n-grams and large categories; nothing if that is all of them. */
function featuresOf(
  preparation: Preparation,
  hidden: readonly number[] = [],
): { features?: Int32Array; width: number } {
  const { inputOf, inputs, words } = originsOf(preparation);
  const sizes = new Int32Array(inputs);
  for (const input of inputOf) sizes[input]++;
  for (const { encoding } of words) sizes[encoding.column] = MOST_CATEGORIES + 1;
  const features = range(inputOf.length).filter(
    (feature) => sizes[inputOf[feature]] <= MOST_CATEGORIES && !hidden.includes(feature),
  );
  return { features: features.length < inputOf.length ? features : undefined, width: features.length };
}

function examplesOf(set: TrainingSet<Labelled>, features?: Int32Array): Examples {
  const examples = { x: denseColumns(set.matrix, features), weights: set.weights, counts: set.owners().counts };
  if (set.task === 'regression') return { ...examples, targets: [set.values] };
  const positives = set.classes.length === 2 ? [1] : [...set.classes.keys()];
  const targets = positives.map((positive) =>
    Float64Array.from(set.classIndex, (index) => (index === positive ? 1 : -1)),
  );
  return { ...examples, targets };
}

/** Least squares with a Euclidean kernel, whose metric may mix the columns, and with one that sums absolute differences. */
export function kernelTrainer({
  set,
  hidden,
  outputs,
  effort,
  budget,
  seed,
  options,
}: Lesson): MemberTrainer | undefined {
  const [{ features, width }, rows] = [featuresOf(set.preparation, hidden), set.views.count];
  if (width === 0 || rows > MOST_ROWS || rows * (width + outputs) > MOST_CELLS) return undefined;
  // For a first look, only tiny tables and rows whose columns share one unit, as an embedding's do, are worth a kernel.
  if (effort === 'quick' && rows > FEW_ROWS && set.scale !== 'none') return undefined;
  const all = examplesOf(set, features);
  const forms: KernelForm[] = [
    { kernel: 'exponential', metric: width <= Math.min(WIDEST_FULL, rows / 2) ? 'full' : 'diagonal', ridge: 0.064 },
    { kernel: 'laplacian', metric: 'diagonal', ridge: 0.064 },
  ];
  const history = forms.map((): Learnt[] => []);
  // A landmark is as wide as a row, and the file must stay light.
  const most = Math.floor(Math.min(budget.landmarks, 5e5 / width));
  const run = <Result>(work: (workspace: Workspace) => Work<Result>): Promise<Result> =>
    computeTraining(options, work, bytesToTrainOn(all.x, options));

  function learn(workspace: Workspace, examples: Examples, style: number, most = budget.metricRows): Work<Learnt> {
    const order = shuffled(examples.weights.length, deriveSeed(seed, history[style].length));
    return learnMetric(workspace, selectExamples(examples, order.subarray(0, most)), forms[style]);
  }

  function* audition(workspace: Workspace, { train, test }: Split): Work<Float64Array> {
    const examples = selectExamples(all, pick(train, shuffled(train.length, seed).subarray(0, AUDITION.rows)));
    const learnt = yield* learn(workspace, examples, 0, AUDITION.metricRows);
    const sum = yield* fitKernels(workspace, examples, [learnt], { most: AUDITION.landmarks, seed, onShare() {} });
    return yield* outputsOf(loadKernelSum(workspace, sum), selectMatrixRows(all.x, test), outputs);
  }

  function* answer(
    workspace: Workspace,
    { train, test }: Split,
    styles: readonly number[],
    onShare: OnShare,
  ): Work<Float64Array[]> {
    const [examples, learnt] = [selectExamples(all, train), [] as Learnt[]];
    for (const style of styles) {
      learnt.push(yield* learn(workspace, examples, style));
      history[style].push(learnt[learnt.length - 1]);
      onShare(learnt.length / styles.length / 2);
    }
    const sum = yield* fitKernels(workspace, examples, learnt, {
      most,
      seed,
      onShare: (share) => onShare((1 + share) / 2),
    });
    const answers: Float64Array[] = [];
    for (const kernel of sum.kernels)
      answers.push(
        yield* outputsOf(
          loadKernelSum(workspace, { ...sum, kernels: [kernel] }),
          selectMatrixRows(all.x, test),
          outputs,
        ),
      );
    return answers;
  }

  return {
    styles: effort === 'quick' ? 1 : 2,
    givesLogits: false,
    ...(effort !== 'best' && {
      audition: (splits) =>
        run((workspace) => answerFolds(set, splits, (fold) => workspace.scoped(audition(workspace, fold)))).then(
          concatenatedNumbers,
        ),
    }),
    async tryOn(splits, styles, onShare) {
      const answers = await run((workspace) =>
        answerFolds(set, splits, (fold) =>
          workspace.scoped(answer(workspace, fold, styles, (share) => onShare(fold.overall(share)))),
        ),
      );
      return styles.map((_, at) => concatenatedNumbers(answers.map((own) => own[at])));
    },
    finish: (shares, onShare) =>
      run(function* (workspace): Work<Finished> {
        const styles = [...shares.keys()].filter((style) => shares[style] > 0);
        for (const style of styles)
          if (history[style].length === 0) history[style].push(yield* learn(workspace, all, style));
        const learnt = styles.map((style) => meanOfLearnt(history[style]));
        const sum = yield* fitKernels(workspace, all, learnt, { most, seed, onShare });
        const kernels = sum.kernels.map((term, at) => ({
          ...term,
          coefficients: scaled(term.coefficients, shares[styles[at]]),
        }));
        return {
          fitted: { kind: 'kernel', parameters: { ...sum, features, kernels } },
          details: { landmarks: sum.landmarks.shape[0] },
        };
      }),
  };
}
