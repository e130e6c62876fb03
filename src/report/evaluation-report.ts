import type { Evaluation } from '../inspection/evaluate.ts';
import { classTable, confusion, weakSpots } from './confusion.ts';
import { curveFigures } from './curve-figures.ts';
import { amount, counted, decimal, percent } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { callout, clipped, messages, note, page, table } from './page.ts';
import { type Subject, subjectLine } from './subject.ts';

const SOURCES = { given: 'your threshold', stored: 'the model’s own threshold', usual: 'the usual threshold' };

/** A threshold is written in full and with a plain minus, so that it can be pasted after --threshold. */
const pasteable = (threshold: number | null): Html => html`<code>${String(threshold)}</code>`;

function metricsTable({ metrics, baseline, positive }: Evaluation): Html {
  const of = positive === null ? ', mean of the classes' : ` of ${positive}`;
  const figures: [Content, string | null][] = [
    ['Accuracy', percent(metrics.accuracy)],
    [html`Always answering ${clipped(baseline.label)}`, percent(baseline.accuracy)],
    ['Balanced accuracy', percent(metrics.balancedAccuracy)],
    [`Precision${of}`, percent(metrics.precision)],
    [`Recall${of}`, percent(metrics.recall)],
    [`F1${of}`, percent(metrics.f1)],
    [`AUC${of}`, metrics.auc === null ? null : percent(metrics.auc)],
    ['Log loss', metrics.logLoss === null ? null : decimal(metrics.logLoss)],
    ['Brier score', metrics.brier === null ? null : decimal(metrics.brier)],
  ];
  return html`<div class="results">${table(
    ['Measure', ''],
    figures.filter(([, value]) => value !== null),
  )}</div>`;
}

function ruleSentence({ decision }: Evaluation): Html {
  return typeof decision?.threshold === 'number'
    ? html`at ${SOURCES[decision.source]}, ${pasteable(decision.threshold)}`
    : html`for the model’s own answers`;
}

function cheapestCallout({ cost, threshold, thresholds, positive }: Evaluation): Content {
  const best = thresholds?.find((row) => row.threshold === threshold);
  if (!cost || !best) return null;
  return callout(html`<b>The cheapest threshold is ${pasteable(threshold)}.</b>
It finds ${amount(best.caught)} of the ${amount(best.caught + best.missed)} rows of “${String(positive)}”, a recall of ${percent(best.recall)}.
It raises ${amount(best.falseAlarms)} false alarms, a precision of ${percent(best.precision)}.
A row then costs ${amount(cost.atThreshold)} on average, against ${amount(cost.asIs)} now.`);
}

function thresholdSection(evaluation: Evaluation): Content {
  const { thresholds, threshold: cheapest, decision, cost, positive, curves } = evaluation;
  if (!thresholds?.length) return null;
  const rows = thresholds.map((row) => {
    const roles = [row.threshold === decision?.threshold && 'now', row.threshold === cheapest && 'cheapest'];
    return [
      html`${pasteable(row.threshold)} <small>${roles.filter(Boolean).join(', ')}</small>`,
      ...[row.recall, row.precision].map(percent),
      ...[row.caught, row.missed, row.falseAlarms, ...(row.cost === null ? [] : [row.cost])].map((n) => amount(n)),
    ];
  });
  const head = [
    'Threshold',
    'Recall',
    'Precision',
    'Found',
    'Missed',
    'False alarms',
    ...(cost ? ['Cost of a row'] : []),
  ];
  return html`<h2>Thresholds to choose from</h2>
<p>A row is answered “${String(positive)}” where its ${curves?.calibration ? 'probability of' : 'score for'} that class is at least the threshold.
Recall is the share of that class’s rows that are found. Precision is the share of those answers that are right.</p>
<div class="results">${table(head, rows)}</div>
${note(html`To use one, give it to predict with <code>--threshold</code>. To store the cheapest in the model, train with <code>--cost</code>.`)}`;
}

function curveSection(evaluation: Evaluation): Content {
  const { curves, metrics, positive, cost } = evaluation;
  if (!curves || metrics.auc === null)
    return note('These rows are all of one class, so there is no AUC, and no curve.');
  const about =
    positive === null
      ? 'The curves take every pair of a row and a class as one yes-or-no question, so large classes count for more than in the means above.'
      : html`The curves show what each threshold for “${String(positive)}” would give.${cost && ' A ring marks the cheapest.'}`;
  return html`<h2>Curves</h2><p>${about}</p>${curveFigures(curves, evaluation)}`;
}

/** One self-contained HTML page on a classifier's or a detector's evaluation. `verdict`, a sentence, stands at its head. */
export function evaluationReport(title: string, subject: Subject, evaluation: Evaluation, verdict?: string): string {
  const confusions = {
    classes: evaluation.classes ?? [],
    confusion: evaluation.confusion ?? [],
    unseenConfusion: evaluation.otherLabels ?? undefined,
  };
  return page(
    title,
    html`${subjectLine(subject, evaluation.rows)}${messages('warnings', evaluation.warnings)}${verdict !== undefined && callout(verdict)}${cheapestCallout(evaluation)}
<p>These figures are ${ruleSentence(evaluation)}.</p>${metricsTable(evaluation)}${weakSpots(confusions, null)}
${thresholdSection(evaluation)}${curveSection(evaluation)}
<h2>Confusion matrix</h2><p>The ${counted(evaluation.rows, 'row')}, ${ruleSentence(evaluation)}.</p>${confusion(confusions, null)}
${classTable(confusions)}`,
  );
}
