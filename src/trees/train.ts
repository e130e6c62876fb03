import { InputError } from '../base/errors.ts';
import { counted } from '../base/messages.ts';
import { deriveSeed } from '../base/random.ts';
import { largest, range, scaled, sum } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Split } from '../data/splits/splitter.ts';
import { classFactors, TOO_FEW_CLASSES, weightByClass } from '../model/class-weights.ts';
import type { Trial } from '../model/family.ts';
import { fitGroupOffsets } from '../model/fit-offsets.ts';
import type { GroupOffsets } from '../model/group-offsets.ts';
import { monotoneSigns } from '../model/monotone.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount } from '../model/pairs.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet, splitterOfSet } from '../model/training-set.ts';
import { predictionsOf } from './answers.ts';
import type { Forest } from './forest.ts';
import { coarsened, firstTrees, treeCount } from './forest.ts';
import { forestOutputsAsync } from './predict.ts';
import { FEW_CLASSES, type TreeSettings, USUAL_LEAVES } from './settings.ts';
import type { PlannedSpec } from './spec.ts';
import { TrainedTrees } from './trained-trees.ts';
import { computeTrees, type GrowOptions, TreeTrainer } from './trainer.ts';

/** The most rounds that held-out rows may choose; and the most times the classes, for each of which a leaf has a value. */
const [MOST_ROUNDS, MOST_CLASS_ROUNDS] = [5000, 50_000];
/** The rounds where no rows can be held out. */
const UNTESTED_ROUNDS = 100;
/** A table is tested in as many folds as give about this many held-out rows. */
const [FOLDS, ENOUGH_TESTED] = [6, 8000];
/** Past this, one split is enough, and large trees are tried alone. */
const MANY_ROWS = 100_000;
/** Boosting stops once the rounds without gain, times the learning rate, come to this. */
const PATIENCE = 2.5;
/** Small trees suit sums of simple effects, and large ones interactions. */
const TRIED_LEAVES = [8, 40];
/** More rows can take more trees before they are overfitted. */
const MORE_ROUNDS = 1.15;

interface Grown {
  forest: Forest;
  leaves: number;
  notices: string[];
}

/** Each class's weight, or 0 where it has no rows; and each row's, with its class's. */
function weigh(
  { classWeight = null }: PlannedSpec,
  set: TrainingSet<Labelled>,
): { factors: number[]; weights: Float64Array } | string {
  if (set.task === 'regression') return { factors: [], weights: set.weights };
  checkClassCount(set.classes.length);
  const totals = weightByClass(set, set.weights);
  const factors = classFactors(set.classes, totals, classWeight).map((factor, index) =>
    totals[index] > 0 ? factor : 0,
  );
  if (factors.filter((factor) => factor > 0).length < 2) return TOO_FEW_CLASSES;
  const weights = classWeight ? set.weights.map((weight, row) => weight * factors[set.classIndex[row]]) : set.weights;
  if (!Number.isFinite(largest(weights) * weights.length))
    return 'The weights overflowed. Use smaller row or class weights.';
  return { factors, weights };
}

function splitsOf(set: TrainingSet<Labelled>, seed: number): Split[] {
  const [splitter, rows] = [splitterOfSet(set), set.views.count];
  const folds = Math.min(FOLDS, splitter.mostFolds);
  if (folds < 2 || rows < 4 * FOLDS) return [];
  if (rows > MANY_ROWS && folds === FOLDS)
    return [splitter.holdOut(Math.min(1 / FOLDS, MANY_ROWS / rows), deriveSeed(seed, FOLDS))];
  // In order of time, the last folds are most like what is to come. An even number keeps two threads busy.
  return splitter.folds(folds, deriveSeed(seed, FOLDS)).slice(-2 * Math.ceil((FOLDS * ENOUGH_TESTED) / rows / 2));
}

