import { sortedClasses } from '../../margin/classes.ts';
import { findAcrossTypes } from '../classes.ts';
import { InputError } from '../errors.ts';
import { hasIdName } from '../identifiers.ts';
import { counted, describeColumn, describeRow, describeValue, listed, positionalName } from '../messages.ts';
import { cellText } from '../table.ts';
import type { Label } from '../types.ts';
import { positionOfName } from './column-list.ts';
import { isNumeric, parseNumber } from './numbers.ts';
import type { TableSource } from './source.ts';
import { labelsFrom } from './table-dataset.ts';

/** Any classifier's scores beside the true labels. */
export interface ScoredLabels {
  labels: Label[];
  /** Sorted. */
  classes: Label[];
  /** One number a row, positive for the second class; or one a class, in the order of `classes`. */
  scores: number[] | number[][];
}

const EXPECTED =
  'A scores file has a "label" column and either a "score" column or one column a class, named after it.';

export function scoresFromTable(table: TableSource): ScoredLabels {
  const { source, names } = table;
  const labelAt = positionOfName(table, 'label');
  if (labelAt < 0) throw new InputError(`${source} has the columns ${listed(names.map(describeValue))}. ${EXPECTED}`);
  if (table.rows === 0) throw new InputError(`${source} has a header but no rows of data.`);
  const { y: labels, whyNoLabels = '' } = labelsFrom(table.column(labelAt, 'auto'), table, {});
  if (!labels) throw new InputError(whyNoLabels.replace(', or name another column with --label', ''));
  const seen = sortedClasses(labels);

  const scoreAt = positionOfName(table, 'score');
  if (scoreAt >= 0) return { labels, classes: twoClasses(seen, source), scores: [...scoreColumn(table, scoreAt)] };

  const positionOf = new Map<Label, number>();
  for (const [position, name] of names.entries()) {
    if (position === labelAt || name === positionalName(position)) continue;
    const known = findAcrossTypes(name, seen);
    if (known >= 0) positionOf.set(seen[known], position);
    // A class may have scores and no rows.
    else if (typeof seen[0] === 'number' && isNumeric(name)) positionOf.set(parseNumber(name, '.'), position);
    else if (typeof seen[0] === 'string' && !hasIdName(name) && table.column(position, 'auto').kind === 'number') {
      positionOf.set(name, position);
    }
  }
  const unscored = seen.filter((label) => !positionOf.has(label));
  if (unscored.length > 0)
    throw new InputError(`${source} has no column for ${listed(unscored.map(describeValue))}. ${EXPECTED}`);
  if (positionOf.size < 2) throw new InputError(`${source} has scores for only one class. ${EXPECTED}`);
  const classes = sortedClasses([...positionOf.keys()]);
  const columns = classes.map((label) => scoreColumn(table, positionOf.get(label) as number));
  return { labels, classes, scores: labels.map((_, row) => columns.map((column) => column[row])) };
}

function twoClasses(seen: Label[], source: string): Label[] {
  if (seen.length === 2) return seen;
  throw new InputError(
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
  throw new InputError(
    `${describeRow(table, row)}, ${describeColumn(column.name)}: expected a finite score but found ` +
      `${describeValue(cells[row])}. Correct it, or remove the row.`,
  );
}
