import { dataError } from '../../base/errors.ts';
import { checkTableSize } from '../../base/limits.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeColumn } from '../../base/messages.ts';
import { concatenated, range } from '../../base/vectors.ts';
import type { Column, Table } from '../table.ts';
import { isEmpty, textsOf } from '../table.ts';
import { ColumnBuilder } from './column-builder.ts';

/** A table as its format gives it: names, cells and declared types. Nothing is guessed yet. */
export interface Source extends Provenance {
  readonly x: Table;
  readonly notices: string[];
  readonly isOutOfStep?: boolean;
  readonly weights?: Float64Array;
}

/** The rows of several files as one table. Their columns are matched by name. */
export function stacked(parts: readonly Source[], source: string): Source {
  if (parts.length === 1) return parts[0];
  const starts = [0];
  for (const { x } of parts) starts.push((starts.at(-1) as number) + x.shape[0]);
  const capacity = { source, rows: starts[parts.length], texts: 0 };
  const found = new Map<string, { cells: ColumnBuilder; first: Column; holders: Set<Source> }>();
  for (const [at, part] of parts.entries()) {
    for (const column of part.x.columns) {
      const own = found.get(column.name) ?? { cells: new ColumnBuilder(capacity), first: column, holders: new Set() };
      checkTableSize(source, capacity.rows, found.set(column.name, own).size);
      if (column.fault || isEmpty(own.first)) own.first = column;
      own.holders.add(part);
      const texts = textsOf(column);
      for (let row = 0; row < part.x.shape[0]; row++) {
        if (texts && texts.codes[row] >= 0)
          own.cells.setText(starts[at] + row, texts.categories[texts.codes[row]], true);
        else if (column.kind === 'number')
          own.cells.setNumber(starts[at] + row, column.values[row], column.decimals?.[row]);
      }
    }
  }
  const columns = Array.from(found, ([name, { cells, first, holders }], position): Column => {
    const lacking = parts.find((part) => !holders.has(part) && !part.x.ofRecords && part.x.shape[0] > 0);
    if (lacking && !first.role && !isEmpty(first))
      throw dataError(
        `${lacking.source} lacks ${describeColumn(name)}, which ${[...holders][0].source} has. Files that are one table need the same columns.`,
      );
    const { declared, role, fault } = first;
    const listsOf = ({ x }: Source): [string, readonly string[]][] => [
      ...(x.columns.find((column) => column.name === name)?.lists ?? []),
    ];
    return {
      ...cells.finish(name, position),
      declared,
      role,
      fault,
      lists: first.lists && new Map(parts.flatMap(listsOf)),
    };
  });
  const weightsOf = ({ weights, x }: Source): number[] => Array.from(weights ?? new Float64Array(x.shape[0]).fill(1));
  return {
    x: { ...parts[0].x, columns, shape: [capacity.rows, columns.length] },
    source,
    parts: parts.map((part, at) => ({
      source: part.source,
      lineWord: part.lines ? part.lineWord : 'row',
      start: starts[at],
    })),
    lines: concatenated(parts.map(({ lines, x }) => lines ?? range(x.shape[0]).map((row) => row + 1))),
    weights: parts.some(({ weights }) => weights) ? Float64Array.from(parts.flatMap(weightsOf)) : undefined,
    notices: parts.flatMap(({ notices }) => notices),
  };
}
