import { errorInCell, errorInRow } from '../../base/errors.ts';
import { checkTableSize } from '../../base/limits.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue, positionalName } from '../../base/messages.ts';
import { isoText } from '../cells/dates.ts';
import { type Cell, tidyCell } from '../cells/numbers.ts';
import type { Column, Table } from '../table.ts';
import { isEmpty } from '../table.ts';
import { LIST_JOINT } from '../tags.ts';
import type { Capacity } from './column-builder.ts';
import { ColumnBuilder } from './column-builder.ts';

const DEEPEST = 16;

/** Starts a key that is a whole number, which JavaScript would otherwise move to the front of its object. */
export const KEY_MARK = '\0';

/** One distinct name a column: a repeat becomes `name.1`, and a gap `column 3`. */
export function distinctNames(header: readonly Cell[], width: number): string[] {
  const given = Array.from(
    { length: width },
    (_, j) => String(header[j] ?? '').replace(/\s+/g, ' ') || positionalName(j),
  );
  const taken = new Set(given);
  const repeats = new Map<string, number>();
  return given.map((name) => {
    let suffix = repeats.get(name) ?? 0;
    while (suffix > 0 && taken.has(`${name}.${suffix}`)) suffix++;
    repeats.set(name, suffix + 1);
    return suffix === 0 ? name : `${name}.${suffix}`;
  });
}

/** A key of some records, or a column of a typed file, with whatever is nested in it. */
export interface Field {
  readonly name: string;
  readonly cells: ColumnBuilder;
  /** Whether its source declares its types, so that a string is no number. */
  readonly isTyped: boolean;
  /** What a value is to be read as, such as a count of days as a date. */
  convert?: (value: never) => unknown;
  inner?: Map<string | number, Field>;
  declared?: Column['declared'];
  lists?: Map<string, string[]>;
  fault?: string;
}

/** Turns JavaScript values into columns. A nested object's keys become `outer.inner`, and a list of numbers `key.0`, `key.1` and so on. */
export class Fields {
  readonly #place: Provenance;
  readonly #capacity: Capacity;
  readonly #root: Field;
  #count = 0;

  constructor(rows: number, place: Provenance, isTyped = false) {
    this.#place = place;
    this.#capacity = { source: place.source, rows, texts: 0 };
    this.#root = { name: '', cells: new ColumnBuilder(this.#capacity), isTyped };
  }

  field(key: string | number, outer: Field = this.#root): Field {
    outer.inner ??= new Map();
    let field = outer.inner.get(key);
    if (field) return field;
    checkTableSize(this.#place.source, this.#capacity.rows, ++this.#count);
    const own = typeof key === 'string' && key[0] === KEY_MARK ? key.slice(1) : String(key);
    const name = outer === this.#root ? own : `${outer.name}.${own}`;
    field = { name, cells: new ColumnBuilder(this.#capacity), isTyped: outer.isTyped, convert: outer.convert };
    outer.inner.set(key, field);
    return field;
  }

  put(field: Field, row: number, given: unknown, depth = 0): void {
    if (given === null || given === undefined) return;
    const value = field.convert && typeof given !== 'object' ? field.convert(given as never) : given;
    if (typeof value === 'number') {
      if (Number.isFinite(value)) field.cells.setNumber(row, value);
      else if (!Number.isNaN(value)) field.cells.setText(row, String(value));
    } else if (typeof value === 'object') this.#putObject(field, row, value as object, depth);
    else if (typeof value === 'function' || typeof value === 'symbol') {
      const problem = `expected a number, text, a boolean or a date but found ${describeValue(value)}.`;
      field.fault ??= errorInCell(this.#place, row, field.name, problem).message;
    } else {
      const isString = field.isTyped && typeof value === 'string';
      if (isString) field.declared = 'strings';
      else if (typeof value === 'boolean' && !this.#place.source) field.declared = 'booleans';
      field.cells.setText(row, String(value), isString);
    }
  }

  #putTexts(field: Field, row: number, items: string[]): void {
    const joined = items.join(LIST_JOINT);
    field.lists ??= new Map();
    if (items.some((item) => item.includes(',') || item.trim() === '')) field.lists.set(tidyCell(joined), items);
    this.put(field, row, joined);
  }

  #putObject(field: Field, row: number, value: object, depth: number): void {
    if (depth > DEEPEST) throw errorInRow(this.#place, row, `it is nested more than ${DEEPEST} deep. Flatten it.`);
    const putEach = (entries: Iterable<[string | number, unknown]>): void => {
      for (const [key, item] of entries) this.put(this.field(key, field), row, item, depth + 1);
    };
    if (value instanceof Date) field.cells.setText(row, isoText(value.getTime()));
    else if (value instanceof Map) putEach(value);
    else if (typeof Object(value).toJSON === 'function') this.put(field, row, Object(value).toJSON(), depth + 1);
    else if (Symbol.iterator in value) {
      const items = Array.from(value as Iterable<unknown>);
      if (items.every((item) => typeof item === 'string')) this.#putTexts(field, row, items);
      else putEach(items.entries());
    } else if (typeof value.toString === 'function' && value.toString() !== '[object Object]')
      // Decimals, ids and dates of database drivers are objects that spell themselves.
      field.cells.setText(row, value.toString());
    else putEach(Object.entries(value));
  }

  table(): Table {
    const columns: Column[] = [];
    let mayClash = false;
    const add = ({ name, cells, inner, declared, lists, fault }: Field): void => {
      const column = cells.finish(name, columns.length);
      if (!inner || !isEmpty(column))
        columns.push(declared || lists || fault ? { ...column, declared, lists, fault } : column);
      mayClash ||= name === '' || inner !== undefined;
      if (inner) for (const field of inner.values()) add(field);
    };
    for (const field of this.#root.inner?.values() ?? []) add(field);
    const names =
      mayClash &&
      distinctNames(
        columns.map(({ name }) => name),
        columns.length,
      );
    return {
      columns: names ? columns.map((column, at) => ({ ...column, name: names[at] })) : columns,
      shape: [this.#capacity.rows, columns.length],
      named: true,
    };
  }
}
