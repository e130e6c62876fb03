import type { Accuracy } from '../model/baseline.ts';
import { neverPredictedWarnings } from '../model/baseline.ts';
import type { Figures } from '../model/evaluation.ts';
import type { MetricName } from '../model/metrics.ts';
import { isShare } from '../model/metrics.ts';
import type { Errors, MeanBaseline } from '../model/regression-errors.ts';
import { accuracyText, figure, percent } from './format.ts';
import type { Session } from './session.ts';

/** Figures as they are printed. */
export type Shown = Omit<Accuracy, 'neverPredicted'> | Exclude<Figures, Accuracy>;

/** Warns of a class that is never predicted, and gives what is printed. `rows` completes "on …". */
export function reported(session: Session, figures: Accuracy, rows: string): Omit<Accuracy, 'neverPredicted'>;
export function reported(session: Session, figures: Figures, rows: string): Shown;
export function reported(session: Session, figures: Figures, rows: string): Shown {
  if (!('neverPredicted' in figures)) return figures;
  const { neverPredicted, ...shown } = figures;
  session.warn(neverPredictedWarnings(neverPredicted, rows));
  return shown;
}

export const errorsText = ({ r2, rmse, mae, mape, medianApe, isAmount }: Errors): string =>
  `R² ${figure(r2)}, RMSE ${figure(rmse)}, MAE ${figure(mae)}${isAmount ? `, MAPE ${percent(mape)}, median APE ${percent(medianApe)}` : ''}`;

export const meanText = ({ mean, rmse }: MeanBaseline): string =>
  `always answering ${figure(mean)} gives RMSE ${figure(rmse)}`;

/** What the figures are, and their text. */
export function figuresText(figures: Shown): [name: string, text: string] {
  if ('accuracy' in figures) return ['accuracy', accuracyText(figures)];
  if ('microF1' in figures) return ['F1', `micro ${percent(figures.microF1)}, macro ${percent(figures.macroF1)}`];
  return 'flagged' in figures ? ['anomalies', percent(figures.flagged)] : ['errors', errorsText(figures)];
}

export const metricText = (metric: MetricName, value: number): string =>
  isShare(metric) ? percent(value) : figure(value);
