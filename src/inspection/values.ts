import { positionalName } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import { isSparse } from '../data/matrix.ts';
import { groupColumnOf, matchColumns } from '../data/preparation/match.ts';
import { inputName, type Preparation } from '../data/preparation/shape.ts';
import { type Column, cellText, isTable } from '../data/table.ts';

/** A cell as the model read it. Null is a gap. */
export type Value = string | number | null;

/** The name of the group whose values have offsets of their own, if there is one. */
export const groupName = ({ schema }: Preparation): string | undefined =>
  schema?.find(({ hasOffsets }) => hasOffsets)?.name;

function valueIn(column: Column, row: number): Value {
  if (column.kind === 'text') return cellText(column, row);
  return Number.isNaN(column.values[row]) ? null : column.values[row];
}

/** Gives a row's cells by the names that the model has for their columns. */
export function valuesIn(preparation: Preparation, data: Dataset): (row: number) => (name: string) => Value {
  const { x } = data;
  if (isTable(x)) {
    const inputs = matchColumns(preparation, x, data);
    const columns = new Map(inputs.map((column, input) => [inputName(preparation, input), column]));
    const group = groupColumnOf(preparation.schema, x);
    if (group) columns.set(groupName(preparation) as string, group);
    return (row) => (name) => (columns.has(name) ? valueIn(columns.get(name) as Column, row) : null);
  }
  const shift =
    isSparse(x) && 'firstIndex' in x ? (x.firstIndex ?? 1) - (preparation.firstIndex ?? x.firstIndex ?? 1) : 0;
  const isNamed = !preparation.used && x.shape[1] === preparation.width;
  const nameOf = (position: number): string => (isNamed ? inputName(preparation, position) : positionalName(position));
  return (row) => {
    const [from, to] = isSparse(x) ? [x.indptr[row], x.indptr[row + 1]] : [row * x.shape[1], (row + 1) * x.shape[1]];
    const cells = new Map<string, Value>();
    for (let at = from; at < to; at++)
      cells.set(nameOf(isSparse(x) ? x.indices[at] + shift : at - from), Number.isNaN(x.data[at]) ? null : x.data[at]);
    return (name) => (cells.has(name) ? (cells.get(name) as Value) : isSparse(x) ? 0 : null);
  };
}
