import * as Plot from '@observablehq/plot';
import type { MarginProfile } from '../margin/describe.ts';
import { draw } from './draw.ts';
import { brief, decimal } from './format.ts';
import { type Html, html } from './html.ts';
import { bars, errorSide, type MarginAxes, marginScale } from './margin-axes.ts';
import { figure } from './page.ts';
import { legend, type Series } from './series.ts';

export const FRAME = { height: 240, marginLeft: 44, marginRight: 14, marginTop: 28 };

/** Beside a taller bar, such as an SVM's spike at 1, a linear axis would flatten all the rest. */
const TALLEST_LINEAR_BAR = 0.3;

export const HOW_TO_READ_MARGINS =
  'A margin says how far a row lies on the correct side of the boundary. Rows in the tinted part, at or left of the ' +
  'red zero line, count as errors; the dashed line is the mean. A cumulative curve that stays low for longer has ' +
  'fewer small margins, and a steep one has them close together.';

/** One histogram a model, all to the same height, then all their cumulative curves in one figure. */
export function marginFigures(series: readonly Series[], axes: MarginAxes): Html {
  const histograms = series.map((one) => {
    const { mean, nmv } = one.margins.summary;
    const caption = html`${legend(one)} <small>mean ${decimal(mean)}, NMV ${decimal(nmv)}</small>`;
    return figure(caption, draw('Histogram of margins', histogramPlot(one, series, axes)));
  });
  const legends = series.map((one) => html` &ensp;<small>${legend(one)}</small>`);
  const curves = figure(
    html`Cumulative${legends}`,
    draw('Cumulative distribution of margins', cumulativePlot(series, axes)),
  );
  return html`<div class="figures">${histograms}${curves}</div>`;
}

type Drawn = { margins: MarginProfile; colour: string };

/** It has the height of the tallest of `all`. */
export function histogramPlot({ margins, colour }: Drawn, all: readonly Drawn[], axes: MarginAxes): Plot.PlotOptions {
  const peak = Math.max(...all.flatMap((one) => bars(one.margins, axes).map(({ share }) => share)));
  const spiked = peak > TALLEST_LINEAR_BAR;
  const top = Math.min(1, 1.05 * peak);
  return {
    ...FRAME,
    x: marginScale(axes),
    y: spiked
      ? {
          ...shareScale('Share of rows, square-root scale', top),
          type: 'sqrt',
          ticks: [0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.75, 1].filter((tick) => tick <= top),
        }
      : shareScale('Share of rows', top),
    marks: [
      errorSide(axes),
      Plot.rectY(bars(margins, axes), { x1: 'low', x2: 'high', y: 'share', fill: colour, insetLeft: 0.75 }),
      Plot.ruleX([margins.summary.mean], { strokeDasharray: '4 3', strokeOpacity: 0.7 }),
      Plot.ruleY([0]),
    ],
  };
}

export function cumulativePlot(series: readonly Drawn[], axes: MarginAxes): Plot.PlotOptions {
  const [low, high] = axes.domain;
  const curves = series.map(({ margins: { cdf }, colour }) =>
    Plot.line([[low, 0], ...cdf.margins.map((margin, i) => [margin, cdf.fractions[i]]), [high, 1]], {
      curve: 'step-after',
      stroke: colour,
      strokeWidth: 2,
      strokeOpacity: 0.9,
    }),
  );
  return {
    ...FRAME,
    x: marginScale(axes),
    y: shareScale('Share of rows at or below the margin', 1),
    marks: [errorSide(axes), Plot.ruleY([0]), curves],
  };
}

export function shareScale(label: string, top: number): Plot.ScaleOptions {
  const tickFormat = (share: number): string => `${brief(100 * share)}%`;
  return { domain: [0, top], label, labelArrow: false, grid: true, ticks: 5, tickFormat };
}
