import * as Plot from '@observablehq/plot';
import type { Errors } from '../model/regression-errors.ts';
import type { ResidualAssessment } from '../model/residual-assessment.ts';
import { draw } from './draw.ts';
import { brief, integer, withMinus } from './format.ts';
import { type Html, html } from './html.ts';
import type { MarginAxes } from './margin-axes.ts';
import { bars, commonAxes, marginScale } from './margin-axes.ts';
import { FRAME, shareScale } from './margin-figures.ts';
import { figure, messages, page, table } from './page.ts';
import type { Series } from './series.ts';
import { legend, toSeries } from './series.ts';
import { settingsSection } from './settings.ts';
import { weightsSection } from './weights.ts';

type Regression = Series<ResidualAssessment>;

const titled = (label: string): Plot.ScaleOptions => ({ label, labelArrow: false, ticks: 5, tickFormat: brief });

function predictedAgainstTrue({ cells, colour }: Regression, domain: number[], mostRows: number): Html {
  return draw('Predicted against true values', {
    ...FRAME,
    height: 320,
    marginLeft: 62,
    marginRight: 24,
    x: { ...titled('True value'), domain, labelAnchor: 'center', grid: true, inset: 6 },
    y: { ...titled('Predicted value'), domain, grid: true, inset: 6 },
    r: { domain: [0, Math.max(4, mostRows)], range: [1, 5] },
    marks: [
      Plot.line(
        domain.map((value) => [value, value]),
        { strokeDasharray: '4 3', strokeOpacity: 0.7 },
      ),
      Plot.dot(cells, { x: 'label', y: 'value', r: 'rows', fill: colour, fillOpacity: 0.7 }),
    ],
  });
}

function residualHistogram({ residuals, colour }: Regression, axes: MarginAxes, peak: number): Html {
  return draw('Histogram of residuals', {
    ...FRAME,
    marginRight: 24,
    x: { ...marginScale(axes), label: 'Residual' },
    y: shareScale('Share of rows', Math.min(1, 1.05 * peak)),
    marks: [
      Plot.rectY(bars(residuals, axes.binWidth), { x1: 'low', x2: 'high', y: 'share', fill: colour, insetLeft: 0.75 }),
      Plot.ruleX([0], { strokeDasharray: '4 3', strokeOpacity: 0.7 }),
      Plot.ruleY([0]),
    ],
  });
}

export function errorsTable(series: readonly Regression[]): Html {
  const cellsOf = ({ r2, rmse, mae }: Errors): string[] => [r2.toFixed(3), brief(rmse), brief(mae)].map(withMinus);
  const [{ baseline }] = series;
  return table(
    ['Model', 'R²', 'RMSE', 'MAE'],
    [
      ...series.map((one) => [legend(one), ...cellsOf(one)]),
      [`Always ${brief(baseline.mean)}, the mean`, ...cellsOf(baseline)],
    ],
  );
}

/** Each regression's values against the labels, on common axes. */
export function valueFigures(series: readonly Regression[]): Html {
  const cells = series.flatMap((one) => one.cells);
  const values = cells.flatMap(({ label, value }) => [label, value]);
  const [domain, mostRows] = [[Math.min(...values), Math.max(...values)], Math.max(...cells.map(({ rows }) => rows))];
  const figures = series.map((one) =>
    figure(
      html`${legend(one)} <small>R² ${withMinus(one.r2.toFixed(3))}</small>`,
      predictedAgainstTrue(one, domain, mostRows),
    ),
  );
  return html`<p>A perfect model would put every row on the dashed line. A larger dot stands for more rows.</p>
<div class="figures">${figures}</div>`;
}

export function residualFigures(series: readonly Regression[]): Html {
  const axes = commonAxes(series.map(({ residuals }) => residuals));
  const peak = Math.max(...series.flatMap(({ residuals }) => bars(residuals, axes.binWidth).map(({ share }) => share)));
  const rows = series.map((one) => {
    const { count, min, median, max, mean, variance, skewness } = one.residuals.summary;
    return [
      legend(one),
      integer(count),
      ...[min, median, max, mean, Math.sqrt(variance), Number(skewness.toFixed(3))].map(brief),
    ];
  });
  return html`<p>A residual is a row’s true value less the predicted one, so to the right of the dashed line the model is too low.</p>
<div class="figures">${series.map((one) => figure(legend(one), residualHistogram(one, axes, peak)))}</div>
${table(['Model', 'Rows', 'Min', 'Median', 'Max', 'Mean', 'Deviation', 'Skewness'], rows)}`;
}

/** One self-contained HTML page on a regression's values and residuals. */
export function residualReport(title: string, assessment: ResidualAssessment): string {
  const series = toSeries([assessment]);
  return page(
    title,
    html`${messages('warnings', assessment.warnings)}
${errorsTable(series)}
<h2>Predicted against true values</h2>${valueFigures(series)}
<h2>Residuals</h2>${residualFigures(series)}
${weightsSection(html`<h2>Weights</h2>`, series)}
${settingsSection(html`<h2>Settings</h2>`, series)}`,
  );
}
