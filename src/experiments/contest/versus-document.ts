import * as Plot from '@observablehq/plot';
import type { Cell, Panel } from '../../report/document.ts';
import { nameAxis } from '../../report/draw.ts';
import type { Rule } from '../../selection/cross-validation.ts';
import { SIGNIFICANCE } from '../../selection/statistics.ts';
import { points, pText, recordText, type Versus } from './versus.ts';

/** `text`, marked as a win or a loss where the difference is significant. */
export function toned(text: string, { difference, p }: { difference: number; p: number }): Cell {
  return p < SIGNIFICANCE ? { text, tone: difference > 0 ? 'win' : 'loss' } : text;
}

export const VERSUS_HEAD = ['Lead, points', 'Paired t-test, win/tie/loss', 'Corrected t-test', 'p across sets'];

export const versusCells = (match: Versus): Cell[] => [
  toned(points(match.difference), match),
  recordText(match.paired),
  recordText(match.corrected),
  pText(match.p),
];

export const ABOUT_TESTS =
  'The splits of a set overlap, so the paired t-test, which the paper uses, overstates its certainty; the corrected ' +
  "resampled test allows for that. The p across sets is Wilcoxon's signed-rank test, or the corrected test for a single " +
  'set. All are two-sided, at 95%, and none is adjusted for the number of comparisons.';

export const RULE_TITLES: Record<Rule, string> = {
  metric: 'Accuracy',
  'tie-break': 'Accuracy, then smoothed margins',
  smoothed: 'Smoothed margins',
  normal: 'Mean over deviation',
};

/** One line for each set, with a dot for each series' lead. */
export function leadPanel(
  title: string,
  sets: string[],
  series: { colour: string; leads: number[] }[],
  label: string,
): Panel {
  const { marginLeft, text } = nameAxis(sets);
  const dots = series.map(({ colour, leads }, at) =>
    Plot.dot(leads, {
      x: (lead) => 100 * lead,
      y: (_, set) => set,
      dy: 2.5 * (at - (series.length - 1) / 2),
      r: 3.2,
      fill: colour,
      fillOpacity: 0.9,
    }),
  );
  const plot: Plot.PlotOptions = {
    width: 520,
    height: 70 + 21 * sets.length,
    marginLeft,
    marginTop: 6,
    x: { label, labelArrow: false, grid: true, nice: true },
    y: { type: 'point', padding: 0.6, label: null, grid: true },
    marks: [Plot.axisY({ ...text, tickSize: 0 }), Plot.ruleX([0]), dots],
  };
  return { title, plot };
}
