import { deriveSeed, mix } from '../base/random.ts';
import { sum } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { ADDRESS_SPACE } from '../compute/memory.ts';
import type { Resources } from '../compute/pool.ts';
import { compute } from '../compute/pool.ts';
import { paddedRows, TREE_ROUTINES } from '../compute/tree-job.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { Owners } from '../data/five-rows/owners.ts';
import { FIVE } from '../data/five-rows/owners.ts';
import type { CodedColumn } from '../data/preparation/coded.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { Labelled } from '../model/targets.ts';
import type { BinnedFeature } from './bins/binned.ts';
import { binCategories, MEAN_FOLDS } from './bins/categories.ts';
import { cutterFor } from './bins/cuts.ts';
import { binNumbers } from './bins/numbers.ts';
import { binVectors } from './bins/vectors.ts';
import type { FitRows } from './booster.ts';
import { Booster, MOST_STEP } from './booster.ts';
import type { Forest } from './forest.ts';
import { ForestBuilder } from './forest.ts';
import { Goal } from './goal.ts';
import { binsFor, type TreeSettings } from './settings.ts';

/** The rows that trees are grown on. */
export interface TreeTable {
  columns: readonly CodedColumn[];
  targets: Labelled;
  /** Only their proportions matter. */
  weights: Float64Array;
  owners: Pick<Owners, 'counts'>;
  /** Rows with one number, such as copies, never see each other's targets in a category's mean. */
  units?: Int32Array;
  /** The most bins of a feature, up to 255. By default, more for more rows. */
  bins?: number;
  /** The least `minLeaf` that will be used; 5 by default. */
  minLeaf?: number;
}

export interface GrowOptions {
  seed?: number;
  onFraction?: (fraction: number) => void;
}

export interface Validation {
  /** The number of rounds with the least loss on all the held-out rows together. */
  rounds: number;
  /** That loss: the weighted mean log loss, or squared error. */
  loss: number;
  /** For each split, its test rows' outputs after those rounds, row after row. */
  outputs: Float64Array[];
  /** By coded column, what its splits gained. */
  gains: Float64Array;
}

/** What any fit needs for a row, beside a byte a column: its target, weight, score, gradients, count and leaf. */
const BYTES_A_ROW = 22;

/** `compute`, for work that needs the trees' routines. */
export const computeTrees = <Result>(
  resources: Resources,
  work: (workspace: Workspace) => Work<Result>,
  bytes: number = ADDRESS_SPACE,
): Promise<Result> => compute(resources, work, TREE_ROUTINES, bytes);

/** Grows any number of forests on one table, whose numbers are binned once. */
export class TreeTrainer {
  readonly #workspace: Workspace;
  readonly #table: TreeTable;
  readonly #rows: number;
  readonly #goal: Goal;
  readonly #counted: Uint8Array;
  readonly #different: number;
  /** Turns the weights into ones whose mean is 1. */
  readonly #perWeight: number;
  readonly #numbers: BinnedFeature[] = [];
  /** The categories of a fit on all the rows, by column. Forests share their tables. */
  readonly #categories = new Map<number, BinnedFeature[]>();
  #meanTargets: Float32Array[] | undefined;

