import * as Plot from '@observablehq/plot';
import type { MissedRow } from '../inspection/worst-rows.ts';
import type { Errors } from '../model/regression-errors.ts';
import type { ResidualAssessment } from '../model/residual-assessment.ts';
import { draw } from './draw.ts';
import { amount, integer, percent, tick, withMinus } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import type { MarginAxes } from './margin-axes.ts';
import { bars, commonAxes, marginScale } from './margin-axes.ts';
import { FRAME, shareScale } from './margin-figures.ts';
import { callout, clipped, figure, messages, note, page, table } from './page.ts';
import type { Series } from './series.ts';
import { legend, toSeries } from './series.ts';
import { settingsSection } from './settings.ts';
import { labelNameOf, type Subject, subjectLine } from './subject.ts';
import { weightsSection } from './weights.ts';

type Regression = Series<ResidualAssessment>;

const titled = (label: string): Plot.ScaleOptions => ({ label, labelArrow: false, ticks: 4, tickFormat: tick });

function predictedAgainstTrue({ cells, colour }: Regression, domain: number[], mostRows: number, label: string): Html {
  return draw('Predicted against true values', {
    ...FRAME,
    height: 320,
    marginLeft: 50,
    marginRight: 24,
    x: { ...titled(`True ${label}`), domain, labelAnchor: 'center', grid: true, inset: 6 },
    y: { ...titled(`Predicted ${label}`), domain, grid: true, inset: 6 },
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
    x: marginScale(axes, 'Residual'),
    y: shareScale('Share of rows', Math.min(1, 1.05 * peak)),
    marks: [
      Plot.rectY(bars(residuals, axes), { x1: 'low', x2: 'high', y: 'share', fill: colour, insetLeft: 0.75 }),
      Plot.ruleX([0], { strokeDasharray: '4 3', strokeOpacity: 0.7 }),
      Plot.ruleY([0]),
    ],
  });
}

/** A figure a line and a model a column, so that a narrow screen cuts no amount short. */
function byModel<Of>(head: Content[], columns: readonly Of[], lines: [name: string, cell: (of: Of) => string][]): Html {
  const rows = lines.map(([name, cell]) => [name, ...columns.map(cell)]);
  return html`<div class="results">${table(['', ...head], rows)}</div>`;
}

const IN_PERCENT: [string, (errors: Errors) => string][] = [
  ['Mean error, in percent of the label', ({ mape }) => percent(mape)],
  ['Median error, in percent of the label', ({ medianApe }) => percent(medianApe)],
];

export function errorsTable(series: readonly Regression[]): Html {
  const [{ baseline }] = series;
  const errors = byModel<Errors>(
    [...series.map(legend), `Always ${amount(baseline.mean)}, the mean`],
    [...series, baseline],
    [
      ['MAE', ({ mae }) => amount(mae)],
      ['RMSE', ({ rmse }) => amount(rmse)],
      ['R²', ({ r2 }) => withMinus(r2.toFixed(3))],
      ...(baseline.isAmount ? IN_PERCENT : []),
    ],
  );
  return html`${errors}${note(
    'MAE, the mean absolute error, is how far off an answer is on average, in the label’s units. RMSE, the root mean squared error, ' +
      'counts large errors more. R² is the share of the label’s variance that the model accounts for: 1 is perfect, and 0 no better than the mean.',
  )}`;
}

/** Each regression's values against the labels, on common axes. */
export function valueFigures(series: readonly Regression[], name = 'value'): Html {
  const cells = series.flatMap((one) => one.cells);
  const values = cells.flatMap(({ label, value }) => [label, value]);
  const [domain, mostRows] = [[Math.min(...values), Math.max(...values)], Math.max(...cells.map(({ rows }) => rows))];
  const figures = series.map((one) =>
    figure(
      html`${legend(one)} <small>R² ${withMinus(one.r2.toFixed(3))}</small>`,
      predictedAgainstTrue(one, domain, mostRows, name),
    ),
  );
  return html`<p>A perfect model would put every row on the dashed line. A larger dot stands for more rows.</p>
<div class="figures">${figures}</div>`;
}

export function residualFigures(series: readonly Regression[]): Html {
  const axes = commonAxes(series.map(({ residuals }) => residuals));
  const peak = Math.max(...series.flatMap(({ residuals }) => bars(residuals, axes).map(({ share }) => share)));
  const statistics = byModel(
    series.map(legend),
    series.map(({ residuals }) => residuals.summary),
    [
      ['Rows', ({ count }) => integer(count)],
      ['Least', ({ min }) => amount(min)],
      ['Median', ({ median }) => amount(median)],
      ['Greatest', ({ max }) => amount(max)],
      ['Mean', ({ mean }) => amount(mean)],
      ['Deviation', ({ variance }) => amount(Math.sqrt(variance))],
      ['Skewness', ({ skewness }) => amount(Number(skewness.toFixed(3)))],
    ],
  );
  return html`<p>A residual is a row’s true value less the predicted one, so to the right of the dashed line the model is too low.</p>
<div class="figures">${series.map((one) => figure(legend(one), residualHistogram(one, axes, peak)))}</div>
${statistics}`;
}

function worstTable(worst: readonly MissedRow[]): Html {
  const hasIds = worst.some(({ id }) => id !== undefined);
  const rows = worst.map(({ row, id = '', label, value }) => [
    html`${row}${hasIds && html` <small>${clipped(id)}</small>`}`,
    ...[label, value, label - value].map((each) => amount(each)),
  ]);
  return html`<p>Rows count from 1, without the header. For the reasons behind one, run explain with --show and its number.</p>
<div class="results">${table(['Row', 'True', 'Predicted', 'Residual'], rows)}</div>`;
}

/** One self-contained HTML page on a regression's values and residuals. `verdict`, a sentence, stands at its head. */
export function residualReport(
  title: string,
  subject: Subject,
  assessment: ResidualAssessment,
  worst: readonly MissedRow[],
  verdict?: string,
): string {
  const series = toSeries([assessment]);
  return page(
    title,
    html`${subjectLine(subject, assessment.residuals.summary.count)}${messages('warnings', assessment.warnings)}${verdict !== undefined && callout(verdict)}
${errorsTable(series)}
<h2>Predicted against true values</h2>${valueFigures(series, labelNameOf(subject))}
<h2>Residuals</h2>${residualFigures(series)}
<h2>The worst rows</h2>${worstTable(worst)}
${weightsSection(html`<h2>Weights</h2>`, series)}
${settingsSection(html`<h2>Settings</h2>`, series)}`,
  );
}
