import { errorInCell, optionError } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { columnArgument, describeValue } from '../../base/messages.ts';
import { largest, scaled } from '../../base/vectors.ts';
import type { DateOrder } from '../schema/schema.ts';
import type { Column, TextColumn } from '../table.ts';
import { spelledOut } from '../table.ts';
import { isMissingNumber, parsePlainNumber } from './plain.ts';

export const DAY = 86_400_000;
/** Day 0 of a workbook's serial numbers, 30 December 1899. */
export const SERIAL_EPOCH = -25_569 * DAY;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
/** A zone's name, as in +0100 CET or +01:00[Europe/London], adds nothing to its offset. */
const CLOCK =
  /(?:^|[T\s,]+)(\d{1,2})(?::(\d\d)(?::(\d\d(?:[.,]\d+)?))?|(?=\s?[ap]\.?m))\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?(?:\s\(?[a-z]{3,5}\)?)?)?(?:\[[\w/+-]+\])?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/;
/** Each gives the year, the month and the day, or with `either` three numbers in the column's order. */
const CALENDARS = [
  /^(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<day>\d\d?)$/,
  /^(?<year>(?:19|20)\d\d)-(?<month>\d\d)$/,
  /^(?<either>\d\d?)(?<mark>[-/.])(?<other>\d\d?)\k<mark>(?<year>\d{4})$/,
  /^(?<either>\d\d?)\/(?<other>\d\d?)\/(?<year>\d\d)$/,
  /^(?<either>\d\d)(?<mark>[-.])(?<other>\d\d)\k<mark>(?<year>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-\s/](?<name>[a-z]{3,9})\.?,?[-\s/](?<year>\d{4}|\d\d)$/,
  /^(?<name>[a-z]{3,9})\.?\s(?<day>\d\d?)(?:st|nd|rd|th)?,?\s(?<year>\d{4})$/,
];

const ORDERS = ['day-first', 'month-first', 'year-first'] as const;
/** For numbers that count from 1970: how many make a second. */
const EPOCHS = { 'epoch-s': 1, 'epoch-ms': 1e3, 'epoch-us': 1e6, 'epoch-ns': 1e9 };
const COMPACT = /^((?:1[89]|[2-9]\d)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:T?(\d\d)(\d\d)(\d\d)Z?)?(?:\.0+)?$/;

function parseDay(text: string, order: DateOrder): number {
  let parts = CALENDARS.map((calendar) => calendar.exec(text)?.groups).find(Boolean);
  if (!parts) return Number.NaN;
  const { name, either, other } = parts;
  if (either && order === 'year-first') parts = { year: either, month: other, day: parts.year };
  else if (either)
    parts = { ...parts, ...(order === 'day-first' ? { day: either, month: other } : { day: other, month: either }) };
  const month = name ? MONTHS.findIndex((each) => each.startsWith(name)) : Number(parts.month) - 1;
  const day = Number(parts.day ?? 1);
  // As in POSIX, 69 is 1969 and 68 is 2068.
  const year = parts.year.length === 4 ? Number(parts.year) : 1969 + ((Number(parts.year) + 31) % 100);
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date.getUTCMonth() === month && date.getUTCDate() === day ? date.getTime() : Number.NaN;
}

/**
 * Milliseconds since 1970, or NaN. Without a zone, or `asWritten`, a time is taken as UTC, whatever the machine's zone is.
 * A lone time falls on day 0.
 */
export function parseDate(text: string, order: DateOrder, asWritten = false): number {
  if (text.length > 72) return Number.NaN;
  const clock = CLOCK.exec(text);
  const calendar = text.slice(0, clock?.index).toLowerCase().replace(WEEKDAY, '');
  if (!clock) return parseDay(calendar, order);
  const [, hour, minute = 0, second = '0', half, sign, zoneHours = 0, zoneMinutes = 0] = clock;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59) return Number.NaN;
  const offset = asWritten ? 0 : Number(`${sign ?? ''}1`) * (60 * Number(zoneHours) + Number(zoneMinutes));
  return (
    (calendar === '' ? 0 : parseDay(calendar, order)) +
    60_000 * (60 * hours + Number(minute) - offset) +
    Math.round(1000 * Number(second.replace(',', '.')))
  );
}

/** In a column that is known to hold dates, numbers are dates too. */
function parseKnownDate(text: string, order: DateOrder, asWritten = false): number {
  const count = (parsePlainNumber(text) * 1000) / EPOCHS[order as keyof typeof EPOCHS];
  if (!Number.isNaN(count)) return count;
  return parseDate(text.replace(COMPACT, '$1-$2-$3 $4:$5:$6').replace(/ ::$/, ''), order, asWritten);
}

