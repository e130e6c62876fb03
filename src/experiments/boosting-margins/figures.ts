import * as Plot from '@observablehq/plot';
import type { FigureBlock, LegendEntry, Panel } from '../../report/document.ts';
import { brief } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import {
  ALGORITHMS,
  type Algorithm,
  type Figure,
  type LearnerFindings,
  QUANTILE_STEPS,
  type SetFindings,
} from './findings.ts';

export const TITLES: Record<Algorithm, string> = { adaboost: 'AdaBoost', 'arc-gv': 'arc-gv' };
const COLOUR_OF: Record<Algorithm, string> = { adaboost: COLOURS[0], 'arc-gv': COLOURS[1] };
/** Where the two agree, the wider line still shows beneath the other. */
const WIDTH_OF: Record<Algorithm, number> = { adaboost: 2.6, 'arc-gv': 1.4 };
const SIZE = { width: 262, height: 180, marginLeft: 44, marginBottom: 34 };

const strokeOf = (name: Algorithm): Plot.LineOptions => ({ stroke: COLOUR_OF[name], strokeWidth: WIDTH_OF[name] });

/** The first of `figures` is drawn solid and the second dashed. */
function byRound({ algorithms }: SetFindings, figures: Figure[], y: Plot.ScaleOptions, floor = -1): Plot.PlotOptions {
  const lines = ALGORITHMS.flatMap((name) =>
    figures.map((figure, at) =>
      Plot.line(algorithms[name].curve, {
        x: 'round',
        y: (point) => (point[figure] < floor ? undefined : point[figure]),
        ...strokeOf(name),
        strokeDasharray: at > 0 ? '4 3' : undefined,
      }),
    ),
  );
  const { round } = algorithms.adaboost.last;
  const ticks = [1, 10, 100, 1000].filter((tick) => tick <= round);
  const x = { type: 'log', domain: [1, round], label: 'Round', ticks, tickFormat: brief } as const;
  return { x, y: { grid: true, ticks: 4, nice: true, tickFormat: brief, ...y }, marks: [Plot.ruleY([0]), ...lines] };
}

function distribution({ algorithms }: SetFindings): Plot.PlotOptions {
  const share = (_: number, step: number): number => step / QUANTILE_STEPS;
  return {
    x: { label: 'Margin', ticks: 4, nice: true, tickFormat: brief },
    y: { label: 'Share of rows', domain: [0, 1], grid: true, ticks: 4 },
    marks: [
      Plot.ruleX([0]),
      ...ALGORITHMS.map((name) =>
        Plot.line(algorithms[name].quantiles, { x: Plot.identity, y: share, ...strokeOf(name) }),
      ),
    ],
  };
}

/** For each set a row of four panels. */
export function learnerFigure({ learner, depth, signed, sets }: LearnerFindings): FigureBlock {
  const panels = sets.flatMap((set): Panel[] =>
    [
      byRound(set, ['testError', 'trainError'], { label: 'Test and training error (%)', percent: true }),
      byRound(set, ['mean', 'min'], { label: 'Mean and minimum margin' }, -0.25),
      byRound(set, ['median', 'variance'], { label: 'Median and variance' }),
      distribution(set),
    ].map((plot) => ({ title: set.name, plot: { ...SIZE, ...plot } })),
  );
  const legend: LegendEntry[] = [
    ...ALGORITHMS.map((name) => ({ label: TITLES[name], colour: COLOUR_OF[name] })),
    { label: 'test error, mean, median', colour: COLOURS[7], mark: 'line' },
    { label: 'training error, minimum, variance', colour: COLOURS[7], mark: 'dashed' },
  ];
  const caption =
    `With ${learner}: the errors and the training margins by round, and the margins' cumulative distribution after the ` +
    'last, as means over the splits. Where the two are one model, their lines overlap. A minimum below −0.25 is not drawn.';
  return {
    kind: 'figure',
    name: `margins-depth-${depth}${signed ? '-signed' : ''}`,
    caption,
    legend,
    panels,
    columns: 4,
  };
}
