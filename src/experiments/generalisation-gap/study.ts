import { optionError } from '../../base/errors.ts';
import { deriveSeed, shuffled } from '../../base/random.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import { resolveEngine } from '../../deep/engines/choose.ts';
import { selectTaskRows, type TaskData } from '../../selection/task.ts';
import type { Study } from '../study.ts';
import { trainAndTest } from '../train-and-test.ts';
import { type GapFindings, gapClaims, type Population, scoresOf, USEFUL_SCORE } from './findings.ts';
import { CHOICES, drawModel, FAMILIES, GROUPS } from './population.ts';
import type { GapTask } from './task.ts';

const SETS = ['mnist', 'cifar10'];
/** Each model draws its rows from this many times the most that any takes. */
const POOL = 3;
const TEST_ROWS = { usual: 3000, quick: 60 };
/** With fewer models in a group, the layers' fifteen numbers cannot be fitted. */
const LEAST_IN_GROUP = 8;
const LEAST_ROWS = 16;

function rowsOf(set: NamedSet, rows: number, testRows: number, seed: number): [train: TaskData, test: TaskData] {
  const { train, test } = trainAndTest(set, POOL * rows, seed);
  return [train, selectTaskRows(test, shuffled(test.classIndex.length, deriveSeed(seed, 2)).slice(0, testRows))];
}

const settingsOf = ({ spec: { scale, ...spec }, gammaFactor }: GapTask): string =>
  Object.entries({ ...spec, ...(gammaFactor && { gammaFactor }) })
    .map((entry) => entry.join(' '))
    .join(', ');

/** Which statistic of the training margins predicts the gap between training and test error, in a population of models? */
export const generalisationGap: Study<GapFindings> = {
  settings: ['repeats', 'rows', 'sets', 'engine'],

  async run(context) {
    const { quick, seed, repeats = quick ? 2 : 18, rows: mostRows = quick ? 80 : 2000 } = context;
    if (repeats < 2) throw optionError(`\`repeats\`: a group needs 2 models or more, but found ${repeats}.`);
    const engine = await resolveEngine(context.engine);
    const sets = await context.load(quick && !context.sets ? SETS.slice(0, 1) : SETS);
    const datasets = sets.flatMap((set) => rowsOf(set, mostRows, TEST_ROWS[quick ? 'quick' : 'usual'], seed));
    const plans = sets.flatMap((set, at) => {
      const most = Math.min(mostRows, datasets[2 * at].classIndex.length);
      if (most < LEAST_ROWS)
        throw optionError(`${set.name}: this experiment needs ${LEAST_ROWS} training \`rows\`, but has ${most}.`);
      // Pixels share one unit.
      const scale = (set.image ?? set.train.image) ? 'none' : 'minmax';
      return FAMILIES.map((family) => ({ set: set.name, family, dataset: 2 * at, most, scale }) as const);
    });
    // Model by model, so that a smaller population is the start of a larger one.
    const members = Array.from({ length: repeats }, (_, repeat) =>
      plans.flatMap((plan) =>
        GROUPS.map(({ share, noise }, group) => {
          const { family, dataset, most, scale } = plan;
          const [own, rows] = [deriveSeed(seed, 3, group, repeat), Math.round(share * most)];
          const model = drawModel(family, own, { rows, scale, quick });
          const place = { dataset, testDataset: dataset + 1, ...(family === 'nets' && { engine }) };
          return { plan, group, task: { kind: 'gap', ...place, ...model, rows, noise, seed: own } satisfies GapTask };
        }),
      ),
    ).flat();
    const results = await context.run(
      'training',
      datasets,
      members.map(({ task }): GapTask => task),
    );

    const populations = plans.map((plan): Population => {
      const own = members.flatMap(({ group, task, ...member }, at) => {
        if (member.plan !== plan) return [];
        const { warnings, ...figures } = results[at];
        for (const warning of warnings) context.warn(`${plan.set}, ${plan.family}: ${warning}`);
        return { ...figures, group, rows: task.rows, noise: task.noise, settings: settingsOf(task) };
      });
      return { set: plan.set, family: plan.family, members: own, scores: scoresOf(own) };
    });
    const protocol = {
      modelsInGroup: repeats,
      groups: GROUPS,
      mostRows,
      ...CHOICES,
      engine,
      usefulScore: USEFUL_SCORE,
    };
    return {
      protocol,
      claims: gapClaims(populations),
      findings: { populations },
      isTooSmall: repeats < LEAST_IN_GROUP,
    };
  },
};
