import { optionError } from '../../base/errors.ts';
import { deriveSeed } from '../../base/random.ts';
import { encodeClasses } from '../../data/classes.ts';
import type { Dataset } from '../../data/dataset.ts';
import { pairCount } from '../../model/pairs.ts';
import type { TaskData } from '../../selection/task.ts';
import { LEAST_SPLITS } from '../claims.ts';
import { mayHalve } from '../contest/contest.ts';
import { DISTINCT_SETS } from '../ldm-vs-svm/paper.ts';
import type { Study } from '../study.ts';
import { boostingClaims, CLAIM_RULE } from './claims.ts';
import type { BoostingFindings } from './findings.ts';
import { setFindings } from './means.ts';
import type { BoostingTask } from './task.ts';
import { TUNED, tunedClaims, tunedFindings } from './tuned.ts';

const QUICK_SETS = ['sonar', 'wdbc', 'haberman'];
/**
 * As Gao and Zhou state arc-gv, ϱ is the minimum margin itself, so that form leads. With ϱ held at 0 or above, arc-gv parts from
 * AdaBoost only once no training row is wrong, which can take stumps a thousand rounds.
 */
const LEARNERS = [
  { learner: 'stumps and a signed ϱ', depth: 1, rounds: 100, signed: true },
  { learner: 'stumps and ϱ ≥ 0', depth: 1, rounds: 2000, signed: false },
  { learner: 'trees of depth 3 and ϱ ≥ 0', depth: 3, rounds: 300, signed: false },
];
const FEWEST_ROUNDS = 100;
const TEST_FRACTION = 1 / 3;
const DELTA = 0.05;

/** Reyzin and Schapire's comparison of AdaBoost and arc-gv, with the weak learner's complexity held fixed. */
export const boostingMargins: Study<BoostingFindings> = {
  settings: ['repeats', 'rows', 'sets'],

  async run(context) {
    const { quick, seed, repeats = quick ? 2 : 10, rows: mostRows = quick ? 500 : 5000 } = context;
    if (mostRows < 2) throw optionError(`\`rows\`: boosting needs 2 rows or more, but found ${mostRows}.`);
    const sets = await context.load(quick && !context.sets ? QUICK_SETS : DISTINCT_SETS);
    const datasets: TaskData[] = [];
    const add = (data: Dataset, classes: Omit<TaskData, 'data'>): number => {
      if (data.weights) context.warn('Row weights were left out, since the bounds count every row once.');
      return datasets.push({ ...classes, data: { ...data, weights: undefined } }) - 1;
    };
    // Test rows go by their labels, and may all be of one class.
    const places = sets.map(({ train, test }) => ({
      dataset: add(train, encodeClasses(train)),
      testDataset: test && add(test, { task: 'classification', classes: [], classIndex: new Int32Array(0) }),
    }));

    const learners: BoostingFindings['learners'] = [];
    for (const { learner, depth, rounds, signed } of LEARNERS) {
      const tasks = places.flatMap((place) => {
        const { classes, classIndex } = datasets[place.dataset];
        const shared = Math.max(FEWEST_ROUNDS, Math.round(rounds / (quick ? 10 : 1) / pairCount(classes.length)));
        // Boosting draws nothing at random, so the same rows give the same result.
        const splits = place.testDataset !== undefined && classIndex.length <= mostRows ? 1 : repeats;
        const task = { ...place, testFraction: TEST_FRACTION, mostRows, depth, rounds: shared, signed, delta: DELTA };
        return Array.from(
          { length: splits },
          (_, repeat): BoostingTask => ({ kind: 'boosting', ...task, seed: deriveSeed(seed, repeat) }),
        );
      });
      const results = await context.run(`boosting ${learner}`, datasets, tasks);
      const findings = sets.map(({ name }, at) => {
        const own = results.filter((_, task) => tasks[task].dataset === places[at].dataset);
        for (const warning of own.flatMap(({ runs }) => runs.adaboost.warnings)) context.warn(`${name}: ${warning}`);
        if (own[0].trainingRows >= mostRows)
          context.warn(`${name}: training took ${own[0].trainingRows} rows, the most that \`rows\` allows.`);
        return setFindings(name, own);
      });
      learners.push({ learner, depth, signed, sets: findings });
    }

    // Tuning draws its own splits, and needs rows of each class for its folds.
    const tunable = sets.filter(
      ({ test }, at) => !(context.ownData && test) && mayHalve(datasets[places[at].dataset], mostRows),
    );
    const tuned = tunable.length > 0 ? await tunedFindings(context, tunable, { repeats, rows: mostRows }) : undefined;

    const roundsOf = ({ sets: own }: (typeof learners)[0]): number[] => [
      ...new Set(own.map(({ algorithms }) => algorithms.adaboost.last.round)),
    ];
    const protocol = {
      repeats,
      testFraction: sets.every(({ test }) => test) ? null : TEST_FRACTION,
      mostRows,
      rounds: Object.fromEntries(learners.map((one) => [one.learner, roundsOf(one)])),
      delta: DELTA,
      hypotheses: 'the distinct stumps of the training rows, to the power 2^depth − 1',
      rule: CLAIM_RULE,
      ...(tuned && TUNED),
    };
    return {
      protocol,
      claims: [...(await boostingClaims(learners)), ...(tuned ? tunedClaims(tuned) : [])],
      findings: { learners, tuned },
      isTooSmall: repeats < LEAST_SPLITS,
    };
  },
};
