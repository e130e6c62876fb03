import type { NamedSet } from '../../data/named/named-set.ts';
import { meanOf } from '../../selection/statistics.ts';
import type { Judgement } from '../claims.ts';
import { runContests } from '../contest/contest.ts';
import type { Described, Entrant } from '../contest/task.ts';
import { leadText, type Versus, verdictOnLeads, versus } from '../contest/versus.ts';
import type { StudyContext } from '../study.ts';

/** Boosting that narrows its margins against boosting that does not, each tuned. */
export interface TunedFindings {
  models: string[];
  /** Means over the splits, one a model. The variation is the training margins' deviation over their mean. */
  sets: { name: string; accuracies: number[]; variations: number[] }[];
  matches: (Versus & { challenger: string; rival: string })[];
}

const TREES = { model: 'trees', rounds: [10, 30, 100, 300], learningRate: 0.1, leaves: 8 };
/** The two of a match have about as many candidates. Plain trees spend theirs on the usual penalty. */
export const TUNED: Record<string, Entrant> = {
  AdaBoost: { model: 'adaboost', rounds: [10, 25, 50, 100, 250, 1000] },
  MDBoost: { model: 'mdboost', rounds: 1000, D: [1, 2, 4, 8, 16, 32] },
  Trees: { ...TREES, l2: [20, 5, 1] },
  'Trees with the variance term': { ...TREES, l2: 5, varianceWeight: [0.1, 0.02, 0.004] },
};
const MATCHES = [
  ['MDBoost', 'AdaBoost'],
  ['Trees with the variance term', 'Trees'],
];

export async function tunedFindings(
  context: StudyContext,
  sets: NamedSet[],
  size: { repeats: number; rows: number },
): Promise<TunedFindings> {
  const models = Object.keys(TUNED);
  const entrants = Object.values(TUNED).map((entrant) => (context.quick ? { ...entrant, rounds: 5 } : entrant));
  const [scores] = await runContests(context, sets, [{ entrants, describesMargins: true }], size);
  const figures = (model: string, figure: keyof Described): number[][] =>
    scores.map((set) => set[models.indexOf(model)].map(({ tests }) => tests[0][figure] as number));
  const means = (set: number, figure: keyof Described): number[] =>
    models.map((model) => meanOf(figures(model, figure)[set]));
  const matches = MATCHES.map(async ([challenger, rival]) => {
    return { challenger, rival, ...(await versus(figures(challenger, 'accuracy'), figures(rival, 'accuracy'))) };
  });
  return {
    models,
    sets: sets.map(({ name }, set) => ({
      name,
      accuracies: means(set, 'accuracy'),
      variations: means(set, 'variation'),
    })),
    matches: await Promise.all(matches),
  };
}

export function tunedClaims({ models, sets, matches }: TunedFindings): Judgement[] {
  const claims = [
    'tuned MDBoost {beats|does not beat} tuned AdaBoost',
    'the variance term {helps|does not help} tuned trees',
  ];
  return matches.map((match, at) => {
    const [own, other] = [match.challenger, match.rival].map((name) => models.indexOf(name));
    const narrower = sets.filter(({ variations }) => variations[own] < variations[other]).length;
    const evidence = `Its lead in accuracy is ${leadText(match)}. Its training margins are narrower, for their mean, on ${narrower} of ${sets.length}.`;
    return { claim: claims[at], verdict: verdictOnLeads([match]), evidence };
  });
}
