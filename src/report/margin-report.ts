import type { LayerMargins } from '../deep/layer-margins/measure.ts';
import type { Assessment } from '../model/assessment.ts';
import { classMargins } from './class-margins.ts';
import { html } from './html.ts';
import { layerMarginsSection } from './layer-margins.ts';
import { commonAxes } from './margin-axes.ts';
import { HOW_TO_READ_MARGINS, marginFigures } from './margin-figures.ts';
import { marginStatistics, statisticsNote } from './margin-statistics.ts';
import { messages, page } from './page.ts';
import { accuracyTable, confusionMatrices, precisionAndRecall, weakSpotsOf } from './predictions.ts';
import { toSeries } from './series.ts';
import { settingsSection } from './settings.ts';
import { type Subject, subjectLine } from './subject.ts';
import { inUnits, unitsOf } from './units.ts';
import { weightsSection } from './weights.ts';

export interface MarginReportInput {
  /** The page's heading, as plain text. */
  title: string;
  /** One or more, drawn side by side on common axes. */
  assessments: readonly Assessment[];
  /** Left out for bare scores. */
  subject?: Subject;
  /** For a net. */
  layers?: readonly LayerMargins[];
}

/** One self-contained HTML page on some models' margins and predictions. It does not say where the rows came from. */
export function marginReport({ title, assessments, subject, layers }: MarginReportInput): string {
  if (assessments.length === 0) throw new RangeError('assessments is empty: a report needs at least one.');
  const series = toSeries(assessments);
  const drawn = inUnits(series, unitsOf(series));
  const axes = commonAxes(drawn.map(({ margins }) => margins));
  const warnings = series.flatMap((one) => one.warnings.map((warning) => `${one.title}: ${warning}`));
  return page(
    title,
    html`${subject !== undefined && subjectLine(subject, series[0].margins.summary.count)}${messages('warnings', warnings)}
${accuracyTable(series)}${weakSpotsOf(series)}
<h2>Margins</h2><p>${HOW_TO_READ_MARGINS}</p>
${marginFigures(drawn, axes)}${marginStatistics(series)}${statisticsNote(series)}
<h2>Margins by class</h2>${classMargins(series, axes, drawn)}
${layers !== undefined && layerMarginsSection(layers)}<h2>Precision and recall</h2>${precisionAndRecall(series)}
<h2>Confusion matrix</h2>${confusionMatrices(series)}
${weightsSection(html`<h2>Weights</h2>`, series)}
${settingsSection(html`<h2>Settings</h2>`, series)}`,
  );
}
