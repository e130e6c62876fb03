import type { Dataset } from '../data/dataset.ts';
import type { Label } from '../data/types.ts';
import { csvOf } from './formats/csv.ts';

export interface Predictions {
  classes: readonly Label[];
  labels: Label[];
  scores: number[] | number[][];
  probabilities: number[][] | null;
  ids?: Dataset['ids'];
  /** Each row's line in its file, where the answers' order alone would not tell. */
  lines?: Dataset['lines'];
}

export function predictionsCsv({ classes, labels, scores, probabilities, ids, lines }: Predictions): string {
  const named = (prefix: string): string[] => classes.map((label) => `${prefix}_${label}`);
  const header = [
    ...(ids ? [ids.name] : []),
    ...(lines ? ['line'] : []),
    'label',
    ...(classes.length === 2 ? ['score'] : named('score')),
    ...(probabilities ? named('probability') : []),
  ];
  const rows = labels.map((label, row) =>
    [ids?.values[row] ?? [], lines?.[row] ?? [], label, scores[row], probabilities?.[row] ?? []].flat(),
  );
  return csvOf([header, ...rows]);
}
