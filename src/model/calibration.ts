import { describeValue, listed } from '../base/messages.ts';
import { deriveSeed } from '../base/random.ts';
import { batchesOf, positionsByKey, range } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { selectMatrixRows } from '../data/matrix.ts';
import { independentRows } from '../data/splits/relations.ts';
import type { Matrix } from '../data/types.ts';
import { weightByClass } from './class-weights.ts';
import type { Decoding } from './decoders/decoder.ts';
import { contrastsOf } from './decoders/decoder.ts';
import { REST } from './decoders/scheme.ts';
import { answerFolds } from './held-out.ts';
import { addExample, emptyExamples, fitSigmoid, type Sigmoids } from './probability.ts';
import { splitterOfSet, type TrainingSet } from './training-set.ts';

const FOLDS = 5;
/** With fewer rows than this, a class is hardly there once a fold is held out. */
const LEAST_ROWS = 3;

/** Visits each row of a matrix with its outputs, of which only those that `wanted` lists need be right. */
export type OutputScorer = (
  matrix: Matrix,
  visit: (row: number, outputs: Float64Array) => void,
  wanted: (row: number) => readonly number[],
) => Work;

export interface Calibration {
  sigmoids: Sigmoids;
  warnings: string[];
}

/**
 * Fits each output's sigmoid to scores on held-out folds. Class weights are left out of that fit, so that the
 * probabilities match how often each class really occurs. `refit` trains on part of the rows; `overall` turns its
 * progress into that of all the folds.
 */
export function* calibrateOutputs(
  set: TrainingSet,
  decoding: Decoding,
  seed: number | undefined,
  trained: OutputScorer,
  refit: (part: TrainingSet, overall: (fraction: number) => number) => Work<OutputScorer>,
): Work<Calibration> {
  const { classes, classIndex, weights } = set;
  const contrasts = contrastsOf(decoding);
  const counts = weightByClass(set);
  const splitter = splitterOfSet(set);
  const apart = independentRows(classIndex, classes.length, set.relations());
  const isRare = (index: number): boolean =>
    counts[index] > 0 && (counts[index] < LEAST_ROWS || apart[index] < 2 || splitter.mostFolds === 0);
  const outputsOf = classes.map((): number[] => []);
  for (const [output, contrast] of contrasts.entries()) {
    for (const index of contrast[0] === REST ? classes.keys() : contrast) outputsOf[index].push(output);
  }
  const enough = counts.filter((count, index) => count > 0 && !isRare(index)).length >= 2;
  const isRareClass = classes.map((_, index) => isRare(index));
  const needsTrainingScores = contrasts.map((contrast) => !enough || contrast.some((index) => isRareClass[index]));
  // Each row's score on each output that its class takes part in. NaN where it has none.
  const perRow = outputsOf[0].length;
  const collected = new Float64Array(classIndex.length * perRow).fill(Number.NaN);
  function* collect(score: OutputScorer, rows: Int32Array, forRare: boolean): Work {
    const wanted = (at: number): number[] => outputsOf[classIndex[rows[at]]];
    yield* score(
      selectMatrixRows(set.matrix, rows),
      (at, scores) => {
        const own = wanted(at);
        for (let place = 0; place < perRow; place++)
          if (needsTrainingScores[own[place]] === forRare) collected[rows[at] * perRow + place] = scores[own[place]];
      },
      wanted,
    );
  }

  const warnings: string[] = [];
  const rare = classes.filter((_, index) => isRare(index));
  if (rare.length > 0) {
    yield* collect(trained, range(classIndex.length), true);
    warnings.push(
      `Too few rows of ${listed(rare.map(describeValue))} to hold any out, so their probabilities were fitted on training ` +
        `scores and are likely too confident. Give each class ${LEAST_ROWS} rows or more, in two groups or more if it has groups.`,
    );
  }
  const folds = enough ? splitter.folds(Math.min(FOLDS, splitter.mostFolds), deriveSeed(seed ?? 0, FOLDS)) : [];
  yield* answerFolds(set, folds, function* ({ part, test, overall }) {
    yield* collect(yield* refit(part, overall), test, false);
  });

  const sigmoids = new Float64Array(2 * contrasts.length);
  const members = positionsByKey(classIndex);
  const [examples, places] = [emptyExamples(classIndex.length), new Int32Array(classes.length)];
  function fitOutput(output: number): void {
    const contrast = contrasts[output];
    examples.count = 0;
    for (const index of contrast[0] === REST ? classes.keys() : contrast) {
      const place = places[index]++;
      for (const row of members.get(index) ?? []) {
        const score = collected[row * perRow + place];
        if (!Number.isNaN(score)) addExample(examples, score, index === contrast[1], weights[row]);
      }
    }
    if (counts[contrast[0]] === 0 || counts[contrast[1]] === 0) return;
    [sigmoids[2 * output], sigmoids[2 * output + 1]] = fitSigmoid(examples);
  }
  const batch = Math.ceil((1e4 * contrasts.length) / collected.length);
  for (const outputs of batchesOf(contrasts.length, batch)) {
    outputs.forEach(fitOutput);
    yield;
  }
  return { sigmoids, warnings };
}
