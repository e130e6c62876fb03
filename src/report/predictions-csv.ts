import type { Dataset } from '../data/dataset.ts';
import type { Label } from '../data/types.ts';
import { csvOf } from './formats/csv.ts';

/** What a model says of some rows: a regression's values, or labels with their scores. */
export type Answers =
  | { values: number[] }
  | { classes: readonly Label[]; labels: Label[]; scores: number[] | number[][]; probabilities: number[][] | null };

function columnsOf(answers: Answers): { header: string[]; rows: Label[][] } {
  if ('values' in answers) return { header: ['predicted_value'], rows: answers.values.map((value) => [value]) };
  const { classes, labels, scores, probabilities } = answers;
  const named = (prefix: string): string[] => classes.map((label) => `${prefix}_${label}`);
  return {
    header: [
      'label',
      ...(classes.length > 2 ? named('score') : ['score']),
      ...(probabilities ? named('probability') : []),
    ],
    rows: labels.map((label, row) => [label, scores[row], probabilities?.[row] ?? []].flat()),
  };
}

/** `lines` are the rows' lines in their file, where the answers' order alone would not tell. */
export function predictionsCsv(answers: Answers, { ids, lines }: Pick<Dataset, 'ids' | 'lines'> = {}): string {
  const { header, rows } = columnsOf(answers);
  return csvOf([
    [ids?.name ?? [], lines ? 'line' : [], header].flat(),
    ...rows.map((cells, row) => [ids?.values[row] ?? [], lines?.[row] ?? [], cells].flat()),
  ]);
}
