import { isIndex, isTexts } from '../../base/checks.ts';
import { counted, describeColumn } from '../../base/messages.ts';
import { largest } from '../../base/vectors.ts';
import { parsePlainNumber, spellingKey } from '../cells/plain.ts';
import { usualSpellings } from '../cells/spellings.ts';
import type { TextColumn } from '../table.ts';
import { categoryCounts, spelledOut } from '../table.ts';
import type { Encoder } from './encoder.ts';

export interface CategoryEncoding {
  readonly kind: 'category';
  /** Those with a column and a name of their own, sorted by code unit. */
  readonly categories: readonly string[];
  /** The column of a missing value, and that of any other category; −1 for none. Theirs come after the named ones. */
  readonly gap: number;
  readonly other: number;
  /** Whether only the very spelling of a category is known. */
  readonly isExact?: boolean;
}

/** A category of fewer rows teaches little, and its name could give a person away. A small table keeps rarer ones. */
const leastRows = (rows: number): number => Math.min(5, Math.ceil(rows / 10));

/** Tells 3.0 that it is 3, where that is all that differs. */
function looseKey(text: string): string | number {
  const value = parsePlainNumber(text.trim());
  return Number.isNaN(value) ? spellingKey(text) : value;
}

const lookups = new WeakMap<CategoryEncoding, [exact: Map<string, number>, loose: Map<string | number, number>]>();

function lookupOf(encoding: CategoryEncoding): NonNullable<ReturnType<typeof lookups.get>> {
  const entries = (): [string, number][] => encoding.categories.map((text, index) => [text, index]);
  const lookup = lookups.get(encoding) ?? [
    new Map(entries()),
    new Map(entries().map(([text, index]) => [looseKey(text), index])),
  ];
  lookups.set(encoding, lookup);
  return lookup;
}

/** `counts` are the rows of each of `texts`, and `gaps` those with none. */
export function pooledCategories(texts: readonly string[], counts: ArrayLike<number>, gaps: number): CategoryEncoding {
  const least = leastRows(Array.from(counts).reduce((total, count) => total + count, gaps));
  const categories = texts.filter((_, code) => counts[code] >= least).sort();
  const isPooled = texts.some((_, code) => counts[code] > 0 && counts[code] < least);
  const gap = gaps > 0 ? categories.length : -1;
  const other = isPooled ? categories.length + Number(gaps > 0) : -1;
  return { kind: 'category', categories, gap: gaps > 0 ? gap : other, other };
}

/** One column for every spelling, and the commonest for a gap. */
function publishedCategories({ categories: texts, codes }: TextColumn, weights?: Float64Array): CategoryEncoding {
  const totals = new Map<string, number>();
  for (const [row, code] of codes.entries())
    if (code >= 0) totals.set(texts[code], (totals.get(texts[code]) ?? 0) + (weights?.[row] ?? 1));
  const categories = [...totals.keys()].sort();
  const sizes = Float64Array.from(categories, (text) => totals.get(text) as number);
  return { kind: 'category', categories, gap: sizes.indexOf(largest(sizes)), other: -1, isExact: true };
}

const widthOf = ({ categories, gap, other }: CategoryEncoding): number =>
  Math.max(categories.length, gap + 1, other + 1);

export const categoryEncoder: Encoder<CategoryEncoding> = {
  fit(given, { data }) {
    const column = given as TextColumn;
    if (data.asPublished) return publishedCategories(column, data.weights);
    const { counts, gaps } = categoryCounts(column, data.weights);
    const merged = new Float64Array(counts.length);
    for (const [code, usual] of usualSpellings(column.categories, column.codes, data.x, column).entries())
      merged[usual] += counts[code];
    return pooledCategories(column.categories, merged, gaps);
  },

  apply(learnt, column, { notices }) {
    const { gap, other, isExact } = learnt;
    const { categories, codes: given } = spelledOut(column);
    const [exact, loose] = lookupOf(learnt);
    const known = categories.map((text) => {
      // As text, "1" is not the code "01"; only a cell that was read as a number has lost its spelling.
      const mayDiffer = column.kind === 'number' || /^(?:true|false)$/i.test(text) || !(isExact || /^0\d/.test(text));
      return exact.get(text) ?? (mayDiffer ? loose.get(looseKey(text)) : undefined);
    });
    const codes = given.map((code) => (code < 0 ? gap : (known[code] ?? other)));
    const name = describeColumn(column.name);
    const [unseen, gaps] = [
      new Set(given.filter((code) => code >= 0 && known[code] === undefined)),
      given.filter((code) => code < 0).length,
    ];
    if (unseen.size > 0 && other < 0)
      notices.push(`Training never saw ${counted(unseen.size, 'value')} of ${name}; encoded as zeros.`);
    if (gaps > 0 && (gap < learnt.categories.length || gap === other)) {
      const instead =
        gap < 0
          ? 'encoded as zeros'
          : gap === other
            ? 'taken as a rare category'
            : 'imputed with the commonest category';
      notices.push(`${name[0].toUpperCase()}${name.slice(1)} has ${counted(gaps, 'missing value')}, ${instead}.`);
    }
    return { codes };
  },

  width: widthOf,
  names: (learnt, name) =>
    Array.from(
      { length: widthOf(learnt) },
      (_, at) => `${name}=${learnt.categories[at] ?? (at === learnt.other ? '(rare)' : '(missing)')}`,
    ),
  isValid: ({ categories, gap, other }) =>
    isTexts(categories) && [gap, other].every((index) => index === -1 || isIndex(index, categories.length + 2)),
};
