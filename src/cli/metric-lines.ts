import type { Baseline } from '../model/baseline.ts';
import { commonestMistakes } from '../model/quality.ts';
import type { MeanBaseline } from '../model/regression-errors.ts';
import type { TagQuality, TagResult } from '../model/tag-quality.ts';
import type { LabelledTask } from '../selection/by-task.ts';
import type { Validation } from '../selection/validate.ts';
import { errorsText, meanText } from './figures.ts';
import { accuracyText, figure, percent, table } from './format.ts';

type Measured = Pick<Validation<LabelledTask>, 'metrics' | 'baseline' | 'positive' | 'classes' | 'confusion'>;

export function describeMetrics({ metrics, baseline, positive }: Measured): string[][] {
  if ('r2' in metrics) return [['Errors', `${errorsText(metrics)}; ${meanText(baseline as MeanBaseline)}`]];
  const of = positive === null ? '' : ` of ${positive}`;
  return [
    ['Accuracy', accuracyText({ accuracy: metrics.accuracy, baseline: baseline as Baseline })],
    ['Balanced accuracy', percent(metrics.balancedAccuracy)],
    [`F1${of}`, percent(metrics.f1)],
    [`Precision${of}`, percent(metrics.precision)],
    [`Recall${of}`, percent(metrics.recall)],
    ...(metrics.auc === null ? [] : [['AUC', percent(metrics.auc)]]),
    ...(metrics.averagePrecision === null ? [] : [[`Average precision${of}`, percent(metrics.averagePrecision)]]),
    ...(metrics.logLoss === null
      ? []
      : [
          ['Log loss', figure(metrics.logLoss)],
          ['Brier score', figure(metrics.brier)],
        ]),
  ];
}

export const describeTagMetrics = ({ microF1, macroF1, precision, recall, exact }: TagQuality): string[][] =>
  Object.entries({
    'Micro F1': microF1,
    'Macro F1': macroF1,
    Precision: precision,
    Recall: recall,
    'All tags right': exact,
  }).map(([name, share]) => [name, percent(share)]);

const MOST_TAGS = 12;

/** The tags that are found worst. */
export function describeTags(tags: readonly TagResult[]): string[] {
  const lines = tags
    .filter(({ rows }) => rows > 0)
    .sort((a, b) => a.f1 - b.f1)
    .slice(0, MOST_TAGS)
    .map(({ tag, rows, precision, recall, f1 }) => [tag, figure(rows), ...[precision, recall, f1].map(percent)]);
  return [
    '',
    ...table([[tags.length > MOST_TAGS ? 'Weakest tags' : 'Tag', 'Rows', 'Precision', 'Recall', 'F1'], ...lines]),
  ];
}

/** A larger table would not fit a terminal. */
const MOST_CLASSES = 12;

export function describeConfusion({
  classes,
  confusion,
  otherLabels,
}: Measured & { otherLabels?: number[] | null }): string[] {
  if (!classes || !confusion) return [];
  if (classes.length > MOST_CLASSES) {
    const mistakes = commonestMistakes(confusion, 10).map(({ actual, predicted, count }) =>
      [classes[actual], classes[predicted], count].map(String),
    );
    return mistakes.length > 0 ? ['', ...table([['True', 'Taken for', 'Rows'], ...mistakes])] : [];
  }
  const rows = confusion.map((counts, index) => [classes[index], ...counts].map(String));
  if (otherLabels) rows.push(['(other labels)', ...otherLabels.map(String)]);
  return ['', ...table([['True \\ predicted', ...classes.map(String)], ...rows])];
}
