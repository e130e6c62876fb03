import { spellingKey } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import { pooledCategories } from '../encoders/category.ts';
import type { SparseFeatures } from '../features.ts';
import { holdersOf, ownersOf } from '../five-rows/owners.ts';
import { rounded } from '../five-rows/rounding.ts';
import type { Table } from '../table.ts';
import { categoryCounts, isTable, spelledOut } from '../table.ts';
import { matchColumns } from './match.ts';
import { isExact, type Scale } from './scaling.ts';
import type { Preparation } from './shape.ts';
import { withLayout } from './shape.ts';

// A preparation that was fitted on a sample of a file, and what the file's other parts add to it.

/** Counts the categories of every part, so that one which the sample lacks is learnt too. Copies are known within a part. */
export class CategoryTally {
  readonly #first: Preparation;
  /** By input column. `usual` gives the spelling to count under, by `spellingKey`. */
  readonly #tallies = new Map<
    number,
    { counts: Map<string, [rows: number, holders: number]>; usual: Map<string, string>; gaps: number }
  >();

  constructor(first: Preparation) {
    this.#first = first;
    for (const encoding of first.encodings) {
      if (encoding.kind !== 'category') continue;
      const { column, categories } = encoding;
      this.#tallies.set(column, {
        counts: new Map(categories.map((text) => [text, [0, 0]])),
        usual: new Map(categories.map((text) => [spellingKey(text), text])),
        gaps: 0,
      });
    }
  }

  add(data: Dataset): void {
    const columns = matchColumns(this.#first, data.x as Table, data);
    const owners = ownersOf(data);
    for (const [at, tally] of this.#tallies) {
      const column = spelledOut(columns[at]);
      const { counts, gaps } = categoryCounts(column, data.weights);
      const holders = holdersOf(column.codes, counts.length, owners);
      tally.gaps += gaps;
      for (const [code, given] of column.categories.entries()) {
        if (!tally.usual.has(spellingKey(given))) tally.usual.set(spellingKey(given), given);
        const text = tally.counts.has(given) ? given : (tally.usual.get(spellingKey(given)) as string);
        const [rows, different] = tally.counts.get(text) ?? [0, 0];
        tally.counts.set(text, [rows + counts[code], different + holders[code]]);
      }
    }
  }

  preparation(): Preparation {
    const encodings = this.#first.encodings.map((encoding) => {
      const tally = this.#tallies.get(encoding.column);
      if (!tally) return encoding;
      const [counts, holders] = [0, 1].map((part) => Float64Array.from(tally.counts.values(), (both) => both[part]));
      const texts = [...tally.counts.keys()];
      return {
        column: encoding.column,
        ...pooledCategories({ texts, counts, gaps: tally.gaps, holders, keepsRule: true }),
      };
    });
    return withLayout({ ...this.#first, encodings });
  }
}

/**
 * A sparse file's width is that of its widest part. A column that has not varied so far takes its scale from `data`,
 * which leaves the earlier parts as they are, since it was 0 in them.
 */
export function widened(preparation: Preparation, data: Dataset, scale: Scale): Preparation {
  const x = data.x as Table | SparseFeatures;
  const width = preparation.firstIndex === undefined ? preparation.width : Math.max(preparation.width, x.shape[1]);
  if (!preparation.divisor) return { ...preparation, width };
  const divisor = new Float64Array(width).fill(Number.POSITIVE_INFINITY);
  divisor.set(preparation.divisor);
  const reach = new Map<number, number>();
  const see = (column: number, value: number): void => {
    const distance =
      divisor[column] === Number.POSITIVE_INFINITY ? Math.abs(value - (preparation.shift?.[column] ?? 0)) : 0;
    if (distance > Math.max(reach.get(column) ?? 0, 1e-12 * Math.abs(value))) reach.set(column, distance);
  };
  if (!isTable(x)) for (const [at, index] of x.indices.entries()) see(index, x.data[at]);
  else {
    for (const [at, column] of matchColumns(preparation, x, data).entries()) {
      if (column.kind === 'number' && divisor[at] === Number.POSITIVE_INFINITY)
        for (const value of column.values) see(at, value);
    }
  }
  for (const [column, distance] of reach)
    divisor[column] = isExact(scale) || distance === 1 ? distance : rounded(distance, distance / 2, 1);
  return { ...preparation, width, divisor };
}
