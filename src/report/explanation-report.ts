import * as Plot from '@observablehq/plot';
import type { Label } from '../data/types.ts';
import type { ExplainedRow, Explanation } from '../inspection/explain.ts';
import { reasonsBySize } from '../inspection/reasons.ts';
import { draw, nameAxis, WIDE_FIGURE_WIDTH } from './draw.ts';
import { brief, counted } from './format.ts';
import { type Html, html } from './html.ts';
import { clipped, figure, page } from './page.ts';
import { COLOURS } from './series.ts';

const [MOST_COLUMNS, MOST_ROWS, MOST_REASONS] = [25, 12, 8];

function namedBars(description: string, label: string, bars: [name: string, value: number][], domain?: number[]): Html {
  const { marginLeft, text } = nameAxis(bars.map(([name]) => name));
  return draw(description, {
    width: WIDE_FIGURE_WIDTH,
    height: 46 + 20 * bars.length,
    marginTop: 6,
    marginLeft,
    x: { domain, nice: true, grid: true, ticks: 5, tickFormat: brief, label, labelAnchor: 'center', labelArrow: false },
    y: { type: 'band', padding: 0.25 },
    color: { type: 'identity' },
    marks: [
      Plot.axisY({ ...text, tickSize: 0, label: null }),
      Plot.barX(bars, {
        x: ([, value]) => value,
        y: Plot.indexOf,
        fill: ([, value]) => COLOURS[Number(value < 0)],
        title: ([, value]) => brief(value),
      }),
      Plot.ruleX([0]),
    ],
  });
}

function largestOf(row: ExplainedRow): [string, number][] {
  const all = reasonsBySize(row);
  const others = all.splice(MOST_REASONS);
  return others.length > 0
    ? [...all, [`(${counted(others.length, 'other')})`, others.reduce((total, [, value]) => total + value, 0)]]
    : all;
}

/** One self-contained HTML page: which columns matter, and the reasons for the first rows. */
export function explanationReport(
  title: string,
  { importance, rows, exact }: Explanation,
  classes: readonly Label[],
): string {
  const shown = rows.slice(0, MOST_ROWS).map(largestOf);
  const reach = Math.max(0, ...shown.flat().map(([, value]) => Math.abs(value))) || 1;
  const figures = shown.map((bars, at) => {
    const { answer, baseline, score } = rows[at];
    const caption = html`Row ${at + 1}: ${clipped(classes.length > 0 ? answer : brief(score))} <small>from ${brief(baseline)} to ${brief(score)}</small>`;
    return figure(caption, namedBars(`The reasons for row ${at + 1}`, 'Contribution', bars, [-reach, reach]));
  });
  const rightward =
    classes.length === 0
      ? 'raises the value'
      : classes.length === 2
        ? html`speaks for “${String(classes[1])}”`
        : 'speaks for the row’s predicted class';
  const columns = importance.slice(0, MOST_COLUMNS).map(({ column, value }): [string, number] => [column, 100 * value]);
  const omitted =
    importance.length > MOST_COLUMNS && ` Not shown: ${counted(importance.length - MOST_COLUMNS, 'smaller one')}.`;
  return page(
    title,
    html`<h2>Which columns matter</h2><p>Each column’s share in how the score varies over ${counted(rows.length, 'row')}, going by its squared contributions.${omitted}</p>
<figure>${namedBars('Importance by column', 'Importance, %', columns)}</figure>
<h2>The first rows</h2><p>The contributions lead from a typical training score to the row’s own. A bar to the right ${rightward}.
${exact ? 'They are exact, since the model is linear.' : 'Each is an estimate, and their sum is exact.'} They say what the model goes by, not what causes what.</p>
<div class="figures wide">${figures}</div>`,
  );
}
