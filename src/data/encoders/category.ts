import { isIndex, isTexts } from '../../base/checks.ts';
import { counted, describeColumn, describeValue, listed } from '../../base/messages.ts';
import { sum } from '../../base/vectors.ts';
import { isMissing } from '../cells/plain.ts';
import { usualSpellings } from '../cells/spellings.ts';
import { FIVE, holdersOf, ownersOf, protectedOwners } from '../five-rows/owners.ts';
import type { Column, TextColumn } from '../table.ts';
import { categoryCounts, spelledOut } from '../table.ts';
import type { Encoder } from './encoder.ts';
import type { HiddenNames } from './hidden-names.ts';
import { areHiddenNames, hiddenNamesOf, hiddenPlace, looseKey, placesOf, saltOf } from './hidden-names.ts';

export interface CategoryEncoding {
  readonly kind: 'category';
  /** Those with a column and a name of their own, sorted by code unit. */
  readonly categories: readonly string[];
  /** Those with a column but no name, which come next. */
  readonly hidden?: HiddenNames;
  /** Those of two to four rows that share the column `other`. Only the finer codes tell them apart. */
  readonly rare?: HiddenNames;
  /** The column of a missing value, and that of any other category; −1 for none. Theirs come last. */
  readonly gap: number;
  readonly other: number;
  /** Whether only the very spelling of a category is known. */
  readonly isExact?: boolean;
}

/** A category of fewer rows teaches little. A small table keeps rarer ones. */
export const leastRows = (rows: number): number => Math.min(FIVE, Math.ceil(rows / 10));

/** A text of this many words is a sentence: if five different rows share it, and if they do not. */
const [SHARED_SENTENCE, SENTENCE] = [7, 3];
/** A run of letters, or two in a script that puts no blanks between words. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|\p{L}\S*/gu;

type Lookup = (text: string, isFromNumber: boolean) => number | undefined;

const lookups = new WeakMap<CategoryEncoding, Lookup>();

/** Finds the column of a text: by its very spelling, or else by a like one. */
function lookupOf(encoding: CategoryEncoding): Lookup {
  const known = lookups.get(encoding);
  if (known) return known;
  const { categories, hidden } = encoding;
  const [exact, loose] = [placesOf(categories), placesOf(categories.map(looseKey))];
  const afterNames = (text: string, isLoose: boolean): number | undefined => {
    const place = hidden && hiddenPlace(hidden, text, isLoose);
    return place === undefined ? undefined : categories.length + place;
  };
  // As text, "1" is not the code "01"; only a cell that was read as a number has lost its spelling.
  const mayDiffer = (text: string): boolean =>
    /^(?:true|false)$/i.test(text) || !(encoding.isExact || /^0\d/.test(text));
  const lookup: Lookup = (text, isFromNumber) =>
    exact.get(text) ??
    afterNames(text, false) ??
    (isFromNumber || mayDiffer(text) ? (loose.get(looseKey(text)) ?? afterNames(text, true)) : undefined);
  lookups.set(encoding, lookup);
  return lookup;
}

/** For each text of the column, its category's place, if it has one. */
function knownPlaces(learnt: CategoryEncoding, column: Column, texts: readonly string[]): (number | undefined)[] {
  const lookup = lookupOf(learnt);
  return texts.map((text) => lookup(text, column.kind === 'number'));
}

interface CategoryCounts {
  readonly texts: readonly string[];
  /** The rows of each text, and those with none. */
  readonly counts: Float64Array;
  readonly gaps: number;
  /** The different rows of each. */
  readonly holders: Float64Array;
  /** Whether the table is large enough for the rule of five rows. */
  readonly keepsRule: boolean;
}

export function pooledCategories({ texts, counts, gaps, holders, keepsRule }: CategoryCounts): CategoryEncoding {
  const least = Math.max(keepsRule ? 2 : 1, leastRows(sum(counts) + gaps));
  const mayBeNamed = (code: number): boolean => {
    const words = texts[code].slice(0, 400).match(WORD)?.length ?? 0;
    if (holders[code] >= FIVE) return words < SHARED_SENTENCE;
    return isMissing(texts[code]) || (!keepsRule && words < SENTENCE);
  };
  const [categories, unnamed]: string[][] = [[], []];
  for (const [code, text] of texts.entries())
    if (counts[code] >= least) (mayBeNamed(code) ? categories : unnamed).push(text);
  const rare = texts.filter((_, code) => counts[code] < least && holders[code] >= 2);
  const hide = (some: string[]): HiddenNames =>
    hiddenNamesOf(some, saltOf(texts.filter((_, code) => counts[code] > 0)));
  const own = categories.length + unnamed.length;
  const other = counts.some((count) => count > 0 && count < least) ? own + Number(gaps > 0) : -1;
  return {
    kind: 'category',
    categories: categories.sort(),
    ...(unnamed.length > 0 && { hidden: hide(unnamed) }),
    ...(rare.length > 0 && { rare: hide(rare) }),
    gap: gaps > 0 ? own : other,
    other,
  };
}

