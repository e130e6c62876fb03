import { meanOf } from '../../selection/statistics.ts';
import { choiceBy, nameOf } from './choices.ts';
import type { SweepChoice, SweepCurve } from './result.ts';

/** One statistic's record over several curves. */
export interface ChoiceSummary extends Pick<SweepChoice, 'margins' | 'statistic' | 'prefers'> {
  /** Over the curves that have one. */
  correlation: { mean: number; min: number; max: number } | null;
  meanCost: number;
  worstCost: number;
}

export interface SweepSummary {
  choices: ChoiceSummary[];
  /** The mean cost of choosing without looking: any δ of the grid at random, or its smallest. */
  blind: { random: number; smallest: number };
  /** Which statistics can choose δ. */
  advice: string;
}

/** A statistic can choose δ if that costs at most this much test error on average. */
const TOLERABLE_COST = 0.01;

export const isTolerable = ({ meanCost }: ChoiceSummary): boolean => meanCost <= TOLERABLE_COST + 1e-12;

export const inPoints = (fraction: number): string => (100 * fraction).toFixed(1);
export const shortNumber = (value: number): string => String(Number(value.toPrecision(3)));

function adviceOf(choices: ChoiceSummary[], blind: SweepSummary['blind'], curves: number): string {
  const ranked = choices.toSorted((a, b) => a.meanCost - b.meanCost);
  const named = (some: ChoiceSummary[]): string =>
    some.map((choice) => `${nameOf(choice)} (${inPoints(choice.meanCost)})`).join(', ');
  const able = ranked.filter(isTolerable);
  const close = ranked.filter((choice) => !isTolerable(choice) && choice.meanCost <= 2 * TOLERABLE_COST);
  const limit = `${inPoints(TOLERABLE_COST)} points of the least test error${curves > 1 ? ' on average' : ''}`;
  return [
    able.length > 0
      ? `These choose a δ within ${limit}: ${named(able)}.`
      : `No statistic chooses a δ within ${limit}. The closest is the ${named(ranked.slice(0, 1))}.`,
    ...(able.length > 0 && close.length > 0 ? [`Close behind: ${named(close)}.`] : []),
    `Without any statistic, a δ of the grid taken at random costs ${inPoints(blind.random)}, and its smallest ${inPoints(blind.smallest)}.`,
    ...(curves > 1 ? [] : ['This is one split, so a small difference may be chance.']),
  ].join(' ');
}

export function summarizeCurves(curves: readonly Pick<SweepCurve, 'points' | 'choices'>[]): SweepSummary {
  const shared = curves[0].choices.filter((criterion) => curves.every((curve) => choiceBy(curve, criterion)));
  const choices = shared.map(({ margins, statistic, prefers }): ChoiceSummary => {
    const own = curves.map((curve) => choiceBy(curve, { margins, statistic }));
    const costs = own.map(({ cost }) => cost);
    const found = own.flatMap(({ correlation }) => correlation ?? []);
    const correlation =
      found.length > 0 ? { mean: meanOf(found), min: Math.min(...found), max: Math.max(...found) } : null;
    return { margins, statistic, prefers, correlation, meanCost: meanOf(costs), worstCost: Math.max(...costs) };
  });
  const excess = curves.map(({ points }) => {
    const least = Math.min(...points.map(({ testError }) => testError));
    return points.map(({ testError }) => testError - least);
  });
  const blind = { random: meanOf(excess.map(meanOf)), smallest: meanOf(excess.map(([first]) => first)) };
  return { choices, blind, advice: adviceOf(choices, blind, curves.length) };
}
