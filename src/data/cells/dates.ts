import { errorInCell, optionError } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { columnArgument, describeValue } from '../../base/messages.ts';
import type { Column, DateOrder, TextColumn } from '../table.ts';
import { spelledOut } from '../table.ts';
import { isMissingNumber } from './plain.ts';

export const DAY = 86_400_000;
/** Day 0 of a workbook's serial numbers, 30 December 1899. */
export const SERIAL_EPOCH = -25_569 * DAY;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const CLOCK =
  /(?:^|[T\s,]+)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?)?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/;
/** Each gives the year, the month and the day, or with `either` the last two in the column's order. */
const CALENDARS = [
  /^(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<day>\d\d?)$/,
  /^(?<year>(?:19|20)\d\d)-(?<month>\d\d)$/,
  /^(?<either>\d\d?)(?<mark>[-/.])(?<other>\d\d?)\k<mark>(?<year>\d{4})$/,
  /^(?<either>\d\d?)\/(?<other>\d\d?)\/(?<year>\d\d)$/,
  /^(?<either>\d\d)(?<mark>[-.])(?<other>\d\d)\k<mark>(?<year>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-\s/](?<name>[a-z]{3,9})\.?,?[-\s/](?<year>\d{4}|\d\d)$/,
  /^(?<name>[a-z]{3,9})\.?\s(?<day>\d\d?)(?:st|nd|rd|th)?,?\s(?<year>\d{4})$/,
];

function parseDay(text: string, order: DateOrder): number {
  const parts = CALENDARS.map((calendar) => calendar.exec(text)?.groups).find(Boolean);
  if (!parts) return Number.NaN;
  const { name, either, other } = parts;
  const [first, second] = order === 'day-first' ? [other, either] : [either, other];
  const month = name ? MONTHS.findIndex((each) => each.startsWith(name)) : Number(parts.month ?? first) - 1;
  const day = Number(parts.day ?? second ?? 1);
  // As in POSIX, 69 is 1969 and 68 is 2068.
  const year = parts.year.length === 4 ? Number(parts.year) : 1969 + ((Number(parts.year) + 31) % 100);
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date.getUTCMonth() === month && date.getUTCDate() === day ? date.getTime() : Number.NaN;
}

/** Milliseconds since 1970, or NaN. Without a zone a time is taken as UTC, whatever the machine's is. A lone time falls on day 0. */
export function parseDate(text: string, order: DateOrder): number {
  if (text.length > 48) return Number.NaN;
  const clock = CLOCK.exec(text);
  const calendar = text.slice(0, clock?.index).toLowerCase().replace(WEEKDAY, '');
  if (!clock) return parseDay(calendar, order);
  const [, hour, minute, second = '0', half, sign, zoneHours = 0, zoneMinutes = 0] = clock;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59) return Number.NaN;
  const minutes =
    60 * hours + Number(minute) - Number(`${sign ?? ''}1`) * (60 * Number(zoneHours) + Number(zoneMinutes));
  return (
    (calendar === '' ? 0 : parseDay(calendar, order)) +
    60_000 * minutes +
    Math.round(1000 * Number(second.replace(',', '.')))
  );
}

const ORDERS = ['day-first', 'month-first'] as const;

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
  const readings = (given ? [given] : ORDERS).map((order) => {
    const times = Float64Array.from(categories, (text) => parseDate(text, order));
    return { order, times, faults: categories.filter((text, at) => Number.isNaN(times[at]) && !isMissingNumber(text)) };
  });
  const [best, next] = readings.sort((a, b) => a.faults.length - b.faults.length);
  if (!isNamed && categories.filter((text) => !isDate(text) && !isMissingNumber(text)).length > categories.length / 10)
    return undefined;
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
  if (!next || next.faults.length > 0) return dates;
  const code = best.times.findIndex((time, at) => !Object.is(time, next.times[at]));
  if (code < 0) return { ...dates, dateOrder: undefined };
  // Nobody writes month.day.year.
  if (/^\d+\.\d+\./.test(categories[code])) return dates;
  return faultAt(
    code,
    `${describeValue(categories[code])} may start with its day or with its month. Give \`dateOrder: 'day-first'\` or \`dateOrder: 'month-first'\`.`,
  );
}

export function checkDateOrder(order: DateOrder | undefined): void {
  if (order === undefined || ORDERS.includes(order)) return;
  throw optionError(`\`dateOrder\` must be ${ORDERS.join(' or ')}, but it is ${describeValue(order)}.`);
}

/** As short as ISO allows; empty for no time at all. */
export const isoText = (time: number): string => new Date(time).toJSON()?.replace(/T00:00:00\.000Z$/, '') ?? '';

/** NaN for a gap. */
export function timesOf(column: Column, order: DateOrder | undefined, place: Provenance): Float64Array {
  const { name, categories, codes } = spelledOut(column);
  const times = categories.map((text) => {
    if (isMissingNumber(text)) return Number.NaN;
    const readings = (order ? [order] : (['day-first', 'month-first'] as const)).map((each) => parseDate(text, each));
    const [time, other] = new Set(readings.filter(Number.isFinite));
    return other === undefined ? time : undefined;
  });
  return Float64Array.from(codes, (code, row) => {
    const time = code < 0 ? Number.NaN : times[code];
    if (time !== undefined) return time;
    const expected = order
      ? `a ${order} date, as in training,`
      : 'a date that can be read in only one way, such as 2024-03-31,';
    throw errorInCell(place, row, name, `expected ${expected} but found ${describeValue(categories[code])}.`);
  });
}
