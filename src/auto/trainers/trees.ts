import { deriveSeed } from '../../base/random.ts';
import { concatenatedNumbers, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { FEWEST_ROWS, FIVE } from '../../data/five-rows/owners.ts';
import type { CodedColumn } from '../../data/preparation/coded.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Forest } from '../../trees/forest.ts';
import { coarsened, mergeForests, treeCount } from '../../trees/forest.ts';
import type { TreeSettings } from '../../trees/settings.ts';
import { computeTrees, TreeTrainer } from '../../trees/trainer.ts';
import type { Combination } from '../members/trees.ts';
import { withCombinations } from '../members/trees.ts';
import { combinationsOf } from './combinations.ts';
import type { Finished, Lesson, MemberTrainer } from './member-trainer.ts';

interface Style extends Pick<TreeSettings, 'leaves' | 'columnShare' | 'rowShare' | 'l2' | 'randomCuts'> {
  /** Whether it also sees combinations of columns. */
  combines: boolean;
  /** Its learning rate over the budget's. */
  pace: number;
}

const COMBINED: Style = { combines: true, leaves: 16, columnShare: 0.35, rowShare: 0.8, l2: 3, pace: 1 };
const DEEP: Style = { combines: false, leaves: 48, columnShare: 0.55, rowShare: 0.8, l2: 2, pace: 1 };
const EXTRA: Style = { combines: true, leaves: 32, columnShare: 0.35, rowShare: 1, l2: 1, randomCuts: true, pace: 1.5 };
const SHALLOW: Style = { ...COMBINED, leaves: 6, columnShare: 0.6, pace: 2 };
const PLAIN_EXTRA: Style = { ...EXTRA, combines: false, leaves: 96, columnShare: 0.6, rowShare: 0.7 };

const STYLES = { quick: [EXTRA], normal: [COMBINED, DEEP, EXTRA], best: [COMBINED, DEEP, EXTRA, SHALLOW, PLAIN_EXTRA] };

const PILOT = { ...COMBINED, columnShare: 0.7, rounds: 20, learningRate: 0.25 };
const SECOND_PILOT = { ...COMBINED, columnShare: 0.3, rounds: 40, learningRate: 0.2 };
/** The combinations of numbers that are tried have up to this many cells, and so many of them are kept. */
const [COMBINED_CELLS, MOST_COMBINED] = [2e7, 40];
/** A forest may have as many rounds as take their number times its learning rate to between these. */
const [LEAST_STRIDE, MOST_STRIDE, FEWEST_ROUNDS] = [40, 60, 100];
/** A forest grows until its rounds times its learning rate have risen by this much without a gain. */
const PATIENCE = 2;
/** All the rows can take more trees than a fold's. */
const MORE_ROUNDS = 1.25;
/** The rounds where no rows can be held out. */
const UNTESTED_ROUNDS = 100;

export function treesTrainer({ set, outputs, monotone: signs, effort, budget, seed, options }: Lesson): MemberTrainer {
  const [{ coded, count: rows }, owners] = [set.views, set.owners()];
  const styles = STYLES[effort];
  const minLeaf = owners.total < FEWEST_ROWS ? 1 : FIVE;
  const signOf = (column: number, entry?: number): number =>
    column < coded.length ? (signs.get(coded[column].input < 0 ? (entry as number) : coded[column].input) ?? 0) : 0;
  let combinations: Combination[] | undefined;
  let columns: readonly CodedColumn[] = coded;
  /** For each style, the rounds that each fold chose. */
  const chosenRounds = styles.map((): number[] => []);

  const run = <Result>(work: (workspace: Workspace) => Work<Result>): Promise<Result> =>
    computeTrees(options, work, 2 ** 26 + (coded.length + 100) * outputs * (2 ** 17 + 32 * rows));

  function trainerIn(workspace: Workspace, some: readonly number[]): Work<TreeTrainer> {
    const { weights } = set;
    const wanted = some.some((style) => styles[style].combines) ? columns : coded;
    const { units } = set.relations();
    return TreeTrainer.of(workspace, { columns: wanted, targets: set, weights, owners, units, minLeaf });
  }

  function settingsOf({ combines, pace, ...style }: Style): TreeSettings {
    const used = combines ? columns : coded;
    const cells = used.reduce(
      (total, column) => total + (column.kind === 'vectors' ? column.vectors.data.length : rows),
      10 * rows * outputs,
    );
    const bytes = Math.min(style.leaves, rows / (2 * minLeaf)) * (6 + 2 * outputs);
    const affordable = Math.min(
      MOST_STRIDE / budget.learningRate,
      budget.treeCells / cells,
      budget.forestBytes / bytes,
    );
    const rounds = Math.round(Math.max(FEWEST_ROUNDS, affordable));
    // A tree is grown for one class, so many classes take longer steps. So do a large table, and one that can afford few rounds.
    const usual = budget.learningRate * Math.max(1, (outputs / 2) ** 0.6) * (rows > 10_000 ? 1.6 : 1);
    const learningRate = Math.min(0.4, pace * Math.max(usual, LEAST_STRIDE / rounds));
    const rowShare = rows < 10 * FEWEST_ROWS ? 1 : style.rowShare;
    return { minLeaf, ...style, rowShare, rounds, learningRate, columns: [...used.keys()], monotone: signOf };
  }

  function* gainsOf(workspace: Workspace, pilot: Omit<TreeSettings, 'minLeaf'>, split: Split): Work<Float64Array> {
    const trainer = yield* trainerIn(workspace, [...styles.keys()]);
    return (yield* trainer.validate({ ...pilot, minLeaf }, [split], { seed })).gains;
  }

  /** One pilot finds the columns that are worth combining, and another the combinations of numbers that are worth keeping. */
  function* combine(workspace: Workspace, split: Split): Work {
    const gains = yield* workspace.scoped(gainsOf(workspace, PILOT, split));
    // A combination would let the answer move against a column's direction.
    const free = gains.map((gain, column) => (signOf(column) === 0 ? gain : 0));
    const numbers = Math.min(budget.combinedNumbers, Math.max(3, Math.floor(Math.sqrt(COMBINED_CELLS / 2 / rows))));
    const all = combinationsOf(coded, free, owners, { numbers, pairs: Math.min(budget.pairs, numbers ** 2) });
    combinations = all.filter(({ kind }) => kind !== 'pair');
    if (combinations.length > MOST_COMBINED) {
      columns = withCombinations(combinations, set.views);
      const own = (yield* gainsOf(workspace, SECOND_PILOT, split)).subarray(coded.length);
      const order = range(own.length).sort((a, b) => own[b] - own[a]);
      combinations = Array.from(order.subarray(0, MOST_COMBINED), (at) => all[at]);
    }
    combinations.push(...all.filter(({ kind }) => kind === 'pair'));
    columns = withCombinations(combinations, set.views);
  }

  return {
    styles: styles.length,
    givesLogits: true,
    tryOn: (splits, some, onShare) =>
      run(function* (workspace): Work<Float64Array[]> {
        if (!combinations) yield* workspace.scoped(combine(workspace, splits[0]));
        const trainer = yield* trainerIn(workspace, some);
        const answers: Float64Array[] = [];
        for (const [at, style] of some.entries()) {
          const settings = settingsOf(styles[style]);
          const found = yield* trainer.validate(settings, splits, {
            seed: deriveSeed(seed, style, chosenRounds[style].length),
            patience: Math.ceil(PATIENCE / settings.learningRate),
            onFraction: (fraction) => onShare((at + fraction) / some.length),
          });
          chosenRounds[style].push(...splits.map(() => found.rounds));
          answers.push(concatenatedNumbers(found.outputs));
        }
        return answers;
      }),
    finish: (shares, onShare) =>
      run(function* (workspace): Work<Finished> {
        const some = Array.from(range(shares.length)).filter((style) => shares[style] > 0);
        const trainer = yield* trainerIn(workspace, some);
        const forests: Forest[] = [];
        for (const [at, style] of some.entries()) {
          const chosen = chosenRounds[style];
          const rounds =
            Math.round((MORE_ROUNDS * chosen.reduce((a, b) => a + b, 0)) / chosen.length) || UNTESTED_ROUNDS;
          const onFraction = (fraction: number): void => onShare((at + fraction) / some.length);
          const grown = yield* trainer.fit(
            { ...settingsOf(styles[style]), rounds },
            { seed: deriveSeed(seed, style), onFraction },
          );
          forests.push(grown.forest);
        }
        const forest = coarsened(
          mergeForests(
            forests,
            some.map((style) => shares[style]),
          ),
        );
        const kept = some.some((style) => styles[style].combines) ? (combinations ?? []) : [];
        return {
          fitted: { kind: 'trees', parameters: { combinations: kept, forest } },
          details: { rounds: treeCount(forest) },
        };
      }),
  };
}
