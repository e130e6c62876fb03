import * as Plot from '@observablehq/plot';
import type { Label } from '../data/types.ts';
import { type Effect, effectOf, type Level, wordsBySide } from '../inspection/effects.ts';
import type { ExplainedRow } from '../inspection/explain.ts';
import { valueText } from '../inspection/reasons.ts';
import { draw } from './draw.ts';
import { amount, counted, tick } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { type NamedBar, namedBars } from './named-bars.ts';
import { clipped, figure, note, table } from './page.ts';
import { COLOURS, legend } from './series.ts';

const [MOST_DOTS, MOST_LEVELS, MOST_WORDS, MOST_CLASSES] = [300, 10, 10, 5];

const levelName = ({ value, answer }: Level): string =>
  `${valueText(value)}${answer === undefined ? '' : `, for ${answer}`}`;

function categoryFigure(column: string, levels: Level[], domain: number[]): Html {
  const weightOf = ({ rows, contribution }: Level): number => rows * Math.abs(contribution);
  const bars = levels
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MOST_LEVELS)
    .sort((a, b) => b.contribution - a.contribution)
    .map((level): NamedBar => [levelName(level), level.contribution]);
  return figure(column, [
    namedBars(`How ${column} acts`, 'Mean contribution', bars, domain),
    levels.length > MOST_LEVELS &&
      note(`Not shown: ${counted(levels.length - MOST_LEVELS, 'other')}, of less effect in all.`),
  ]);
}

/** `answers` are the classes that are drawn, or just `undefined`. */
function curveFigure(
  column: string,
  { kind, points, curve, gaps }: Effect & { kind: 'numbers' | 'dates' },
  answers: (Label | undefined)[],
  domain: number[],
): Html {
  const isDrawn = ({ answer }: Level): boolean => answers.includes(answer);
  const colour = ({ answer }: Level): string => COLOURS[answers.indexOf(answer)];
  // A few far values would squeeze all the others into a corner.
  const [low, high] = [0.01, 0.99].map((share) => points[Math.round(share * (points.length - 1))].value);
  const dots = points.filter((point, at) => at % Math.ceil(points.length / MOST_DOTS) === 0 && isDrawn(point));
  const place = { x: 'value', y: 'contribution', clip: true };
  const areYears = low >= 1800 && high <= 2200;
  const plot = draw(`How ${column} acts`, {
    height: 210,
    marginTop: 24,
    marginBottom: 24,
    marginLeft: 48,
    marginRight: 20,
    x: {
      ...(kind === 'dates' ? { type: 'utc' } : { tickFormat: areYears ? String : tick }),
      domain: low < high ? [low, high] : undefined,
      inset: 6,
      ticks: 4,
      label: null,
    },
    y: { domain, nice: true, grid: true, ticks: 5, tickFormat: tick, label: 'Contribution', labelArrow: false },
    color: { type: 'identity' },
    marks: [
      Plot.ruleY([0]),
      Plot.dot(dots, { ...place, r: 2, fill: colour, fillOpacity: 0.3 }),
      Plot.line(curve.filter(isDrawn), { ...place, z: colour, stroke: colour, strokeWidth: 2 }),
    ],
  });
  const ofGaps = gaps.filter(isDrawn).map((level) => `${levelName(level)}: ${amount(level.contribution)}`);
  return figure(column, [plot, ofGaps.length > 0 && note(ofGaps.join('; '))]);
}

/** The classes that most rows got. */
function commonestAnswers(rows: readonly ExplainedRow[], classes: readonly Label[]): Label[] {
  const counts = classes.map((label) => ({ label, count: rows.filter(({ answer }) => answer === label).length }));
  const commonest = counts.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
  return commonest.slice(0, MOST_CLASSES).map(({ label }) => label);
}

/** A figure for each column, all on one scale. With `isEachApart`, a contribution speaks for its own row's answer. */
export function effectFigures(
  columns: readonly string[],
  rows: readonly ExplainedRow[],
  classes: readonly Label[],
  isEachApart: boolean,
): Html {
  const effects = columns.map((column) => effectOf(column, rows, isEachApart));
  const means = effects
    .flatMap((own) => (own.kind === 'categories' ? own.levels : own.curve))
    .map(({ contribution }) => contribution);
  const [least, most] = [Math.min, Math.max].map((extreme) => 1.1 * means.reduce((a, b) => extreme(a, b), 0));
  const domain = least < most ? [least, most] : [-1, 1];
  const answers = isEachApart ? commonestAnswers(rows, classes) : [undefined];
  const figures = effects.map((own, at) =>
    own.kind === 'categories'
      ? categoryFigure(columns[at], own.levels, domain)
      : curveFigure(columns[at], own, answers, domain),
  );
  const hasCurves = effects.some(({ kind }) => kind !== 'categories');
  const key = answers.map((label, at) => html`${legend({ title: String(label), colour: COLOURS[at] })} &ensp;`);
  return html`${hasCurves && note('A dot is a row, and the line is the mean of the rows with about that value.')}
${hasCurves && isEachApart && html`<p>The rows that got the commonest answers: ${key}</p>`}<div class="figures">${figures}</div>`;
}

/** The words of a text column that have spoken most for each class. */
export function wordsTable(
  column: string,
  rows: readonly ExplainedRow[],
  classes: readonly Label[],
  isEachApart: boolean,
): Content {
  const sides = classes.length > 0 ? classes : ['Lower', 'Higher'];
  const lines = wordsBySide(column, rows, isEachApart ? classes : undefined).map((words, at) => [
    clipped(sides[at]),
    words.slice(0, MOST_WORDS).map(([word]) => html`<span class="setting">${word}</span> `),
  ]);
  return html`<div class="prose words">${table([classes.length > 0 ? 'Class' : 'Answer', 'Words, the strongest first'], lines)}</div>`;
}
