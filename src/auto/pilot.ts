import { shuffled } from '../base/random.ts';
import { concatenatedNumbers, pick } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { FIVE } from '../data/five-rows/owners.ts';
import type { CodedColumn } from '../data/preparation/coded.ts';
import { numbersColumn } from '../data/preparation/coded.ts';
import type { Views } from '../data/preparation/views.ts';
import { byTime } from '../data/splits/by-time.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf, strataOf } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { selectTrainingRows, splitterOfSet } from '../model/training-set.ts';
import { computeTrees, TreeTrainer } from '../trees/trainer.ts';

const FOREST = { rounds: 80, learningRate: 0.2, leaves: 12, minLeaf: FIVE, l2: 2, columnShare: 0.5, rowShare: 1 };
const [BINS, PATIENCE] = [63, 10];
/** It sees up to this many rows, and needs so many. */
const [MOST_ROWS, FEWEST_ROWS] = [4000, 30];

/** A small forest on a sample of the rows, which is quick enough to compare ways of setting the blend its task. */
export class Pilot<Given extends Labelled> {
  readonly set: TrainingSet<Given>;
  /** The sampled rows' times, if the table is in order of time. */
  readonly times: Float64Array | undefined;
  readonly #seed: number;

  constructor(all: TrainingSet<Given>, times: Float64Array | undefined, seed: number) {
    const some = all.views.count > MOST_ROWS && shuffled(all.views.count, seed).slice(0, MOST_ROWS).sort();
    this.set = some ? selectTrainingRows(all, some) : all;
    this.times = some && times ? pick(times, some) : times;
    this.#seed = seed;
  }

  /** The last `wanted` of `count` folds, the latest first. Too few rows give none. */
  splits(count: number, wanted = count): Split[] {
    const { set, times } = this;
    const splitter = times ? byTime(strataOf(set, times.length), times) : splitterOfSet(set);
    if (set.views.count < FEWEST_ROWS || splitter.mostFolds < count) return [];
    const folds = splitter.folds(count, this.#seed).slice(-wanted);
    return folds.filter(({ train, test }) => train.length > 1 && test.length > 0).reverse();
  }

  run<Result>(options: TrainOptions, work: (workspace: Workspace) => Work<Result>): Promise<Result> {
    const outputs = Math.max(1, classesOf(this.set).length);
    return computeTrees(options, work, 2 ** 26 + (this.set.views.coded.length + 100) * outputs * 2 ** 18);
  }

  /** Its outputs for the splits' test rows, and its own loss there. It does not see the coded column `hidden`. */
  *tryOn(
    workspace: Workspace,
    targets: Labelled,
    splits: readonly Split[],
    hidden?: number,
  ): Work<{ outputs: Float64Array; loss: number }> {
    const { set } = this;
    const { coded, group } = withBlank(set.views, hidden);
    const plain = coded.filter(({ kind }) => kind !== 'vectors');
    // Later rows of a guessed group will get its offset.
    const groups: CodedColumn[] =
      this.times && group ? [{ kind: 'codes', input: -1, codes: group.codes, count: group.categories.length }] : [];
    const columns = [...(plain.length > 0 ? plain : coded), ...groups];
    const mark = workspace.heap.mark();
    const trainer = yield* TreeTrainer.of(workspace, {
      columns,
      targets,
      weights: set.weights,
      owners: set.owners(),
      bins: BINS,
    });
    const { outputs, loss } = yield* trainer.validate(FOREST, splits, { seed: this.#seed, patience: PATIENCE });
    workspace.heap.release(mark);
    return { outputs: concatenatedNumbers(outputs), loss };
  }
}

/** The same rows, with zeros in one coded column of numbers. Nothing is then learnt of it. */
export function withBlank(views: Views, column: number | undefined): Views {
  if (column === undefined) return views;
  let coded: CodedColumn[] | undefined;
  return {
    count: views.count,
    get matrix() {
      return views.matrix;
    },
    get coded() {
      coded ??= views.coded.with(column, numbersColumn(views.coded[column].input, new Float64Array(views.count)));
      return coded;
    },
    get group() {
      return views.group;
    },
    select: (rows) => withBlank(views.select(rows), column),
  };
}
