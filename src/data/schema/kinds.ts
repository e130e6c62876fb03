import { errorInCell } from '../../base/errors.ts';
import { columnArgument, describeValue } from '../../base/messages.ts';
import { sum } from '../../base/vectors.ts';
import { asDates } from '../cells/dates.ts';
import { isNumeric } from '../cells/numbers.ts';
import { isInfinite, isMissing, isMissingNumber, parsePlainNumber } from '../cells/plain.ts';
import { MAGNITUDES, parseQuantity } from '../cells/quantities.ts';
import type { Column, TextColumn } from '../table.ts';
import { categoryCounts, cellText, distinctCount, textsOf } from '../table.ts';
import { hasCodeName } from './names.ts';
import type { ColumnSchema, DateOrder, Reading } from './schema.ts';
import type { Sheet } from './typing.ts';
import { asText, decimalMarkOf } from './typing.ts';

/** A column's kind. With a `fault` it cannot be a feature until the user has settled that. */
export interface Kind extends Reading, Pick<ColumnSchema, 'reason' | 'overruledBy'> {
  readonly fault?: string;
}

/** How many rows hold what. A number without a unit is under the unit ''. */
interface Tally {
  units: Map<string, number>;
  words: number;
  hasBounds: boolean;
  /** Of the different values that are no bounds, up to 4. */
  exact: number;
}

/** Undefined as soon as most cells are words. */
function tallyOf(column: Column, decimal: '.' | ','): Tally | undefined {
  const [texts, tally] = [textsOf(column), { units: new Map<string, number>(), words: 0, hasBounds: false, exact: 0 }];
  const add = (unit: string, count: number): unknown => tally.units.set(unit, (tally.units.get(unit) ?? 0) + count);
  const { counts } = texts ? categoryCounts(texts) : { counts: new Float64Array(0) };
  const plain =
    column.kind === 'number' ? column.values.reduce((count, value) => count + Number(!Number.isNaN(value)), 0) : 0;
  if (plain > 0) [tally.exact] = [distinctCount(column, 4), add('', plain)];
  const all = plain + sum(counts);
  for (const [code, text] of texts?.categories.entries() ?? []) {
    const quantity = parseQuantity(text, decimal);
    if (quantity) add(quantity.unit, counts[code]);
    else if (!isMissingNumber(text)) tally.words += counts[code];
    if (quantity?.isBound) tally.hasBounds = true;
    else if (quantity) tally.exact++;
    if (tally.words > all / 2 && !isInfinite(text) && !isNumeric(text)) return undefined;
  }
  return tally;
}

/** The kind of a column that is mostly numbers; else undefined. */
export function numberKind(column: Column, sheet: Sheet): Kind | undefined {
  const texts = textsOf(column)?.categories ?? [];
  const mark = decimalMarkOf(column, sheet);
  const decimal = mark === ',' || texts.some((text) => text.includes(',')) ? mark : undefined;
  const number: Kind = { kind: 'number', reason: 'holds numbers', decimal };
  if (texts.length === 0) return number;
  const tally = tallyOf(column, mark);
  if (!tally) return undefined;
  const { units, words, hasBounds, exact } = tally;
  const numbers = sum(Float64Array.from(units.values()));
  if (numbers + words === 0) return texts.every(isMissing) ? number : undefined;
  const [[unit, share] = ['', 0]] = [...units].sort(([, a], [, b]) => b - a);
  // Two or three values, such as "<=50K" and ">50K", are no measurements.
  if (exact < 4 && (hasBounds || units.size > Number(units.has('')))) return undefined;
  const hasMagnitudes =
    [...units.keys()].every((each) => MAGNITUDES.has(each)) &&
    (units.has('k') || units.has('bn') || (units.size > 1 && texts.some((text) => text.endsWith('M'))));
  const categories = (reason: string): Kind => ({
    kind: 'category',
    reason: `${reason}, so it is read as categories`,
    overruledBy: 'ignore',
  });
  if (!hasMagnitudes && share < 0.9 * numbers) return categories('has no one unit');

  const unitOf = (text: string): string | undefined => parseQuantity(text, mark)?.unit;
  const strays = texts.filter(
    (text) =>
      !isMissingNumber(text) &&
      (unitOf(text) === undefined || !(hasMagnitudes || ['', unit].includes(unitOf(text) as string))),
  );
  const format = hasMagnitudes
    ? { hasMagnitudes, reason: 'holds numbers, in which k is 1,000' }
    : unit && { unit, reason: `holds numbers in ${unit}` };
  if (strays.length === 0) return { ...number, ...format };
  if (numbers < 9 * words && !strays.every((text) => isInfinite(text) || isNumeric(text)))
    return numbers > words ? categories('mixes numbers and words') : undefined;
  const { codes } = textsOf(column) as TextColumn;
  const [found, argument] = [describeValue(strays[0]), columnArgument(column.name)];
  const expected =
    isInfinite(strays[0]) || Number.isFinite(1 / parsePlainNumber(strays[0]))
      ? 'a finite number'
      : isNumeric(strays[0])
        ? `a number with a decimal ${mark === '.' ? 'point' : 'comma'}`
        : 'a number';
  const problem =
    unit && unitOf(strays[0])
      ? `${found} is not in ${unit}, as most cells are. Convert them to one unit.`
      : `expected ${expected} but found ${found}. Correct it, or leave the column out with \`ignore: ${argument}\`.`;
  const { message } = errorInCell(sheet, codes.indexOf(texts.indexOf(strays[0])), column.name, problem);
  return {
    kind: 'category',
    reason: 'mixes numbers and words',
    fault: `${message} If it holds categories, give \`text: ${argument}\`.`,
  };
}