/** The unit that puts the middle number between 1973 and 5138, or as far before 1970; none for smaller ones, or yyyymmdd. */
function epochOf(texts: readonly string[]): DateOrder | undefined {
  const sizes = Float64Array.from(texts, (text) => Math.abs(parsePlainNumber(text))).filter((size) => size > 0);
  if (2 * texts.filter((text) => COMPACT.test(text)).length > sizes.length) return undefined;
  return (Object.keys(EPOCHS) as DateOrder[])[Math.floor((Math.log10(sizes.sort()[sizes.length >> 1]) - 8) / 3)];
}

const isGap = (text: string): boolean => text === 'NaT' || isMissingNumber(text);

/** The column marked as dates, perhaps with a fault; or undefined if under 90% of its values are dates, unless `isNamed`. */
export function asDates(
  column: TextColumn,
  place: Provenance,
  given?: DateOrder,
  isNamed = false,
): TextColumn | undefined {
  const { name, categories, codes } = column;
  const isDate = (text: string): boolean => ORDERS.some((order) => !Number.isNaN(parseDate(text, order)));
  if (!isNamed && !categories.slice(0, 5).some(isDate)) return undefined;
  if (!isNamed && categories.filter((text) => !isDate(text) && !isGap(text)).length > categories.length / 10)
    return undefined;
  const known = (isNamed && epochOf(categories)) || given;
  const readings = (known ? [known] : ORDERS).map((order) => {
    const times = Float64Array.from(categories, (text) => parseKnownDate(text, order));
    const span = largest(times) + largest(scaled(times, -1));
    return { order, times, span, faults: categories.filter((text, at) => Number.isNaN(times[at]) && !isGap(text)) };
  });
  const [best, ...others] = readings.sort((a, b) => a.faults.length - b.faults.length);
  const dates = { ...column, holds: 'dates' as const, dateOrder: best.order, fault: undefined };
  const faultAt = (code: number, problem: string): TextColumn => ({
    ...dates,
    fault: errorInCell(place, codes.indexOf(code), name, problem).message,
  });
  if (best.faults.length > 0) {
    const [text] = best.faults;
    const expected = isDate(text) ? `a ${best.order} date` : 'a date';
    return faultAt(
      categories.indexOf(text),
      `expected ${expected} but found ${describeValue(text)}. Correct it, or give \`text: ${columnArgument(name)}\` for categories.`,
    );
  }
  const firstDifference = (times: Float64Array): number =>
    times.findIndex((time, at) => !Object.is(time, best.times[at]));
  const possible = others.filter(({ faults }) => faults.length === 0);
  if (possible.length > 0 && possible.every(({ times }) => firstDifference(times) < 0))
    return { ...dates, dateOrder: undefined };
  // Days that are taken for years spread over decades. And nobody writes month.day.year.
  const rivals = possible.filter(({ order, span, times }) =>
    order === 'year-first' ? span <= 2 * best.span : !/^\d+\.\d+\./.test(categories[firstDifference(times)]),
  );
  const code = Math.max(-1, ...rivals.map(({ times }) => firstDifference(times)));
  if (code < 0) return dates;
  const orders = [best, ...rivals].map(({ order }) => order);
  const starts = orders.map((order) => `with its ${order.replace('-first', '')}`).join(' or ');
  const flags = orders.map((order) => `\`dateOrder: '${order}'\``).join(' or ');
  return faultAt(code, `${describeValue(categories[code])} may start ${starts}. Give ${flags}.`);
}

/** Whether a stored column can have that order. */
export const isDateOrder = (order: unknown): order is DateOrder =>
  [...ORDERS, ...Object.keys(EPOCHS)].includes(order as string);

export function checkDateOrder(order: DateOrder | undefined): void {
  if (order === undefined || isDateOrder(order)) return;
  throw optionError(`\`dateOrder\` must be ${ORDERS.join(' or ')}, but it is ${describeValue(order)}.`);
}

/** As short as ISO allows; empty for no time at all. */
export const isoText = (time: number): string => new Date(time).toJSON()?.replace(/T00:00:00\.000Z$/, '') ?? '';

/** NaN for a gap. */
export function timesOf(
  column: Column,
  order: DateOrder | undefined,
  place: Provenance,
  asWritten = false,
): Float64Array {
  const { name, categories, codes } = spelledOut(column);
  const times = categories.map((text) => {
    if (isGap(text)) return Number.NaN;
    const time = parseKnownDate(text, order ?? ORDERS[0], asWritten);
    // A date that starts with its year reads the same in both orders.
    const other = order || /^\d{4}-/.test(text) ? time : parseKnownDate(text, ORDERS[1], asWritten);
    if (!Number.isFinite(time)) return Number.isFinite(other) ? other : undefined;
    return other === time || !Number.isFinite(other) ? time : undefined;
  });
  const byRow = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    const time = code < 0 ? Number.NaN : times[code];
    byRow[row] = time ?? 0;
    if (time !== undefined) continue;
    const expected = order
      ? `a ${order} date, as in training,`
      : 'a date that can be read in only one way, such as 2024-03-31,';
    throw errorInCell(place, row, name, `expected ${expected} but found ${describeValue(categories[code])}.`);
  }
  return byRow;
}
