import { integer } from './format.ts';
import { type Html, html } from './html.ts';
import { clipped, figure, table } from './page.ts';
import { legend, type Series } from './series.ts';

const MOST_CLASSES_IN_MATRIX = 40;
const MOST_MISTAKES_LISTED = 20;

interface TrueClass {
  name: string;
  /** By predicted class. */
  counts: number[];
}

/** The confusion matrix; with too many classes for one, the commonest mistakes. */
export function confusion(series: Series): Html {
  const rows = series.confusion.map((counts, i): TrueClass => ({ name: String(series.classes[i]), counts }));
  if (series.unseenConfusion) rows.push({ name: '(other labels)', counts: series.unseenConfusion });
  const names = series.classes.map(String);
  return names.length > MOST_CLASSES_IN_MATRIX
    ? figure(html`${legend(series)} <small>commonest mistakes</small>`, commonestMistakes(rows, names))
    : figure(legend(series), matrix(rows, names));
}

function matrix(rows: readonly TrueClass[], names: readonly string[]): Html {
  const dense = names.length > 6;
  const upright = dense && names.some((name) => name.length > 3);
  const head = names.map((name) => html`<th scope="col">${clipped(name)}</th>`);
  const body = rows.map(({ name, counts }, actual) => {
    const largest = Math.max(...counts);
    const cells = counts.map((count, predicted) => cell(count, count / largest, actual === predicted));
    return html`<tr><th scope="row" class="key">${clipped(name)}</th>${cells}</tr>\n`;
  });
  return html`<div class="scroll"><table class="confusion${dense && ' dense'}${upright && ' upright'}">
<thead><tr><th class="key">True ↓ Predicted →</th>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function cell(count: number, strength: number, correct: boolean): Html {
  if (count === 0) return html`<td class="zero">0</td>`;
  const tint = `rgb(${correct ? '42 157 100' : '222 70 62'} / ${Math.round(12 + 38 * strength)}%)`;
  return html`<td style="background:${tint}">${integer(count)}</td>`;
}

function commonestMistakes(rows: readonly TrueClass[], names: readonly string[]): Html {
  const mistakes = rows
    .flatMap(({ name, counts }, actual) =>
      counts.flatMap((count, predicted) => (count > 0 && predicted !== actual ? [{ name, predicted, count }] : [])),
    )
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_MISTAKES_LISTED)
    .map(({ name, predicted, count }) => [clipped(name), clipped(names[predicted]), integer(count)]);
  return mistakes.length > 0 ? table(['True', 'Predicted', 'Rows'], mistakes, 2) : html`<p>None.</p>`;
}
