import { deriveSeed } from '../../base/random.ts';
import { resolveEngine } from '../../deep/engines/choose.ts';
import type { Study, StudyContext } from '../study.ts';
import { claimsOf } from './claims.ts';
import { type HalfwayFindings, type NetFindings, netFindings } from './findings.ts';
import { type NetKind, PAPER_SETS } from './paper.ts';
import { type NetPlan, planFor, type SetPlan } from './plan.ts';
import type { HalfwayResult, HalfwayTask } from './task.ts';

/** Within a trial the cheap nets go first. */
const ROUNDS: NetKind[][] = [['small', 'large'], ['cnn']];

/** One net's tasks in one trial, one a loss. They depend neither on the number of trials nor on the other sets. */
interface NetTrial {
  set: SetPlan;
  net: NetPlan;
  tasks: HalfwayTask[];
}

function trialsOf(plans: SetPlan[], engine: HalfwayTask['engine'], { seed }: StudyContext): NetTrial[] {
  const most = Math.max(...plans.flatMap(({ nets }) => nets.map(({ trials }) => trials)));
  const inRound = (trial: number, kinds: NetKind[]): NetTrial[] =>
    plans.flatMap((set, at) => {
      const common = {
        kind: 'halfway',
        dataset: 2 * at,
        testDataset: 2 * at + 1,
        byObject: Boolean(set.train.groups),
        engine,
        seed: deriveSeed(seed, 3, trial),
      } as const;
      return set.nets
        .filter((net) => kinds.includes(net.kind) && trial < net.trials)
        .map((net) => ({ set, net, tasks: net.losses.map((loss) => ({ ...common, spec: { ...net.spec, loss } })) }));
    });
  return Array.from({ length: most }, (_, trial) => ROUNDS.flatMap((kinds) => inRound(trial, kinds))).flat();
}

/** Table 1 and Figures 4 and 5 of Szymanski et al. It goes trial by trial, so a run cut short has whole trials. */
export const halfwayStudy: Study<HalfwayFindings> = {
  settings: ['repeats', 'epochs', 'patience', 'rows', 'sets', 'nets', 'losses', 'full', 'engine'],

  async run(context) {
    const engine = await resolveEngine(context.engine);
    const plans = (await context.load(Object.keys(PAPER_SETS))).map((set) => planFor(set, context));
    const results = new Map(plans.flatMap(({ nets }) => nets.map((net): [NetPlan, HalfwayResult[][]] => [net, []])));
    const trials = trialsOf(plans, engine, context);
    const datasets = plans.flatMap(({ train, test }) => [train, test]);
    const finished = await context.run(
      'training',
      datasets,
      trials.flatMap(({ tasks }) => tasks),
    );
    for (const { set, net } of trials) {
      const own = finished.splice(0, net.losses.length);
      results.get(net)?.push(own);
      for (const [at, loss] of net.losses.entries()) {
        for (const warning of own[at].warnings) context.warn(`${set.title}, ${net.spec.layers}, ${loss}: ${warning}`);
      }
    }

    const nets: NetFindings[] = [];
    const sets: HalfwayFindings['sets'] = [];
    for (const plan of plans) {
      const own = await Promise.all(plan.nets.map((net) => netFindings(plan, net, results.get(net) ?? [])));
      const { batchSize } = plan.nets[0].spec;
      nets.push(...own);
      sets.push({ name: plan.title, image: plan.image?.join(' × ') ?? null, batchSize, rows: own[0].rows });
    }
    const sizes = nets.map(({ set, net, trials, epochs }) => [`${set}, ${net}`, `${trials} × ${epochs} epochs`]);
    const protocol = {
      engine,
      learningRate: plans[0].nets[0].spec.learningRate,
      ...(context.patience && { patience: context.patience }),
      trials: Object.fromEntries(sizes),
    };
    return { protocol, claims: claimsOf(nets), findings: { engine, sets, nets } };
  },
};
