import type { TagEvaluation } from '../inspection/evaluate.ts';
import { amount, percent } from './format.ts';
import { html } from './html.ts';
import { clipped, messages, note, page, table } from './page.ts';
import { type Subject, subjectLine } from './subject.ts';

/** One self-contained HTML page on the evaluation of a model of tags. */
export function tagsReport(title: string, subject: Subject, { rows, metrics, tags, warnings }: TagEvaluation): string {
  const figures = [
    ['Micro F1', metrics.microF1],
    ['Macro F1', metrics.macroF1],
    ['Precision', metrics.precision],
    ['Recall', metrics.recall],
    ['Rows with all their tags right', metrics.exact],
  ] as const;
  const lines = tags
    .toSorted((a, b) => Number(a.rows === 0) - Number(b.rows === 0) || a.f1 - b.f1)
    .map(({ tag, rows: own, precision, recall, f1 }) => [
      clipped(tag),
      amount(own),
      ...[precision, recall, f1].map((share) => percent(own > 0 ? share : null)),
    ]);
  return page(
    title,
    html`${subjectLine(subject, rows)}${messages('warnings', warnings)}
${table(
  ['Measure', ''],
  figures.map(([name, share]) => [name, percent(share)]),
)}
${note('Precision is the share of the given tags that are right, and recall the share of the true tags that are given. F1 lies between the two. Micro F1 counts every tag of every row alike. Macro F1 is the mean over the tags below, so a rare tag counts as much as a common one.')}
<h2>By tag</h2><p>The weakest come first. More rows with a tag usually mend it.</p>
<div class="results">${table(['Tag', 'Rows', 'Precision', 'Recall', 'F1'], lines)}</div>`,
  );
}
