import { printable } from '../base/printable.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Label } from '../data/types.ts';
import type { Answers } from '../inspection/predict.ts';
import { csvOf } from './formats/csv.ts';

/** What a model says of some rows: a regression's values, or labels with their scores. Null is a row without an answer. */
export type RowAnswers = { classes: readonly Label[] | null } & {
  [Field in 'labels' | 'scores' | 'probabilities' | 'values']:
    | readonly (NonNullable<Answers<Label | Label[]>[Field]>[number] | null)[]
    | null;
} & Partial<Pick<Answers, 'sets' | 'intervals' | 'top'>>;

export type AnswerColumn = [name: string, cells: ArrayLike<Label | Label[] | null>];

/** The rows' ids and, where the answers' order alone would not tell, their lines in their file; then the answers. */
export function answerColumns(answers: RowAnswers, { ids, lines, isOutOfStep }: Partial<Dataset> = {}): AnswerColumn[] {
  const keys: AnswerColumn[] = [];
  if (ids) keys.push([ids.name, ids.values]);
  if (lines && isOutOfStep) keys.push(['line', lines]);
  const { classes, labels, scores, probabilities, values, sets, intervals, top } = answers;
  if (!classes || !labels) {
    const ends = intervals
      ? ['low', 'high'].map((name, end): AnswerColumn => [name, intervals.map((interval) => interval[end])])
      : [];
    return [...keys, ['predicted_value', values ?? []], ...ends];
  }
  const ranks = (top?.[0] ?? []).flatMap((_, rank): AnswerColumn[] => [
    [`top_${rank + 1}`, top?.map((own) => own[rank].label) ?? []],
    [`top_${rank + 1}_score`, top?.map((own) => own[rank].score) ?? []],
  ]);
  const byClass = (prefix: string, rows: readonly unknown[]): AnswerColumn[] =>
    classes.map((label, index) => [`${prefix}_${label}`, rows.map((row) => (row as number[] | null)?.[index] ?? null)]);
  return [
    ...keys,
    ['label', labels],
    ...(!scores
      ? []
      : classes.length > 2 || scores.some(Array.isArray)
        ? byClass('score', scores)
        : [['score', scores] as AnswerColumn]),
    ...(probabilities ? byClass('probability', probabilities) : []),
    ...(sets ? [['label_set', sets] as AnswerColumn] : []),
    ...ranks,
  ];
}

export const namesJsonLines = (path: string | undefined): boolean => /\.(?:jsonl|ndjson)$/i.test(path ?? '');

/** As CSV, or as JSON lines with the same names. */
export function answersText(columns: readonly AnswerColumn[], asJsonLines: boolean): string {
  const rows = Array.from(columns[0][1], (_, row) => columns.map(([, cells]) => cells[row]));
  const header = columns.map(([name]) => name);
  if (!asJsonLines)
    return csvOf([
      header,
      ...rows.map((cells) => cells.map((cell) => (Array.isArray(cell) ? cell.join(' | ') : cell))),
    ]);
  return printable(
    rows
      .map((cells) => `${JSON.stringify(Object.fromEntries(cells.map((cell, at) => [header[at], cell])))}\n`)
      .join(''),
  );
}
