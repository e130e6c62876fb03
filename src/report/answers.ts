import { printable } from '../base/printable.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Label } from '../data/types.ts';
import { csvOf } from './formats/csv.ts';

/** What a model says of some rows: a regression's values, or labels with their scores. Null is a row without an answer. */
export type Answers =
  | { values: (number | null)[] }
  | {
      classes: readonly Label[];
      labels: (Label | null)[];
      scores: (number | number[] | null)[];
      probabilities: (number[] | null)[] | null;
    };

export type AnswerColumn = [name: string, cells: ArrayLike<Label | null>];

/** The rows' ids and, where the answers' order alone would not tell, their lines in their file; then the answers. */
export function answerColumns(answers: Answers, { ids, lines, isOutOfStep }: Partial<Dataset> = {}): AnswerColumn[] {
  const keys: AnswerColumn[] = [];
  if (ids) keys.push([ids.name, ids.values]);
  if (lines && isOutOfStep) keys.push(['line', lines]);
  if ('values' in answers) return [...keys, ['predicted_value', answers.values]];
  const { classes, labels, scores, probabilities } = answers;
  const byClass = (prefix: string, rows: unknown[]): AnswerColumn[] =>
    classes.map((label, index) => [`${prefix}_${label}`, rows.map((row) => (row as number[] | null)?.[index] ?? null)]);
  return [
    ...keys,
    ['label', labels],
    ...(classes.length > 2 ? byClass('score', scores) : [['score', scores] as AnswerColumn]),
    ...(probabilities ? byClass('probability', probabilities) : []),
  ];
}

export const namesJsonLines = (path: string | undefined): boolean => /\.(?:jsonl|ndjson)$/i.test(path ?? '');

/** As CSV, or as JSON lines with the same names. */
export function answersText(columns: readonly AnswerColumn[], asJsonLines: boolean): string {
  const rows = Array.from(columns[0][1], (_, row) => columns.map(([, cells]) => cells[row]));
  const header = columns.map(([name]) => name);
  if (!asJsonLines) return csvOf([header, ...rows]);
  return printable(
    rows
      .map((cells) => `${JSON.stringify(Object.fromEntries(cells.map((cell, at) => [header[at], cell])))}\n`)
      .join(''),
  );
}
