import type { Assessment } from '../model/assessment.ts';
import { commonestMistakes } from '../model/quality.ts';
import { integer, percent } from './format.ts';
import type { Content } from './html.ts';
import { type Html, html } from './html.ts';
import { clipped, figure, table } from './page.ts';

const MOST_CLASSES_IN_MATRIX = 40;
const [MOST_MISTAKES_LISTED, MOST_WEAK_SPOTS] = [20, 6];
const FEW_CLASSES = 6;

interface TrueClass {
  name: string;
  /** By predicted class. */
  counts: number[];
}

type Confusions = Pick<Assessment, 'classes' | 'confusion'> & Partial<Pick<Assessment, 'unseenConfusion'>>;

function rowsOf({ classes, confusion, unseenConfusion }: Confusions): TrueClass[] {
  const rows = confusion.map((counts, i): TrueClass => ({ name: String(classes[i]), counts }));
  return unseenConfusion ? [...rows, { name: '(other labels)', counts: unseenConfusion }] : rows;
}

/** The confusion matrix; with too many classes for one, the commonest mistakes. */
export function confusion(given: Confusions, title: Content): Html {
  const [rows, names] = [rowsOf(given), given.classes.map(String)];
  return names.length > MOST_CLASSES_IN_MATRIX
    ? figure(html`${title} <small>commonest mistakes</small>`, mistakesTable(rows, names, MOST_MISTAKES_LISTED))
    : figure(title, matrix(rows, names));
}

/** Past two classes, each one's recall and precision. */
export function classTable(given: Confusions): Content {
  if (given.classes.length <= 2) return null;
  const rows = rowsOf(given);
  const lines = given.confusion.map((counts, index) => {
    const actual = counts.reduce((total, count) => total + count);
    const answered = rows.reduce((total, row) => total + row.counts[index], 0);
    const shares = [actual, answered].map((whole) => percent(whole > 0 ? counts[index] / whole : null));
    return [clipped(rows[index].name), integer(actual), ...shares];
  });
  return html`<h2>By class</h2>${table(['Class', 'Rows', 'Recall', 'Precision'], lines)}`;
}

/** For many classes: where to look first. */
export function weakSpots(given: Confusions, title: Content): Content {
  if (given.classes.length <= FEW_CLASSES) return null;
  const [rows, names] = [rowsOf(given), given.classes.map(String)];
  const weakest = given.confusion
    .map((counts, index) => ({ index, found: counts[index], all: counts.reduce((total, count) => total + count) }))
    .filter(({ found, all }) => found < all)
    .sort((a, b) => a.found / a.all - b.found / b.all)
    .slice(0, MOST_WEAK_SPOTS)
    .map(({ index, found, all }) => [
      clipped(names[index]),
      percent(found / all),
      `${integer(all - found)} of ${integer(all)}`,
    ]);
  if (weakest.length === 0) return null;
  return html`<div class="beside">${figure(html`${title} Weakest classes`, table(['Class', 'Recall', 'Missed'], weakest))}
${figure(html`${title} Commonest confusions`, mistakesTable(rows, names, MOST_WEAK_SPOTS))}</div>`;
}

function matrix(rows: readonly TrueClass[], names: readonly string[]): Html {
  const dense = names.length > FEW_CLASSES;
  // Beside its class's right answers a mistake would be faint, so mistakes are measured against each other.
  const worst =
    commonestMistakes(
      rows.map(({ counts }) => counts),
      1,
    )[0]?.count ?? 1;
  const upright = dense && names.some((name) => name.length > 3);
  const head = names.map((name) => html`<th scope="col">${clipped(name)}</th>`);
  const body = rows.map(({ name, counts }, actual) => {
    const largest = Math.max(...counts);
    const cells = counts.map((count, predicted) =>
      cell(count, count / (actual === predicted ? largest : worst), actual === predicted),
    );
    return html`<tr><th scope="row" class="key">${clipped(name)}</th>${cells}</tr>\n`;
  });
  return html`<div class="scroll"><table class="confusion${dense && ' dense'}${upright && ' upright'}">
<thead><tr><th class="key">True ↓ Predicted →</th>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function cell(count: number, strength: number, correct: boolean): Html {
  if (count === 0) return html`<td class="zero">0</td>`;
  const tint = `rgb(${correct ? '42 157 100' : '222 70 62'} / ${Math.round(correct ? 12 + 20 * strength : 24 + 46 * strength)}%)`;
  return html`<td style="background:${tint}">${integer(count)}</td>`;
}

function mistakesTable(rows: readonly TrueClass[], names: readonly string[], most: number): Html {
  const mistakes = commonestMistakes(
    rows.map(({ counts }) => counts),
    most,
  ).map(({ actual, predicted, count }) => [clipped(rows[actual].name), clipped(names[predicted]), integer(count)]);
  return mistakes.length > 0 ? table(['True', 'Predicted', 'Rows'], mistakes, 2) : html`<p>None.</p>`;
}
