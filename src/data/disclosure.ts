import type { Dataset } from './dataset.ts';
import { hasIdName } from './identifiers.ts';
import type { Preparation } from './preparation/shape.ts';
import { type Column, isTable, type Table } from './table.ts';

// What of a user's table may leave the process. Reports need no rule of their own: they are drawn from models, which
// never see a column that is not in use, and from notices, which quote no such cell.

/** It keeps a column's place, by which the unnamed columns after it are called, and nothing else. */
function blanked({ position }: Column, rows: number): Column {
  return { kind: 'text', name: '', position, categories: [], codes: new Int32Array(rows).fill(-1) };
}

function tableInUse(table: Table, training: Dataset['x']): Table {
  if (table.leftOut)
    return {
      ...table,
      columns: table.columns.map((column) =>
        table.leftOut?.[column.position] ? blanked(column, table.shape[0]) : column,
      ),
    };
  if (!table.setAside) return table;
  const needed = new Set(isTable(training) ? training.columns.map(({ name }) => name) : []);
  const columns = table.setAside.columns.map((column) =>
    needed.has(column.name) ? column : blanked(column, table.shape[0]),
  );
  return { ...table, setAside: { ...table.setAside, columns } };
}

/**
 * What another machine needs in order to train on `data`, or to test on it a model of `training`. The fields are
 * listed one by one, so that a new one stays here until it is added.
 */
export function columnsInUse(data: Dataset, training: Dataset = data): Dataset {
  const { x, y, weights, groups, times, asPublished, labelName, image, source, lines, lineWord, origin, originRows } =
    data;
  const place = { source, lines, lineWord, origin, originRows };
  return {
    x: isTable(x) ? tableInUse(x, training.x) : x,
    y,
    weights,
    groups,
    times,
    asPublished,
    labelName,
    image,
    notices: [],
    ...place,
  };
}

/** The columns of a file that are not features, label or weights. */
export interface UnusedColumns {
  columns: readonly Column[];
  /** By position: those that the user left out, and those that the user asked to keep. */
  ignored: ReadonlySet<number>;
  kept: ReadonlySet<number>;
  /** The position of the file's first column. */
  first: number;
}

/**
 * The column that names the rows of a prediction. An ignored one never does. The first column does only if training
 * took it for an id or ignored nothing, since a model does not record the names of what was ignored.
 */
export function leadingColumn({ columns, ignored, kept, first }: UnusedColumns, like: Preparation): Column | undefined {
  const shown = columns.filter(({ position }) => !ignored.has(position));
  const mayLead = ({ name, position }: Column): boolean => position === first && (like.onlyIds?.includes(name) ?? true);
  return (
    shown.find(({ position }) => kept.has(position)) ??
    shown.find((column) => hasIdName(column.name) || mayLead(column))
  );
}
