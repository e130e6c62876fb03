import { toBfloat16 } from '../../base/bfloat16.ts';
import { deriveSeed } from '../../base/random.ts';
import { addScaled, dot, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { compute } from '../../compute/pool.ts';
import { selectSparseRows } from '../../data/matrix.ts';
import type { CodedVectors } from '../../data/preparation/coded.ts';
import type { Views } from '../../data/preparation/views.ts';
import { viewsOfMatrix } from '../../data/preparation/views.ts';
import { splitterFor } from '../../data/splits/relations.ts';
import type { SparseMatrix } from '../../data/types.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { heldOutRows } from '../../model/held-out.ts';
import { strataOf } from '../../model/targets.ts';
import { changedSet } from '../../model/training-set.ts';
import type { TextProjection } from '../text-columns.ts';
import { isText, project, projectedWidth, withTextAsNumbers } from '../text-columns.ts';
import { linearTrainer, wordsTrainer } from './linear.ts';
import type { Lesson, OnShare } from './member-trainer.ts';

type Grams = SparseMatrix<Float64Array, Int32Array>;

const FOLDS = 5;
/** The directions are those of the commonest n-grams, in up to so many rows. */
const [RANK, COMMON_GRAMS, SAMPLED_ROWS] = [16, 3000, 4000];
/** So few rows for each direction would let the directions give rows back. */
const ROWS_A_DIRECTION = 50;
const POWER_STEPS = 3;

/** A row of n-grams for each row of the table. */
function gramsOf({ vectors, codes }: CodedVectors): Grams {
  if (!codes) return vectors;
  const [texts, width] = vectors.shape;
  const withBlank = {
    ...vectors,
    indptr: Int32Array.from(range(texts + 2), (at) => vectors.indptr[Math.min(at, texts)]),
    shape: [texts + 1, width] as const,
  };
  return selectSparseRows(
    withBlank,
    codes.map((code) => (code < 0 ? texts : code)),
  );
}

/** About the first right singular vectors, by subspace iteration; n-gram after n-gram. */
function* directionsOf({ data, indices, indptr, shape }: Grams, rank: number, seed: number): Work<Float32Array> {
  const width = Math.min(COMMON_GRAMS, shape[1]);
  let basis = Float64Array.from(range(width * rank), (at) => deriveSeed(seed, at) / 2 ** 32 - 0.5);
  const along = new Float64Array(rank);
  for (let step = 0; step < POWER_STEPS; step++) {
    const next = new Float64Array(basis.length);
    for (let row = 0; row < shape[0]; row += Math.ceil(shape[0] / SAMPLED_ROWS)) {
      along.fill(0);
      for (let at = indptr[row]; at < indptr[row + 1] && indices[at] < width; at++)
        for (let k = 0; k < rank; k++) along[k] += data[at] * basis[indices[at] * rank + k];
      for (let at = indptr[row]; at < indptr[row + 1] && indices[at] < width; at++)
        for (let k = 0; k < rank; k++) next[indices[at] * rank + k] += data[at] * along[k];
    }
    const done: Float64Array[] = [];
    for (let k = 0; k < rank; k++) {
      const vector = new Float64Array(width).map((_, gram) => next[gram * rank + k]);
      for (const earlier of done) addScaled(vector, -dot(vector, earlier), earlier);
      const length = Math.sqrt(dot(vector, vector)) || 1;
      done.push(vector.map((value) => value / length));
    }
    basis = next.map((_, at) => done[at % rank][Math.floor(at / rank)]);
    yield;
  }
  return Float32Array.from(basis, toBfloat16);
}

/** A text's projection, and its numbers for the training rows. Each row's scores come from a fit without it. */
async function learnText(
  lesson: Lesson,
  column: CodedVectors,
  onShare: OnShare,
): Promise<{ projection: TextProjection; numbers: Float64Array }> {
  const { set, outputs, seed, options } = lesson;
  const [grams, rows] = [gramsOf(column), set.views.count];
  // Folds in order of time would leave the earliest rows without scores.
  const splitter = splitterFor(strataOf(set, rows), { units: set.relations().units });
  const splits = splitter.mostFolds < FOLDS || rows < 4 * FOLDS ? [] : splitter.folds(FOLDS, deriveSeed(seed, FOLDS));
  let [heldOut, linear]: [Float64Array, LinearDecision] = [
    new Float64Array(0),
    { weights: new Float64Array(0), intercepts: new Float64Array(0) },
  ];
  if (splits.length > 0 && grams.data.length > 0) {
    const alone = { ...lesson, set: changedSet(set, { views: viewsOfMatrix(grams) }) };
    const trainer = set.task === 'regression' ? linearTrainer(alone) : wordsTrainer(alone, false);
    [heldOut] = await trainer.tryOn(splits, [0], onShare);
    linear = (await trainer.finish(Float64Array.of(1), () => {})).fitted.parameters as LinearDecision;
  }
  const { weights, intercepts } = linear;
  const rank = Math.min(RANK, grams.shape[1], Math.floor(set.owners().total / ROWS_A_DIRECTION));
  const projection = {
    weights: new Float32Array(weights.length).map((_, at) =>
      toBfloat16(weights[(at % outputs) * grams.shape[1] + Math.floor(at / outputs)]),
    ),
    intercepts,
    directions: await compute({ threads: 1, signal: options.signal }, () => directionsOf(grams, rank, seed)),
    rank,
    lengthUnit: 1,
  };
  const [numbers, width] = [project(projection, column, rows), projectedWidth(projection)];
  for (const [at, row] of heldOutRows(splits).entries())
    numbers.set(heldOut.subarray(at * outputs, (at + 1) * outputs), row * width);
  return { projection, numbers };
}

/** Turns each column of free text into numbers, for the members that read columns one by one. */
export async function learnTexts(lesson: Lesson, onShare: OnShare): Promise<{ texts: TextProjection[]; views: Views }> {
  const { views } = lesson.set;
  const columns = views.coded.filter(isText) as CodedVectors[];
  const learnt: Awaited<ReturnType<typeof learnText>>[] = [];
  for (const [at, column] of columns.entries())
    learnt.push(await learnText(lesson, column, (share) => onShare((at + share) / columns.length)));
  const texts = learnt.map(({ projection }) => projection);
  return { texts, views: withTextAsNumbers(views, texts, (text) => learnt[text].numbers) };
}