function* grow(
  workspace: Workspace,
  spec: PlannedSpec,
  set: TrainingSet<Labelled>,
  weights: Float64Array,
  { seed = 0, onProgress }: TrainOptions,
): Work<Grown> {
  const columns = set.views.coded;
  const signs = monotoneSigns(spec.monotone, set);
  const monotone: TreeSettings['monotone'] = (column, entry) =>
    signs.get(columns[column].input < 0 ? (entry as number) : columns[column].input) ?? 0;
  const classCount = classesOf(set).length;
  const isOfManyClasses = classCount > FEW_CLASSES;
  const mostRounds = Math.min(MOST_ROUNDS, Math.ceil(MOST_CLASS_ROUNDS / classCount));
  const settings = { ...spec, monotone, rounds: spec.rounds ?? mostRounds, leaves: spec.leaves ?? USUAL_LEAVES };
  const units = columns.some(({ kind }) => kind === 'codes') ? set.relations().units : undefined;
  const { bins, minLeaf } = spec;
  const trainer = yield* TreeTrainer.of(workspace, {
    columns,
    targets: set,
    weights,
    owners: set.owners(),
    units,
    bins,
    minLeaf,
  });
  const growing = (from: number, to: number): GrowOptions => ({
    seed,
    onFraction: (fraction) => onProgress?.({ stage: 'training', fraction: from + (to - from) * fraction }),
  });
  const choosing = spec.rounds === undefined ? 0.75 : 0;

  const notices: string[] = [];
  if (spec.rounds === undefined) {
    const [splits, patience] = [splitsOf(set, seed), Math.ceil(PATIENCE / spec.learningRate)];
    const sizes =
      splits.length === 0
        ? []
        : spec.leaves
          ? [spec.leaves]
          : TRIED_LEAVES.slice(set.views.count > MANY_ROWS || isOfManyClasses ? -1 : 0);
    let [rounds, least] = [0, Number.POSITIVE_INFINITY];
    for (const [at, leaves] of sizes.entries()) {
      const progress = growing((choosing * at) / sizes.length, (choosing * (at + 1)) / sizes.length);
      const found = yield* trainer.validate({ ...settings, leaves }, splits, { ...progress, patience });
      if (found.loss < least) [rounds, least, settings.leaves] = [found.rounds, found.loss, leaves];
    }
    settings.rounds = Math.round(rounds * MORE_ROUNDS) || UNTESTED_ROUNDS;
    if (rounds === 0)
      notices.push(`Too few rows could be held out to choose the rounds, so there are ${UNTESTED_ROUNDS}.`);
    if (rounds === mostRounds)
      notices.push(
        `The held-out loss was still falling after ${mostRounds} rounds. More \`rounds\`, or a greater \`learningRate\`, may do better.`,
      );
  }
  const { forest } = yield* trainer.fit(settings, growing(choosing, 1));
  return { forest: isOfManyClasses ? coarsened(forest) : forest, leaves: settings.leaves, notices };
}

/** A guessed group, such as a store, is none of the trees' columns, but may move their outputs. */
async function offsetsOf(
  set: TrainingSet<Labelled>,
  weights: Float64Array,
  forest: Forest,
  options: TrainOptions,
): Promise<GroupOffsets | undefined> {
  const { group, coded, count } = set.views;
  if (!group) return undefined;
  const { unit } = forest;
  const outputs = scaled(await forestOutputsAsync(forest, coded, count, options), 1 / unit);
  const standard = changedSet(set, {
    weights: scaled(weights, count / sum(weights)),
    ...(set.task === 'regression' && { values: scaled(set.values, 1 / unit) }),
  });
  const { names, values } = await compute({ threads: 1, signal: options.signal }, () =>
    fitGroupOffsets(standard, { rows: range(count), outputs }),
  );
  return { names, values: scaled(values, unit) };
}

export async function trainTrees(
  spec: PlannedSpec,
  set: TrainingSet<Labelled>,
  options: TrainOptions,
): Promise<TrainedTrees> {
  const weighed = weigh(spec, set);
  if (typeof weighed === 'string') throw new InputError(weighed);
  const { weights, factors } = weighed;
  const { forest, leaves, notices } = await computeTrees(options, (workspace) =>
    grow(workspace, spec, set, weights, options),
  );
  const groups = await offsetsOf(set, weights, forest, options);
  const sides = `${counted(spec.minLeaf, 'different row')} on each side`;
  const warnings =
    forest.splits.length > 0 || groups
      ? []
      : [`No split with ${sides} did better than a constant answer. Check the columns, or give more rows.`];
  const fit = {
    objective: null,
    gap: null,
    converged: true,
    supportVectors: null,
    warnings,
    notices: [...set.notices, ...notices],
  };
  const core = {
    spec: { ...spec, leaves, rounds: treeCount(forest) },
    classes: classesOf(set),
    preparation: set.preparation,
    fit,
  };
  return new TrainedTrees(core, { forest, factors, groups });
}

/** Specs that differ only in their rounds share the longest one's run. Held-out rows are of new groups, so they get no offsets. */
export async function tryTrees(
  specs: PlannedSpec[],
  set: TrainingSet<Labelled>,
  heldOut: Views,
  options: TrainOptions,
): Promise<Trial[]> {
  const longest = specs.reduce((a, b) => ((b.rounds ?? 0) > (a.rounds ?? 0) ? b : a));
  const weighed = weigh(longest, set);
  if (typeof weighed === 'string') return specs.map(() => ({ failure: weighed }));
  const quiet = { ...options, onProgress: undefined };
  const { forest } = await computeTrees(options, (workspace) => grow(workspace, longest, set, weighed.weights, quiet));
  const trials: Trial[] = [];
  for (const { rounds = treeCount(forest) } of specs) {
    const outputs = await forestOutputsAsync(firstTrees(forest, rounds), heldOut.coded, heldOut.count, options);
    trials.push({ predictions: predictionsOf(outputs, weighed.factors), converged: true });
    options.onProgress?.({ stage: 'tuning', fraction: trials.length / specs.length });
  }
  return trials;
}
