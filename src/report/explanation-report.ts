import type { Label } from '../data/types.ts';
import type { ExplainedRow, Explanation } from '../inspection/explain.ts';
import { reasonsBySize, valueText } from '../inspection/reasons.ts';
import { effectFigures, wordsTable } from './effect-figures.ts';
import { amount, counted, percent } from './format.ts';
import { type Html, html } from './html.ts';
import { namedBars } from './named-bars.ts';
import { clipped, figure, note, page } from './page.ts';
import { COLOURS } from './series.ts';
import { type Subject, subjectLine } from './subject.ts';

const [MOST_COLUMNS, MOST_EFFECTS, MOST_REASONS, LONGEST_TEXT] = [20, 12, 8, 300];

function largestOf(row: ExplainedRow): [string, number][] {
  const all = reasonsBySize(row).filter(([, value]) => value !== 0);
  const others = all.splice(MOST_REASONS);
  return others.length > 0
    ? [...all, [`(${counted(others.length, 'other')})`, others.reduce((total, [, value]) => total + value, 0)]]
    : all;
}

/** A table rather than a drawing, so that a long value can wrap. */
function reasonsTable(reasons: [string, number][], reach: number): Html {
  const lines = reasons.map(([name, value]) => {
    const width = (50 * Math.abs(value)) / reach;
    const style = `margin-left:${(value < 0 ? 50 - width : 50).toFixed(1)}%;width:${width.toFixed(1)}%;background:${COLOURS[Number(value < 0)]}`;
    return html`<tr><th scope="row">${name}</th><td class="track"><div style="${style}"></div></td><td>${value > 0 && '+'}${amount(value, 3)}</td></tr>`;
  });
  return html`<table class="reasons">${lines}</table>`;
}

function rowFigure(explained: ExplainedRow, reach: number, isValue: boolean): Html {
  const { row, id, answer, probability, baseline, score, values, words = {} } = explained;
  const texts = Object.keys(words).map((column) => valueText(values[column]));
  const sure = probability !== undefined && html` <small>probability ${percent(probability)}</small>`;
  return figure(
    html`Row ${row}${id !== undefined && html`, ${clipped(id)}`}: ${clipped(isValue ? amount(score) : answer)}${sure}`,
    [
      texts.map(
        (text) => html`<p class="quoted">${text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}</p>`,
      ),
      reasonsTable(largestOf(explained), reach),
      note(`From the mean ${isValue ? 'answer' : 'score'}, ${amount(baseline)}, to ${amount(score)}.`),
    ],
  );
}

const FOR_TAGS =
  'A row is listed for each of its tags, and a positive contribution speaks for that tag. A row without any is listed for its nearest, whose score is negative.';

function directionOf(classes: readonly Label[]): string {
  if (classes.length === 0) return 'A positive contribution raises the answer, and is in its units.';
  if (classes.length > 2) return 'A positive contribution speaks for the class that its row got.';
  return `A positive contribution speaks for “${classes[1]}”, and a negative one for “${classes[0]}”.`;
}

/** One self-contained HTML page: which columns matter and how, over all the explained rows, and the reasons for those `shown`. */
export function explanationReport(
  subject: Subject,
  { importance, rows, exact }: Explanation,
  shown: readonly ExplainedRow[],
): string {
  // Each tag is explained by itself, as a class among many is.
  const isOfTags = Object(subject.model.spec).task === 'tags';
  const { classes } = subject.model;
  const direction = isOfTags ? FOR_TAGS : directionOf(classes);
  const isEachApart = isOfTags || classes.length > 2;
  const texts = Object.keys(rows[0]?.words ?? {});
  const acting = importance
    .filter(
      ({ column, value }) =>
        value > 0 && !texts.includes(column) && rows.some(({ values }) => Object.hasOwn(values, column)),
    )
    .slice(0, MOST_EFFECTS)
    .map(({ column }) => column);
  const reach = shown.flatMap(largestOf).reduce((most, [, value]) => Math.max(most, Math.abs(value)), 0) || 1;
  const columns = importance.slice(0, MOST_COLUMNS).map(({ column, value }): [string, number] => [column, 100 * value]);
  const omitted =
    importance.length > MOST_COLUMNS && ` Not shown: ${counted(importance.length - MOST_COLUMNS, 'smaller one')}.`;
  const ranking = html`<h2>Which columns matter</h2><p>Each column’s share in how the score varies, going by its squared contributions.${omitted}</p>
<figure>${namedBars('Importance by column', 'Importance, %', columns)}</figure>`;
  const words = texts.map(
    (column) =>
      html`<h2>The words of ${column}</h2><p>Those that have added most over these rows, by being common or strong.</p>${wordsTable(column, rows, classes, isEachApart)}`,
  );
  return page(
    `Explanation of ${subject.data}`,
    html`${subjectLine(subject, new Set(rows.map(({ row }) => row)).size)}
<p>Each row’s score is shared among its columns, starting from the mean over the training rows. ${direction}
Contributions say what the model goes by, not what causes what.</p>
${importance.length > 1 && ranking}
${acting.length > 0 && html`<h2>How each column acts</h2><p>${direction}</p>${effectFigures(acting, rows, classes, isEachApart)}`}${words}
<h2>The reasons for ${counted(shown.length, 'row')}</h2><p>${exact ? 'The contributions are exact.' : 'Each contribution is an estimate, and their sum is exact.'}
For other rows, give --show with their numbers, or --show-id.</p>
<div class="figures">${shown.map((row) => rowFigure(row, reach, classes.length === 0))}</div>`,
  );
}
