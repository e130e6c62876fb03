import { errorInData } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { columnArgument, describeColumn } from '../../base/messages.ts';
import { POWERS_OF_TEN } from '../cells/numbers.ts';
import type { Table } from '../table.ts';
import type { Field } from './fields.ts';
import { Fields } from './fields.ts';

// Arrow's types, which Parquet shares.

interface ArrowType {
  readonly typeId: number;
  readonly unit?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly children?: readonly { readonly type: ArrowType }[] | null;
}

/** A table of the packages apache-arrow or flechette, as DuckDB gives it. */
export interface ArrowTableLike {
  readonly numRows: number;
  readonly schema: {
    readonly fields: readonly { readonly name: string; readonly type: unknown }[];
    readonly metadata?: ReadonlyMap<string, string> | null;
  };
  getChildAt(index: number): Iterable<unknown> | null;
}

/** As in Arrow's Schema.fbs. */
const [FLOAT, DECIMAL, DATE, TIME, TIMESTAMP, INTERVAL] = [3, 7, 8, 9, 10, 11];

export const clockText = (milliseconds: number): string =>
  new Date(milliseconds).toJSON()?.slice(11, -1).replace('.000', '') ?? '';

/** The shortest decimal that single precision stores so, which is what a CSV of the same table holds. */
export function asWritten(value: unknown): unknown {
  if (typeof value !== 'number' || value === 0 || !Number.isFinite(value)) return value;
  const whole = Math.floor(Math.log10(Math.abs(value))) + 1;
  for (let digits = 6; digits <= 9; digits++) {
    const scale = POWERS_OF_TEN[digits - whole];
    const short = scale ? Math.round(value * scale) / scale : Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

export function markUnreadable(field: Field, type: string, place: Provenance): void {
  const remedy = `Convert it to a number, or leave it out with \`ignore: ${columnArgument(field.name)}\`.`;
  field.fault = errorInData(
    place,
    `${describeColumn(field.name)} holds ${type}, which cannot be read. ${remedy}`,
  ).message;
}

/** Marks the columns that were a data frame's index. */
export function withIndex(table: Table, names: unknown): Table {
  const index = [names].flat();
  return {
    ...table,
    columns: table.columns.map((column) => (index.includes(column.name) ? { ...column, role: 'id' } : column)),
  };
}

export const pandasIndex = (metadata = '{}'): unknown => JSON.parse(metadata).index_columns;

function converterOf({ typeId, unit = 0, precision, children }: ArrowType): Field['convert'] {
  if (typeId === DATE || typeId === TIMESTAMP) return (time) => new Date(Number(time));
  if (typeId === TIME) return (time) => clockText((1000 * Number(time)) / 1000 ** unit);
  if (typeId === FLOAT && precision === 1) return asWritten;
  return children?.length === 1 ? converterOf(children[0].type) : undefined;
}

export function tableOfArrow(arrow: ArrowTableLike, place: Provenance = {}): Table {
  const fields = new Fields(arrow.numRows, place, true);
  for (const [at, { name, type: given }] of arrow.schema.fields.entries()) {
    const [field, type] = [fields.field(name), given as ArrowType];
    field.convert = converterOf(type);
    if (type.typeId === INTERVAL) markUnreadable(field, 'intervals', place);
    let row = 0;
    for (const value of (!field.fault && arrow.getChildAt(at)) || []) {
      // apache-arrow gives a decimal as its digits, without the point.
      const isUnscaled = type.typeId === DECIMAL && ArrayBuffer.isView(value);
      fields.put(field, row++, isUnscaled ? Number(`${value}e${-(type.scale ?? 0)}`) : value);
    }
  }
  return withIndex(fields.table(), pandasIndex(arrow.schema.metadata?.get('pandas')));
}
