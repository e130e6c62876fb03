import { dataError, errorInData } from '../base/errors.ts';
import { aboutData, counted, describeColumn, describeValue, listed } from '../base/messages.ts';
import { range } from '../base/vectors.ts';
import { sortedClasses } from '../margin/classes.ts';
import { parsePlainNumber, spellingKey } from './cells/plain.ts';
import { usualSpellings } from './cells/spellings.ts';
import type { Dataset } from './dataset.ts';
import { pickRows } from './dataset.ts';
import { type Column, distinctCount, isTable, textColumn } from './table.ts';
import type { Label } from './types.ts';

/** The sorted classes of a data set, and each row's index among them. */
export interface Classes {
  task: 'classification';
  classes: Label[];
  classIndex: Int32Array;
  /** What was assumed of the labels. */
  notices?: string[];
}

/** `isChosen` says that the user asked for classes, so that only labels which hardly repeat are refused. */
export function encodeClasses(data: Dataset, isChosen = false): Classes {
  const { y, notices } = withUsualSpellings(trainingLabels(data), data);
  const classes = sortedClasses(y);
  checkClasses(classes, y.length, data, isChosen);
  return { task: 'classification', classes, classIndex: classIndices({ ...data, y }, classes), notices };
}

/** Yes and yes are one class, unless the columns tell them apart or there is no other. */
export function withUsualSpellings(y: Label[], { x, asPublished }: Dataset): { y: Label[]; notices: string[] } {
  if (typeof y[0] !== 'string' || asPublished) return { y, notices: [] };
  const { categories, codes } = textColumn('', 0, y as string[]);
  const usual = usualSpellings(categories, codes, x);
  const merged = categories.flatMap((text, code) =>
    usual[code] === code ? [] : `${describeValue(text)} as ${describeValue(categories[usual[code]])}`,
  );
  if (merged.length === 0 || merged.length === categories.length - 1) return { y, notices: [] };
  return {
    y: Array.from(codes, (code) => categories[usual[code]]),
    notices: [`Among the labels, took ${listed(merged)}.`],
  };
}

/** The same for tags. */
export function withUsualTags(data: Dataset & { tags: string[][] }): { tags: string[][]; notices: string[] } {
  const all = data.tags.flat();
  const distinct = [...new Set(all)];
  if (new Set(distinct.map(spellingKey)).size === distinct.length) return { tags: data.tags, notices: [] };
  const holders = data.tags.flatMap((own, row) => own.map(() => row));
  const { y, notices } = withUsualSpellings(all, pickRows(data, holders));
  const usual = new Map(all.map((tag, at) => [tag, y[at] as string]));
  return { tags: data.tags.map((own) => [...new Set(own.map((tag) => usual.get(tag) as string))]), notices };
}

export function trainingLabels(data: Dataset): Label[] {
  if (data.x.shape[0] === 0) throw errorInData(data, 'there are no rows to train on.');
  return labelsOf(data);
}

/** Refuses labels that cannot be classified. `data` gives the place, and may hold only some of the `rows`. */
export function checkClasses(classes: readonly Label[], rows: number, data: Dataset, isChosen = false): void {
  const subject = data.labelName === undefined ? 'the label' : `the label, ${describeColumn(data.labelName)},`;

  if (classes.length === 1) {
    const problem = `${subject} has only one class, ${describeValue(classes[0])}. Training needs two or more.`;
    throw errorInData(data, problem + otherLabelAdvice(data));
  }
  if (looksContinuous(classes, rows, isChosen)) {
    const advice =
      typeof classes[0] === 'number'
        ? "a continuous quantity. Group the values into classes, or give a kernel machine `task: 'regression'`."
        : 'an id or free text. Group the values into classes.';
    const problem =
      `${subject} has ${classes.length} different values in ${rows} rows ` +
      `(${listed(classes.map(describeValue), 3)}), so it looks like ${advice}`;
    throw errorInData(data, problem + otherLabelAdvice(data));
  }
}

function otherLabelAdvice({ labelName, x }: Dataset): string {
  if (labelName === undefined) return '';
  const hasFewValues = (column: Column): boolean => {
    const count = distinctCount(column, 11);
    return count >= 2 && count <= 10;
  };
  const candidates = isTable(x) ? x.columns.filter(hasFewValues).map(({ name }) => describeColumn(name)) : [];
  const hint = candidates.length > 0 ? ` These have few values: ${listed(candidates, 4)}.` : '';
  return ` If another column is the label, name it with \`label\`.${hint}`;
}

function looksContinuous(classes: readonly Label[], rows: number, isChosen: boolean): boolean {
  const count = classes.length;
  const fractional = classes.some((label) => typeof label === 'number' && !Number.isInteger(label));
  if (count >= 0.9 * rows && count > (fractional ? 4 : 10)) return true;
  return !isChosen && count > 20 && (fractional || count > rows / 2);
}

/** Each row's index into a model's classes, or -1. Labels match across types: 1 and "1", true and "true". */
export function classIndices(data: Dataset, classes: readonly Label[]): Int32Array {
  if (data.x.shape[0] === 0) return new Int32Array(0);
  const labels = labelsOf(data);
  const known = new Map(classes.map((label, position) => [label, position]));
  const index = new Int32Array(labels.length);
  for (let row = 0; row < labels.length; row++) {
    let position = known.get(labels[row]);
    if (position === undefined) {
      position = findAcrossTypes(labels[row], classes);
      known.set(labels[row], position);
    }
    index[row] = position;
  }
  return index;
}

/** The class that a label of another type or spelling stands for, or -1. */
export function findAcrossTypes(label: Label, classes: readonly Label[]): number {
  const exact = classes.findIndex((other) => String(other) === String(label));
  if (exact >= 0) return exact;
  const across = classes.findIndex(
    (other) => typeof other !== typeof label && spelledValue(other) === spelledValue(label),
  );
  if (across >= 0 || typeof label !== 'string') return across;
  const alike = classes.filter((other) => spellingKey(String(other)) === spellingKey(label));
  return alike.length === 1 ? classes.indexOf(alike[0]) : -1;
}

function spelledValue(label: Label): Label {
  if (typeof label !== 'string') return Number(label);
  return /^(?:true|false)$/i.test(label) ? Number(label.toLowerCase() === 'true') : parsePlainNumber(label);
}

export function labelsOf(data: Dataset): Label[] {
  if (data.y) return data.y;
  throw dataError(
    data.whyNoLabels ??
      aboutData(data, 'there are no labels. Pass { x, y }, with one label a row, or name their column with `label`.'),
  );
}

/** The rows that have a label, for measuring a model on a file in which some have none. */
export function labelledRows(data: Dataset): Dataset {
  const { someLabels, source, notices } = data;
  if (data.y || !someLabels) return data;
  const rows = range(someLabels.length).filter((row) => someLabels[row] !== undefined);
  const part = pickRows(data, rows);
  const notice = `${source} has ${counted(someLabels.length - rows.length, 'unlabelled row')} of ${someLabels.length}, which no figure counts.`;
  return { ...part, y: part.someLabels as Label[], notices: [...notices, notice] };
}