/** A model keeps its notices, so this one quotes only the spellings of names that the model holds anyway. */
function noteMerges(learnt: CategoryEncoding, column: TextColumn, merged: string[], notices: string[]): void {
  const places = knownPlaces(learnt, column, merged);
  const named = merged.flatMap((text, at) => {
    const usual = learnt.categories[places[at] ?? -1];
    return usual === undefined ? [] : `${describeValue(text)} as ${describeValue(usual)}`;
  });
  const hidden = places.filter((place) => place !== undefined).length - named.length;
  if (hidden > 0) named.push(`${counted(hidden, 'spelling')} as that of a category with no stored name`);
  if (named.length > 0) notices.push(`In ${describeColumn(column.name)}, took ${listed(named)}.`);
}

const ownColumns = ({ categories, hidden }: CategoryEncoding): number =>
  categories.length + (hidden?.exact.length ?? 0);

/** Each row's category among the `count` that have a column, or with `withRare` a hash: −1 for a gap, and −2 for any other. */
export function knownCodes(
  learnt: CategoryEncoding,
  column: Column,
  withRare = false,
): { codes: Int32Array; count: number } {
  const { categories, codes } = spelledOut(column);
  const [count, rare] = [ownColumns(learnt), withRare ? learnt.rare : undefined];
  const places = knownPlaces(learnt, column, categories).map((place, code) => {
    const hashed = rare && (hiddenPlace(rare, categories[code], false) ?? hiddenPlace(rare, categories[code], true));
    return place ?? (hashed === undefined ? -2 : count + hashed);
  });
  return { codes: codes.map((code) => (code < 0 ? -1 : places[code])), count: count + (rare?.exact.length ?? 0) };
}

const widthOf = (learnt: CategoryEncoding): number => Math.max(ownColumns(learnt), learnt.gap + 1, learnt.other + 1);

export const categoryEncoder: Encoder<CategoryEncoding> = {
  fit(given, { data, labels = data.y, notices }) {
    const column = given as TextColumn;
    const texts = column.categories;
    const usual = usualSpellings(texts, column.codes, data.x, { skipped: column, labels, weights: data.weights });
    const codes = column.codes.map((code) => usual[code] ?? -1);
    const { counts, gaps } = categoryCounts({ ...column, codes }, data.weights);
    const owners = protectedOwners(data);
    const holders = holdersOf(codes, texts.length, owners ?? ownersOf(data));
    const learnt = pooledCategories({ texts, counts, gaps, holders, keepsRule: owners !== undefined });
    const spelt = categoryCounts(column, data.weights).counts;
    const merged = texts.filter((_, code) => spelt[code] > 0 && usual[code] !== code).sort();
    noteMerges(learnt, column, merged, notices);
    return learnt;
  },

  apply(learnt, column, { notices }) {
    const { gap, other } = learnt;
    const { categories, codes: given } = spelledOut(column);
    const known = knownPlaces(learnt, column, categories);
    const codes = new Int32Array(given.length);
    let [gaps, unseen] = [0, undefined as Set<number> | undefined];
    for (let row = 0; row < given.length; row++) {
      const code = given[row];
      const place = code < 0 ? gap : known[code];
      codes[row] = place ?? other;
      if (code < 0) gaps++;
      else if (place === undefined && other < 0) unseen = (unseen ?? new Set()).add(code);
    }
    if (unseen)
      notices.push(
        `Training never saw ${counted(unseen.size, 'value')} of ${describeColumn(column.name)}; encoded as zeros.`,
      );
    if (gaps > 0 && (gap < ownColumns(learnt) || gap === other)) {
      const name = describeColumn(column.name);
      const instead =
        gap < 0
          ? 'encoded as zeros'
          : gap === other
            ? 'taken as a rare category'
            : 'imputed with the commonest category';
      notices.push(`${name[0].toUpperCase()}${name.slice(1)} has ${counted(gaps, 'missing value')}, ${instead}.`);
    }
    const finer = (): { codes: Int32Array; count: number } => {
      const [{ rare }, width] = [learnt, widthOf(learnt)];
      if (!rare) return { codes, count: width };
      const places = categories.map((text, code) =>
        known[code] === undefined ? (hiddenPlace(rare, text, false) ?? hiddenPlace(rare, text, true) ?? -1) : -1,
      );
      const own = codes.slice();
      for (let row = 0; row < own.length; row++)
        if (given[row] >= 0 && places[given[row]] >= 0) own[row] = width + places[given[row]];
      return { codes: own, count: width + rare.exact.length };
    };
    return { codes, finer };
  },

  width: widthOf,
  names(learnt, name) {
    const own = [...learnt.categories, ...(learnt.hidden?.exact ?? []).map((hash) => `#${(hash >>> 0).toString(16)}`)];
    return Array.from(
      { length: widthOf(learnt) },
      (_, at) => `${name}=${own[at] ?? (at === learnt.other ? '(rare)' : '(missing)')}`,
    );
  },
  isValid: (learnt) =>
    isTexts(learnt.categories) &&
    [learnt.hidden, learnt.rare].every((names) => names === undefined || areHiddenNames(names)) &&
    [learnt.gap, learnt.other].every((index) => index === -1 || isIndex(index, ownColumns(learnt) + 2)),
};
