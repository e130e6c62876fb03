import * as Plot from '@observablehq/plot';
import type { Assessment, LargestWeights } from '../model/assessment.ts';
import { draw, nameAxis, WIDE_FIGURE_WIDTH } from './draw.ts';
import { amount, counted, tick } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { clipped, figure, note } from './page.ts';
import { legend, type Series } from './series.ts';

type Weighted = Series<Pick<Assessment, 'linearWeights'>>;

/** The linear models' largest weights under `heading`, with the models side by side for each pair of classes. */
export function weightsSection(heading: Html, series: readonly Weighted[]): Content {
  const figures = series
    .flatMap((one) => one.linearWeights?.pairs.map((pair, order) => ({ one, pair, order })) ?? [])
    .sort((a, b) => a.order - b.order)
    .map(({ one, pair }) => weightsFigure(one, pair));
  if (figures.length === 0) return null;
  const omittedPairs = Math.max(...series.map(({ linearWeights }) => linearWeights?.omittedPairs ?? 0));
  return html`${heading}${note([
    'Weights apply to the columns as the model sees them, after encoding and scaling. Each figure has its own axis.',
    omittedPairs > 0 && ` Not shown: ${counted(omittedPairs, 'more pair')} of classes.`,
  ])}<div class="figures wide">${figures}</div>`;
}

function weightsFigure(series: Weighted, pair: LargestWeights): Html {
  const [negative, positive] = pair.classes.map(clipped);
  const omitted = pair.omitted > 0 && ` Not shown: ${counted(pair.omitted, 'smaller weight')}.`;
  return figure(html`${legend(series)} <small>negative for “${negative}”, positive for “${positive}”</small>`, [
    weightBars(pair, series.colour),
    note(html`Intercept ${amount(pair.intercept)}.${omitted}`),
  ]);
}

function weightBars({ weights }: LargestWeights, colour: string): Html {
  const { marginLeft, text } = nameAxis(weights.map(({ name }) => name));
  const reach = Math.abs(weights[0]?.weight ?? 0) || 1;
  return draw('Largest weights by column', {
    width: WIDE_FIGURE_WIDTH,
    height: 46 + 18 * weights.length,
    marginTop: 6,
    marginLeft,
    x: {
      domain: [-reach, reach],
      nice: true,
      grid: true,
      ticks: 5,
      tickFormat: tick,
      label: 'Weight',
      labelAnchor: 'center',
      labelArrow: false,
    },
    y: { type: 'band', padding: 0.25 },
    marks: [
      Plot.axisY({ ...text, tickSize: 0, label: null }),
      Plot.barX(weights, { x: 'weight', y: Plot.indexOf, fill: colour, title: ({ weight }) => amount(weight) }),
      Plot.ruleX([0]),
    ],
  });
}
