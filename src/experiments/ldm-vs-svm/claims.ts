import { leadText, points, recordText, type Versus, verdictOnLeads } from '../contest/versus.ts';
import { type Claim, verdictOn } from '../study.ts';
import type { Column } from './protocols.ts';
import type { SeparatorFindings } from './separators.ts';
import type { KernelTable } from './table.ts';

/** A mean over 20 sets is this near to another solver's on other splits. */
const SAME_MEAN = 0.01;

export function claimsOf(tables: KernelTable[], { turns, draws }: SeparatorFindings): Claim[] {
  const matchOf = (challenger: Column, rival: Column): Versus[] =>
    tables.flatMap(({ matches }) =>
      matches.filter((match) => match.challenger === challenger && match.rival === rival),
    );
  const byKernel = (texts: string[]): string =>
    `${texts.map((text, at) => `${tables[at].kernel}: ${text}`).join('; ')}.`;
  const winsMost = (claim: string, matches: Versus[]): Claim => ({
    claim,
    verdict: verdictOn(matches.map(({ paired: { win, tie, loss } }) => loss === 0 && win >= tie)),
    evidence: `Win/tie/loss, ${byKernel(matches.map((match) => `${recordText(match.paired)}, ${points(match.difference)} points`))}`,
  });
  const leads = (claim: string, matches: Versus[]): Claim => ({
    claim,
    verdict: verdictOnLeads(matches),
    evidence: `Mean lead, ${byKernel(matches.map((match) => `${leadText(match)}, win/tie/loss ${recordText(match.paired)}`))}`,
  });
  const baselines = tables.flatMap(({ means, paperMeans }) =>
    paperMeans ? [[means['SVM paper'], paperMeans.svm]] : [],
  );
  const baseline: Claim = {
    claim: "The paper's SVM column can be reproduced.",
    verdict: verdictOn(baselines.map(([ours, theirs]) => Math.abs(ours - theirs) <= SAME_MEAN)),
    evidence: `Mean accuracy, to be within ${SAME_MEAN} of the paper's, ${byKernel(baselines.map((means) => means.map((mean) => mean.toFixed(4)).join(' against ')))}`,
  };
  const degrees = (value: number): string => `${value.toFixed(1)}°`;
  return [
    ...(baselines.length > 0 ? [baseline] : []),
    winsMost(
      'With the λ usually quoted, LDM beats the SVM on half of the sets or more, and never loses.',
      matchOf('LDM paper', 'SVM paper'),
    ),
    winsMost(
      "With λ scaled to C × rows, an intercept and a wide C, LDM does so against the paper's SVM.",
      matchOf('LDM relative', 'SVM paper'),
    ),
    leads(
      'LDM beats an SVM that gets the same intercept and the same range of C.',
      matchOf('LDM relative', 'SVM fair'),
    ),
    leads('ODM beats that SVM.', matchOf('ODM', 'SVM fair')),
    leads('ODM beats LDM.', matchOf('ODM', 'LDM relative')),
    {
      claim:
        'Outliers move the separator with the best margin distribution less than the one with the best minimum margin.',
      verdict: verdictOn([turns.distribution < turns.minimum, turns.distribution < turns['soft minimum']]),
      evidence: `Over ${draws} draws, two outliers turn LDM by ${degrees(turns.distribution)}, the hard-margin SVM by ${degrees(turns.minimum)} and a soft-margin SVM by ${degrees(turns['soft minimum'])}.`,
    },
  ];
}