/** Whole numbers that repeat, and are named like codes or start with a zero as neither times of day nor padded amounts do. */
function holdsCodes(column: Column, rows: number): boolean {
  const texts = textsOf(column)?.categories.filter((text) => !isMissingNumber(text)) ?? [];
  const hasZero = (text: string): boolean => /^0[1-9]\d{3}|^0[1-9][6-9]\d$/.test(text);
  const hasZeros = texts.filter(hasZero).length > 2 * texts.filter((text) => text.startsWith('00')).length;
  if (!(hasZeros || hasCodeName(column.name)) || !texts.every((text) => /^\d+$/.test(text))) return false;
  if (column.kind === 'number' && column.values.some((value) => value % 1)) return false;
  return distinctCount(column, rows / 2 + 1) + (column.kind === 'number' ? texts.length : 0) <= rows / 2;
}

/** Scripts that put no blanks between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

const wordCount = (text: string): number =>
  text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length + (text.match(UNSPACED)?.length ?? 0) / 2;

/** Its values have three words or more on average, and too many differ for them to be categories; or they are sentences. */
function holdsWords({ categories, codes }: TextColumn, isAlone?: boolean): boolean {
  const [present, { length }] = [codes.reduce((count, code) => count + Number(code >= 0), 0), categories];
  const areMany = length >= Math.min(20, Math.max(4, 0.9 * present)) && length >= Math.min(200, present / 5);
  if (areMany && isAlone && length >= Math.max(20, present / 2)) return true;
  if (!areMany && length <= present / 2) return false;
  const sample = categories.filter((_, at) => at % Math.ceil(length / 200) === 0);
  const words = sample.reduce((total, text) => total + Math.min(8, wordCount(text.slice(0, 400))), 0);
  return words >= (areMany ? 3 : 5) * sample.length;
}

/** The spellings of a gap, where they are not the usual ones. Beside empty cells NA may be a value, such as North America. */
export function gapsOf(column: Column): Reading['gaps'] {
  const texts = textsOf(column);
  if (!texts?.categories.some(isMissing)) return undefined;
  if (column.declared === 'strings' || column.declared === 'categories') return [];
  return texts.categories.includes('NA') && texts.codes.some((code, row) => code < 0 && cellText(column, row) === null)
    ? ['?']
    : undefined;
}

export interface KindOptions {
  /** The option by which the user has said what the column holds. */
  given?: 'text' | 'words' | 'dates';
  dateOrder?: DateOrder;
  /** Whether it is the only feature, which short texts such as names may then be. */
  isAlone?: boolean;
}

export function guessKind(column: Column, sheet: Sheet, { given, dateOrder, isAlone }: KindOptions = {}): Kind {
  const named = `is named with \`${given}\``;
  if (given === 'text') return { kind: 'category', reason: named, gaps: ['?'] };
  if (given === 'words') return { kind: 'words', reason: named };
  const gaps = gapsOf(column);
  if (!given && column.kind === 'text' && column.declared === 'categories')
    return { kind: 'category', reason: 'holds text', gaps };
  const isDigits =
    column.kind === 'text' &&
    column.declared === 'strings' &&
    column.categories.every((text) => isMissingNumber(text) || !Number.isNaN(parsePlainNumber(text)));
  const number = given || isDigits ? undefined : numberKind(column, sheet);
  if (isDigits ? hasCodeName(column.name) : number?.kind === 'number' && holdsCodes(column, sheet.x.shape[0]))
    return { kind: 'category', reason: 'holds codes', gaps: isDigits ? gaps : undefined };
  if (number?.kind === 'number' && !holdsEpochTimes(column)) return number;

  const text = asText(column, { kind: 'category', gaps });
  const dates = asDates(text, sheet, dateOrder, given === 'dates' || number?.kind === 'number');
  if (dates)
    return { kind: 'date', reason: given ? named : 'holds dates', dateOrder: dates.dateOrder, fault: dates.fault };
  if (number) return { ...number, gaps };
  if (holdsWords(text, isAlone)) return { kind: 'words', reason: 'holds free text' };
  const isBoolean = text.categories.every((each) => /^(?:true|false)$/i.test(each));
  return isBoolean
    ? { kind: 'category', reason: 'holds true and false', isBoolean }
    : { kind: 'category', reason: 'holds text', gaps };
}

/** pandas writes a date to JSON as its milliseconds since 1970, and tells it again by such a name. */
function holdsEpochTimes(column: Column): boolean {
  if (column.kind !== 'number' || !/(?:^|_)(?:at|time|date|day|datetime)$|^timestamp/i.test(column.name)) return false;
  return !column.values.some((value) => value < 1e11 || value > 5e12 || value % 1) && distinctCount(column, 1) > 0;
}
