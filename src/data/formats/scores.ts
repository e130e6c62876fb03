import { dataError, errorInCell } from '../../base/errors.ts';
import { counted, describeColumn, describeValue, listed, positionalName } from '../../base/messages.ts';
import { sortedClasses } from '../../margin/classes.ts';
import { isNumeric, parseNumber } from '../cells/numbers.ts';
import { findAcrossTypes } from '../classes.ts';
import { weightsFrom } from '../schema/apply.ts';
import { columnNamed, findColumn } from '../schema/column-list.ts';
import { numberKind } from '../schema/kinds.ts';
import { labelsFrom } from '../schema/labels.ts';
import { type Sheet, typed } from '../schema/typing.ts';
import type { Source } from '../sources/source.ts';
import { type Column, cellsOf, cellText } from '../table.ts';
import type { Label } from '../types.ts';
import type { FileOptions } from './options.ts';

/** Any classifier's scores beside the true labels. */
export interface ScoredLabels {
  source: string;
  labels: Label[];
  /** Sorted. */
  classes: Label[];
  /** One number a row, or one a class, in the order of `classes`. */
  scores: number[] | number[][];
  weights?: Float64Array;
  notices: string[];
}

const EXPECTED =
  'A scores file has a "label" column and either a "score" column or one column a class, named after it.';

export function scoresFromTable(given: Source, { label, weightColumn, decimal }: FileOptions = {}): ScoredLabels {
  const table = { ...given, decimal };
  const { source = '', x } = table;
  const labelColumn = label === undefined ? columnNamed(x.columns, 'label') : findColumn(table, label, 'label');
  if (!labelColumn)
    throw dataError(
      `${source} has the columns ${listed(x.columns.map(({ name }) => describeValue(name)))}. ${EXPECTED}`,
    );
  if (x.shape[0] === 0) throw dataError(`${source} has a header but no rows of data.`);
  const { y: labels, whyNoLabels = '' } = labelsFrom(labelColumn, table);
  if (!labels) throw dataError(whyNoLabels);
  const seen = sortedClasses(labels);

  const weight = weightColumn === undefined ? undefined : findColumn(table, weightColumn, 'weightColumn');
  const common = { source, labels, weights: weight && weightsFrom(weight, table), notices: table.notices };
  const score = columnNamed(x.columns, 'score');
  if (score) return { ...common, classes: twoClasses(seen, source), scores: [...scoresIn(score, table)] };

  const columnOf = new Map<Label, Column>();
  const unused: string[] = [];
  for (const column of x.columns) {
    if (column === labelColumn || column === weight || column.name === positionalName(column.position)) continue;
    const label = classNamedBy(column.name, seen);
    if (label === undefined) unused.push(describeColumn(column.name));
    else columnOf.set(label, column);
  }
  if (unused.length > 0) table.notices.push(`Did not use ${listed(unused)} of ${source}: no class has such a name.`);
  const unscored = seen.filter((label) => !columnOf.has(label));
  if (unscored.length > 0)
    throw dataError(`${source} has no column for ${listed(unscored.map(describeValue))}. ${EXPECTED}`);
  if (columnOf.size < 2) throw dataError(`${source} has scores for only one class. ${EXPECTED}`);
  const classes = sortedClasses([...columnOf.keys()]);
  const columns = classes.map((label) => scoresIn(columnOf.get(label) as Column, table));
  return { ...common, classes, scores: labels.map((_, row) => columns.map((column) => column[row])) };
}

/** A class that no row has is known only by a number's name among numbers, or by the name `score_CLASS`. */
function classNamedBy(column: string, seen: readonly Label[]): Label | undefined {
  const name = findAcrossTypes(column, seen) < 0 ? column.replace(/^score_/, '') : column;
  const known = findAcrossTypes(name, seen);
  if (known >= 0) return seen[known];
  if (typeof seen[0] === 'number') return isNumeric(name) ? parseNumber(name, '.') : undefined;
  return name === column ? undefined : name;
}

function twoClasses(seen: Label[], source: string): Label[] {
  if (seen.length === 2) return seen;
  throw dataError(
    `${source}: one "score" column needs exactly two classes, but there ${seen.length === 1 ? 'is' : 'are'} ` +
      `${counted(seen.length, 'label')} (${listed(seen.map(describeValue))}). Give one column a class, named after it.`,
  );
}

function scoresIn(column: Column, table: Sheet): Float64Array {
  const kind = numberKind(column, table);
  const scores = kind?.kind === 'number' ? (cellsOf(typed(column, kind, table)) as Float64Array) : undefined;
  if (scores && !scores.includes(Number.NaN)) return scores;
  const row = Math.max(
    0,
    cellsOf(column).findIndex((_, at) => !isNumeric(cellText(column, at) ?? '')),
  );
  const problem = `expected a finite score but found ${describeValue(cellText(column, row) ?? '')}. Correct it, or remove the row.`;
  throw errorInCell(table, row, column.name, problem);
}
