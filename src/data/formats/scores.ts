import { dataError, errorInCell } from '../../base/errors.ts';
import { counted, describeColumn, describeValue, listed, positionalName } from '../../base/messages.ts';
import { sortedClasses } from '../../margin/classes.ts';
import { isNumeric, parseNumber } from '../cells/numbers.ts';
import { findAcrossTypes } from '../classes.ts';
import { cellText } from '../table.ts';
import type { Label } from '../types.ts';
import { findColumn, positionOfName } from './column-list.ts';
import { labelsFrom } from './labels.ts';
import type { FileOptions } from './options.ts';
import type { TableSource } from './source.ts';
import { weightsFrom } from './table-dataset.ts';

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

export function scoresFromTable(table: TableSource, { label, weightColumn }: FileOptions = {}): ScoredLabels {
  const { source, names } = table;
  const labelAt = label === undefined ? positionOfName(table, 'label') : findColumn(table, label, '`label`');
  if (labelAt < 0) throw dataError(`${source} has the columns ${listed(names.map(describeValue))}. ${EXPECTED}`);
  if (table.rows === 0) throw dataError(`${source} has a header but no rows of data.`);
  const { y: labels, whyNoLabels = '' } = labelsFrom(table, { label: labelAt }, {});
  if (!labels) throw dataError(whyNoLabels.replace(', or name another column with `label`', ''));
  const seen = sortedClasses(labels);

  const weightAt = weightColumn === undefined ? -1 : findColumn(table, weightColumn, '`weightColumn`');
  const weights = weightAt < 0 ? undefined : weightsFrom(table.column(weightAt, 'auto'), table);
  const common = { source, labels, weights, notices: table.notices };

  const scoreAt = positionOfName(table, 'score');
  if (scoreAt >= 0) return { ...common, classes: twoClasses(seen, source), scores: [...scoreColumn(table, scoreAt)] };

  const positionOf = new Map<Label, number>();
  const unused: string[] = [];
  for (const [position, name] of names.entries()) {
    if (position === labelAt || position === weightAt || name === positionalName(position)) continue;
    const label = classNamedBy(name, seen);
    if (label === undefined) unused.push(describeColumn(name));
    else positionOf.set(label, position);
  }
  if (unused.length > 0) table.notices.push(`Did not use ${listed(unused)} of ${source}: no class has such a name.`);
  const unscored = seen.filter((label) => !positionOf.has(label));
  if (unscored.length > 0)
    throw dataError(`${source} has no column for ${listed(unscored.map(describeValue))}. ${EXPECTED}`);
  if (positionOf.size < 2) throw dataError(`${source} has scores for only one class. ${EXPECTED}`);
  const classes = sortedClasses([...positionOf.keys()]);
  const columns = classes.map((label) => scoreColumn(table, positionOf.get(label) as number));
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

function scoreColumn(table: TableSource, position: number): Float64Array {
  const column = table.column(position, 'auto');
  if (column.kind === 'number' && !column.values.includes(Number.NaN)) return column.values;
  const words = table.column(position, 'literal');
  const cells = Array.from({ length: table.rows }, (_, row) => cellText(words, row) ?? '');
  const row = Math.max(
    0,
    cells.findIndex((cell) => !isNumeric(cell)),
  );
  throw errorInCell(
    table,
    row,
    column.name,
    `expected a finite score but found ${describeValue(cells[row])}. Correct it, or remove the row.`,
  );
}
