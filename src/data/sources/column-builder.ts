import { limitError } from '../../base/errors.ts';
import { MAX_TEXTS } from '../../base/limits.ts';
import { pick } from '../../base/vectors.ts';
import type { Cell } from '../cells/numbers.ts';
import { scanNumber, scanned, tidyCell } from '../cells/numbers.ts';
import type { Column, Texts } from '../table.ts';
import { gather } from '../table.ts';

/** What the columns of one source share: its name, the most rows, and how many different texts they hold so far. */
export interface Capacity {
  readonly source?: string;
  readonly rows: number;
  texts: number;
}

/** Gathers one column's cells. A plain number takes 8 bytes and never becomes a string; any other text is kept once. */
export class ColumnBuilder {
  readonly #capacity: Capacity;
  #values: Float64Array | undefined;
  #decimals: Uint8Array | undefined;
  /** From 1, so that the pages of a column which has text only in its header are never touched. */
  #codes: Int32Array | undefined;
  #codeOf: Map<string, number> | undefined;
  readonly #texts: string[] = [];

  constructor(capacity: Capacity) {
    this.#capacity = capacity;
  }

  setNumber(row: number, value: number, decimals = 0): void {
    this.#values ??= new Float64Array(this.#capacity.rows).fill(Number.NaN);
    this.#values[row] = value;
    if (decimals === 0) return;
    this.#decimals ??= new Uint8Array(this.#capacity.rows);
    this.#decimals[row] = decimals;
  }

  /** A cell of a CSV. One that is declared a string is no number. */
  setText(row: number, given: string, isString = false): void {
    let code = this.#codeOf?.get(given);
    if (code === undefined) {
      const text = tidyCell(given);
      if (text === '') return;
      if (!isString && scanNumber(text, 0) === text.length) {
        this.setNumber(row, scanned[0], scanned[1]);
        return;
      }
      code = this.#intern(text);
    }
    this.#codes ??= new Int32Array(this.#capacity.rows);
    this.#codes[row] = code;
  }

  #intern(text: string): number {
    this.#codeOf ??= new Map();
    const known = this.#codeOf.get(text);
    if (known) return known;
    const { source = 'The data' } = this.#capacity;
    if (++this.#capacity.texts > MAX_TEXTS)
      throw limitError(`${source} has more than a table's limit of ${MAX_TEXTS} different texts. Use fewer rows.`);
    this.#codeOf.set(text, this.#texts.push(text));
    return this.#texts.length;
  }

  cell(row: number): Cell {
    if (this.#codes?.[row]) return this.#texts[this.#codes[row] - 1];
    return this.#values && !Number.isNaN(this.#values[row]) ? this.#values[row] : '';
  }

  /** The column of the ascending `rows`, by default all. It keeps no text of the others. */
  finish(name: string, position: number, rows?: Int32Array): Column {
    const count = rows?.length ?? this.#capacity.rows;
    const texts = this.#textsOf(count, rows);
    const isRun = rows && rows[count - 1] - rows[0] === count - 1;
    let values = this.#values;
    if (values && rows) values = isRun ? values.subarray(rows[0], rows[0] + count) : pick(values, rows);
    if (texts && !values?.some((value) => !Number.isNaN(value))) return { kind: 'text', name, position, ...texts };
    values ??= new Float64Array(count).fill(Number.NaN);
    const decimals = rows ? this.#decimals && gather(this.#decimals, rows, new Uint8Array(count)) : this.#decimals;
    return { kind: 'number', name, position, values, texts, decimals };
  }

  #textsOf(count: number, rows?: Int32Array): Texts | undefined {
    const given = this.#codes;
    if (!given) return undefined;
    const [categories, renumbered]: [string[], Int32Array] = [[], new Int32Array(this.#texts.length + 1)];
    let codes: Int32Array | undefined;
    for (let at = 0; at < count; at++) {
      const code = given[rows ? rows[at] : at];
      if (code === 0) continue;
      codes ??= new Int32Array(count).fill(-1);
      renumbered[code] ||= categories.push(this.#texts[code - 1]);
      codes[at] = renumbered[code] - 1;
    }
    return codes && { categories, codes };
  }
}