  private constructor(workspace: Workspace, table: TreeTable) {
    const { weights, targets, owners } = table;
    const rows = weights.length;
    [this.#workspace, this.#table, this.#rows] = [workspace, table, rows];
    this.#goal = new Goal(workspace.heap, targets, weights);
    // A block's count has 17 bits.
    const most = Math.min(255, Math.floor((2 ** 17 - 1) / Math.min(rows, 2 ** 16)));
    const counted = workspace.heap.zeros(Uint8Array, paddedRows(rows));
    let weighed = 0;
    let different = 0;
    for (let row = 0; row < rows; row++) {
      counted[row] = weights[row] > 0 ? Math.min(most, owners.counts[row]) : 0;
      different += counted[row];
      weighed += weights[row] > 0 ? Math.max(1, counted[row]) : 0;
    }
    [this.#counted, this.#different, this.#perWeight] = [counted, different, weighed / sum(weights)];
  }

  static *of(workspace: Workspace, table: TreeTable): Work<TreeTrainer> {
    const plain = table.columns.filter(({ kind }) => kind !== 'vectors').length;
    workspace.heap.advice = 'fewer `leaves` and `bins` help where there are very many columns';
    workspace.heap.require(table.weights.length * (BYTES_A_ROW + plain));
    const trainer = new TreeTrainer(workspace, table);
    const [count, counted, different] = [trainer.#rows, trainer.#counted, trainer.#different];
    const { columns, bins = binsFor(count), minLeaf = FIVE } = table;
    const cut = cutterFor(bins, minLeaf);
    let binned = yield* binNumbers(workspace, columns, count, counted, cut);
    for (const [at, column] of columns.entries()) {
      if (column.kind !== 'vectors') continue;
      binned = binned.concat(
        yield* binVectors(workspace.heap, column, at, { count, counted, different, minLeaf }, cut),
      );
    }
    for (const feature of binned) trainer.#numbers.push(feature);
    return trainer;
  }

  /** Grows exactly `settings.rounds` trees on all the rows. */
  *fit(
    settings: TreeSettings,
    { seed = 0, onFraction }: GrowOptions = {},
  ): Work<{ forest: Forest; gains: Float64Array }> {
    const { heap } = this.#workspace;
    const weights = this.#weightsOf();
    const categories = yield* this.#categoriesOf(settings, weights, this.#categories);
    const mark = heap.mark();
    const booster = this.#boosterOf(settings, [{ dense: categories, weights, seed: deriveSeed(seed) }], true);
    const [builder, known] = [new ForestBuilder(), new Map<number, number>()];
    while (booster.round < settings.rounds) {
      const step = Math.min(this.#rows > 1e5 ? 2 : MOST_STEP, settings.rounds - booster.round);
      yield* booster.boost(step);
      booster.addTrees(step, builder, known);
      onFraction?.(booster.round / settings.rounds);
    }
    const { origin, unit } = this.#goal;
    const forest = builder.build(
      booster.fits[0].start.map((score) => origin + unit * score),
      unit,
    );
    const gains = this.#gainsOf(booster);
    heap.release(mark);
    return { forest, gains };
  }

  /**
   * Grows a forest on each split's training rows, all in step, until `patience` rounds have not lowered the loss on the
   * test rows. A category's means come from its own split's training rows.
   */
  validate(
    settings: TreeSettings,
    splits: readonly Split[],
    options: GrowOptions & { patience?: number } = {},
  ): Work<Validation> {
    return this.#workspace.scoped(this.#validate(settings, splits, options));
  }

  *#validate(
    settings: TreeSettings,
    splits: readonly Split[],
    { seed = 0, patience = 50, onFraction }: GrowOptions & { patience?: number },
  ): Work<Validation> {
    const [goal, given] = [this.#goal, this.#table.weights];
    const fits: FitRows[] = [];
    for (const { train } of splits) {
      const weights = this.#weightsOf(train);
      fits.push({ dense: yield* this.#categoriesOf(settings, weights), weights, seed: deriveSeed(seed, fits.length) });
    }
    const booster = this.#boosterOf(settings, fits, false);
    const outputs = splits.map(({ test }) => new Float64Array(test.length * goal.outputs));
    // The loss is looked at whenever the scores have had time to change.
    const step = Math.max(1, Math.min(MOST_STEP, Math.round(0.5 / settings.learningRate)));
    let [rounds, least, fraction] = [0, Number.POSITIVE_INFINITY, 0];
    while (booster.round < Math.min(settings.rounds, rounds + Math.max(step, patience))) {
      yield* booster.boost(Math.min(step, settings.rounds - booster.round));
      const loss = splits.reduce((total, { test }, at) => total + goal.lossOf(booster.fits[at].scores, test, given), 0);
      if (loss < least * (1 - 1e-5) || rounds === 0) {
        [rounds, least] = [booster.round, loss];
        for (const [at, { test }] of splits.entries()) this.#copyOutputs(booster.fits[at].scores, test, outputs[at]);
      }
      // Nobody knows how long it will go on: as long again, or a typical run, is a fair guess.
      fraction = Math.max(fraction, booster.round / Math.min(settings.rounds, rounds + patience + 20 * step));
      onFraction?.(Math.min(1, fraction ** 2));
    }
    const tested = splits.reduce((total, { test }) => test.reduce((own, row) => own + given[row], total), 0);
    return { rounds, loss: (least / tested) * goal.unit ** 2, outputs, gains: this.#gainsOf(booster) };
  }

  #copyOutputs(scores: Float32Array, rows: Int32Array, out: Float64Array): void {
    const { outputs, origin, unit, targets } = this.#goal;
    for (let k = 0; k < outputs; k++)
      for (let at = 0; at < rows.length; at++)
        out[at * outputs + k] = origin + unit * scores[k * targets.length + rows[at]];
  }

  #allWeights: Float32Array | undefined;

  /** In the heap, with zeros for all rows but those. */
  #weightsOf(rows?: Int32Array): Float32Array {
    if (!rows && this.#allWeights) return this.#allWeights;
    const [given, factor] = [this.#table.weights, this.#perWeight];
    const weights = this.#workspace.heap.zeros(Float32Array, paddedRows(this.#rows));
    if (rows) for (let at = 0; at < rows.length; at++) weights[rows[at]] = factor * given[rows[at]];
    else for (let row = 0; row < given.length; row++) weights[row] = factor * given[row];
    if (!rows) this.#allWeights = weights;
    return weights;
  }

  *#categoriesOf(
    settings: TreeSettings,
    weights: Float32Array,
    known = new Map<number, BinnedFeature[]>(),
  ): Work<BinnedFeature[]> {
    const { columns, units, minLeaf = FIVE, bins = binsFor(this.#rows) } = this.#table;
    const used = (settings.columns ?? [...columns.keys()]).filter((at) => columns[at].kind === 'codes');
    if (used.length === 0) return [];
    const folds = new Uint8Array(this.#rows);
    for (let row = 0; row < folds.length; row++)
      folds[row] = weights[row] > 0 ? (mix((units ? units[row] : row) + 1) >>> 1) % MEAN_FOLDS : MEAN_FOLDS;
    // Only the means of all the rows are stored.
    const least = weights === this.#allWeights ? Math.min(FIVE, minLeaf) : 1;
    this.#meanTargets ??= this.#goal.meanTargets();
    const rows = { count: this.#rows, weights, counted: this.#counted, folds, targets: this.#meanTargets, bins, least };
    for (const at of used) {
      const column = columns[at];
      if (column.kind === 'codes' && !known.has(at))
        known.set(at, binCategories(this.#workspace.heap, column, at, rows));
      yield;
    }
    return used.flatMap((at) => known.get(at) ?? []);
  }

  /** The fits come with their categories, and are given the numbers. */
  #boosterOf(settings: TreeSettings, fits: readonly FitRows[], keepsTrees: boolean): Booster {
    const wanted = settings.columns && new Set(settings.columns);
    const numbers = this.#numbers.filter(({ feature }) => wanted?.has(feature.column) ?? true);
    const [sparse, dense] = [numbers.filter(({ sparse }) => sparse), numbers.filter(({ sparse }) => !sparse)];
    return new Booster(
      this.#workspace,
      { goal: this.#goal, rows: this.#rows, counted: this.#counted, settings, sparse, keepsTrees },
      fits.map((fit) => ({ ...fit, dense: [...dense, ...fit.dense] })),
    );
  }

  #gainsOf({ fits }: Booster): Float64Array {
    const totals = new Float64Array(this.#table.columns.length);
    for (const { features, gains } of fits)
      for (const [at, { feature }] of features.entries()) totals[feature.column] += gains[at];
    return totals;
  }
}
