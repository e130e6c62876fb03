import type { LossName } from '../../deep/spec.ts';
import { SIGNIFICANCE } from '../../selection/statistics.ts';
import { type Claim, verdictOn } from '../study.ts';
import type { LossFindings, NetFindings } from './findings.ts';

/** Leaving the class weights out must raise the error by this factor for them to count as critical. */
const CRITICAL_FACTOR = 1.1;
/** Equal means can differ in their last bits. */
const ROUNDING = 1e-9;

/** A claim that one loss has less of some measure than another. */
interface Rule {
  claim: string;
  /** Completes "… in 4 of 6 cases". */
  test: string;
  nets: NetFindings[];
  less: LossName;
  more: LossName;
  measure?: (findings: LossFindings) => number;
  factor?: number;
  /** Why there may be no case to judge. */
  needs?: string;
}

const testError = ({ test }: LossFindings): number => 100 * test.mean;

/** It held if it did in every case, and in part if it did in at least half of them. */
function judge({ claim, test, nets, less, more, measure = testError, factor = 1, needs = 'other nets' }: Rule): Claim {
  const cases = nets.flatMap((net) => {
    const [low, high] = [net.losses[less], net.losses[more]];
    if (!low || !high) return [];
    const { p } = (less === 'halfway' ? high : low).versusHalfway;
    return { net, low: measure(low), high: measure(high), isSignificant: p !== null && p < SIGNIFICANCE };
  });
  if (cases.length === 0) return { claim, verdict: 'not tested', evidence: `It needs ${needs}.` };
  const holding = cases.filter(({ low, high }) => high > factor * low + ROUNDING);
  const significant = holding.filter(({ isSignificant }) => isSignificant).length;
  const significance = measure === testError && holding.length > 0 ? `, ${significant} with p < ${SIGNIFICANCE}` : '';
  const figures = cases.map(
    ({ net, low, high }) => `${net.set} ${net.net} ${low.toFixed(2)} against ${high.toFixed(2)}`,
  );
  return {
    claim,
    verdict: verdictOn(cases.map((each) => holding.includes(each))),
    evidence: `${test} in ${holding.length} of ${cases.length}${significance}: ${figures.join('; ')}.`,
  };
}

export function claimsOf(nets: NetFindings[]): Claim[] {
  const small = nets.filter(({ kind }) => kind === 'small');
  const large = nets.filter(({ kind }) => kind !== 'small');
  const overSoftmax = { less: 'halfway', more: 'softmax' } as const;
  const rules: Rule[] = [
    {
      claim: 'In the larger nets, Halfway has a lower test error than softmax.',
      test: "Halfway's mean error (%) is the lower",
      nets: large,
      ...overSoftmax,
    },
    {
      claim: "In the larger nets, Halfway's test error varies less between trials.",
      test: "Halfway's deviation (points) is the lower",
      nets: large.filter(({ trials }) => trials > 1),
      ...overSoftmax,
      measure: ({ test }) => 100 * test.std,
      needs: 'two trials or more',
    },
    {
      claim: 'In the small net, Halfway does worse than softmax.',
      test: "Softmax's mean error (%) is the lower",
      nets: small,
      less: 'softmax',
      more: 'halfway',
    },
    {
      claim: "Class weighting is critical to Halfway's performance.",
      test: 'Leaving the weights out raises the mean error (%, with against without) by more than a tenth',
      nets: small,
      less: 'halfway',
      more: 'halfway-unweighted',
      factor: CRITICAL_FACTOR,
      needs: 'more than two classes',
    },
    {
      claim: "Halfway's outputs vary less around their margins than softmax's.",
      test: "The normalised variance (× 100) of Halfway's outputs on the training rows is the lower",
      nets,
      ...overSoftmax,
      measure: ({ outputNmv }) => 100 * outputNmv.mean,
    },
    {
      claim: "Halfway's validation error is the better estimate of the test error.",
      test: "Halfway's gap between the two means (points) is the smaller",
      nets,
      ...overSoftmax,
      measure: ({ test, validation }) => 100 * Math.abs(test.mean - validation.mean),
    },
    {
      claim: "A loss that lets margins exceed the target might generalise better (the paper's future work).",
      test: "The one-sided loss's mean error (%) is below Halfway's",
      nets: small,
      less: 'halfway-one-sided',
      more: 'halfway',
    },
  ];
  return rules.map(judge);
}
