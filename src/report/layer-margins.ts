import * as Plot from '@observablehq/plot';
import type { LayerMargins } from '../deep/layer-margins/measure.ts';
import { quantileOfSorted } from '../margin/order.ts';
import { draw } from './draw.ts';
import { brief, decimal, integer } from './format.ts';
import { type Html, html } from './html.ts';
import { FRAME, shareScale } from './margin-figures.ts';
import { figure, note, table } from './page.ts';
import { COLOURS, legend } from './series.ts';

/** The curves leave out the hundredth at each end, whose few large distances would squeeze the rest. */
const SHARES = Array.from({ length: 99 }, (_, at) => (at + 1) / 100);
const LISTED = [0.05, 0.25, 0.5, 0.75, 0.95];

export function layerMarginsSection(layers: readonly LayerMargins[]): Html {
  const all = layers.map(({ layer: title, margins }, at) => ({
    title,
    colour: COLOURS[at % COLOURS.length],
    sorted: Float64Array.from(margins.filter(Number.isFinite)).sort(),
    rows: margins.length,
  }));
  const series = all.filter(({ sorted }) => sorted.length > 0);
  const curves = series.map(({ sorted, colour }) =>
    Plot.line(SHARES, {
      x: (share) => quantileOfSorted(sorted, share),
      y: Plot.identity,
      stroke: colour,
      strokeWidth: 2,
    }),
  );
  const plot = draw("Cumulative distribution of each layer's margins", {
    ...FRAME,
    x: { label: "Distance to the boundary, over the layer's spread", labelArrow: false, nice: true, tickFormat: brief },
    y: shareScale('Share of rows at or below the margin', 1),
    marks: [Plot.ruleX([0]), Plot.ruleY([0]), curves],
  });
  const legends = series.map((one) => html` &ensp;<small>${legend(one)}</small>`);
  const lines = series.map(({ title, sorted }) => [
    title,
    ...LISTED.map((share) => decimal(quantileOfSorted(sorted, share))),
  ]);
  const flat = all.filter(({ sorted, rows }) => sorted.length < rows);
  const notes = flat.map(({ title, sorted, rows }) =>
    note(`Left out of ${title}: ${integer(rows - sorted.length)} of the rows, whose lead has no slope there.`),
  );
  return html`<h2>Margins in every layer</h2>
<p>Each row's distance to the boundary, to first order, among the values of the input and of each hidden layer. It is
divided by the spread of that layer's values, so that layers and nets can be compared. Further right is more room.</p>
<div class="figures">${figure(html`Cumulative${legends}`, plot)}</div>
${table(['Layer', '5%', 'First quartile', 'Median', 'Third quartile', '95%'], lines)}${notes}`;
}
