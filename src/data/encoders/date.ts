import { DAY, isDateOrder, SERIAL_EPOCH, timesOf } from '../cells/dates.ts';
import type { Dataset } from '../dataset.ts';
import { rankOf } from '../preparation/ranks.ts';
import { fitColumnScaling } from '../preparation/scaling.ts';
import type { DateOrder } from '../schema/schema.ts';
import type { Column, TextColumn } from '../table.ts';
import type { Encoder } from './encoder.ts';

/** The least span of the training rows for each cycle to count, and how many turns of it a time stands at. */
const CYCLES = {
  hour: { span: DAY / 2, phase: (time: number) => time / DAY },
  weekday: { span: 6 * DAY, phase: (time: number) => Math.floor(time / DAY) / 7 },
  month: { span: 330 * DAY, phase: (time: number) => time / (365.2425 * DAY) },
};

type Cycle = keyof typeof CYCLES;

const CLOCKS = ['written', 'utc', 'time-of-day'] as const;

export interface DateEncoding {
  readonly kind: 'date';
  /** Absent where training had no date that tells. */
  readonly order?: DateOrder;
  /** Whose hour and weekday count: those that are written, or UTC's. A time of day has no date at all. */
  readonly clock: (typeof CLOCKS)[number];
  /** A broken line from times, in milliseconds since 1970, to the share of the training period that has passed. */
  readonly knots: readonly number[];
  readonly levels: readonly number[];
  /** Those that the training rows span. */
  readonly cycles: readonly Cycle[];
  readonly hasGaps: boolean;
  /** Whether the line goes on beyond its ends, as it does for a linear model. */
  readonly goesOn?: boolean;
}

/** A line in time goes on for this many times the training period. What lies beyond is more likely a placeholder, and counts as the period's end. */
export const FARTHEST_PERIODS = 10;

export function carriedOn(time: number, first: number, last: number): number {
  const reach = FARTHEST_PERIODS * (last - first);
  return time > last + reach ? last : time < first - reach ? first : time;
}

/** How far the line would rise beyond its ends, at the pace of its last or its first piece. */
function riseBeyond({ knots, levels }: DateEncoding, given: number): number {
  const last = knots.length - 1;
  const time = carriedOn(given, knots[0], knots[last]);
  if (time >= knots[0] && time <= knots[last]) return 0;
  const [end, inner] = time < knots[0] ? [0, 1] : [last, last - 1];
  return ((time - knots[end]) * (levels[end] - levels[inner])) / (knots[end] - knots[inner]) || 0;
}

/** The days on which programs put a time that has no date. */
const BLANK_DAYS = [0, SERIAL_EPOCH, SERIAL_EPOCH + DAY, Date.UTC(1904, 0, 1)];
const timeOfDay = (time: number): number => time - DAY * Math.floor(time / DAY);

/** The hour of the day, the day of the week from Monday, and the day of the year to within one. */
const PLACES: Record<Cycle, (time: number) => number> = {
  hour: (time) => (24 * timeOfDay(time)) / DAY,
  weekday: (time) => (((Math.floor(time / DAY) + 3) % 7) + 7) % 7,
  month: (time) => Math.floor(((Math.floor(time / DAY) % 365.2425) + 365.2425) % 365.2425),
};

/** Without a sign after a clock, the written times are the instants, and need not be parsed twice. */
const mayHaveOffsets = (column: Column): boolean =>
  column.kind === 'text' && column.categories.some((text) => /[:m].*[+-]/i.test(text.slice(-60)));

const partsOf = ({ cycles, hasGaps }: DateEncoding): string[] => [
  'elapsed',
  ...cycles.flatMap((cycle) => [`${cycle} sin`, `${cycle} cos`]),
  ...(hasGaps ? ['(missing)'] : []),
];

/** Times are scaled as `robust` scales numbers, so that a placeholder such as 9999-12-31 does not squeeze the others. */
function lineOf(times: Float64Array, data: Dataset): Pick<DateEncoding, 'knots' | 'levels'> {
  const days = times.map((time) => time / DAY);
  const { ranks, low = [0], high = [0] } = fitColumnScaling(days, 'robust', data);
  return {
    knots: Array.from(ranks?.knots ?? [low[0], high[0]], (day) => Math.round(day * DAY)),
    levels: Array.from(ranks?.levels ?? [0, Number(high[0] > low[0])]),
  };
}

function cyclesOf(written: Float64Array, hasOutliers: boolean): Cycle[] {
  const distinct = Float64Array.from(new Set(written.filter(Number.isFinite))).sort();
  const outliers = hasOutliers ? Math.ceil(distinct.length / 50) : 0;
  const times = distinct.subarray(outliers, distinct.length - outliers);
  return (Object.keys(CYCLES) as Cycle[]).filter((cycle) => {
    const { span, phase } = CYCLES[cycle];
    const differs = (time: number): boolean => Math.abs(Math.sin(Math.PI * (phase(time) - phase(times[0])))) > 1e-6;
    return times[times.length - 1] - times[0] >= span && times.some(differs);
  });
}

/** Each row's time as its own clock shows it, and as an instant. */
function clocksOf(
  { order, clock }: DateEncoding,
  column: Column,
  data: Dataset,
): { shown: Float64Array; instants: Float64Array } {
  const given = timesOf(column, order, data, clock !== 'utc');
  const shown = clock === 'time-of-day' ? given.map(timeOfDay) : given;
  return { shown, instants: clock === 'written' && mayHaveOffsets(column) ? timesOf(column, order, data) : shown };
}

/** A time becomes how far it lies between the first and the last, and a point on a circle for each cycle. All lie in 0..1. */
export const dateEncoder: Encoder<DateEncoding> = {
  fit(column, { data }) {
    const order = (column as TextColumn).dateOrder;
    const written = timesOf(column, order, data, !data.isExact);
    const hasGaps = written.includes(Number.NaN);
    if (data.isExact) {
      const times = written.filter(Number.isFinite).sort();
      const knots = [times[0] ?? 0, times.at(-1) ?? 0];
      const levels = [0, Number(knots[1] > knots[0])];
      return { kind: 'date', order, clock: 'utc', knots, levels, cycles: cyclesOf(written, false), hasGaps };
    }
    const hasDates = written.some(
      (time) => !Number.isNaN(time) && !BLANK_DAYS.some((day) => time >= day && time <= day + DAY),
    );
    const shown = hasDates ? written : written.map(timeOfDay);
    const line = lineOf(hasDates && mayHaveOffsets(column) ? timesOf(column, order, data) : shown, data);
    const cycles = cyclesOf(shown, line.knots.length > 2);
    const clock = hasDates ? 'written' : 'time-of-day';
    return { kind: 'date', order, clock, ...line, cycles, hasGaps };
  },

  apply(learnt, column, { data }) {
    const [{ knots, levels, cycles, hasGaps }, { shown, instants }] = [learnt, clocksOf(learnt, column, data)];
    const each = (times: Float64Array, value: (time: number) => number): Float64Array =>
      times.map((time) => (Number.isNaN(time) ? 0.5 : value(time)));
    // As a rule the line is flat beyond its ends: new rows are mostly later than all of training, and a kernel would find nothing near them.
    const line = {
      starts: Int32Array.of(0, knots.length),
      knots: Float64Array.from(knots),
      levels: Float64Array.from(levels),
    };
    const elapsed = each(instants, (time) => rankOf(line, 0, time) + (learnt.goesOn ? riseBeyond(learnt, time) : 0));
    const circles = cycles.flatMap((cycle) =>
      [Math.sin, Math.cos].map((wave) =>
        each(shown, (time) => (1 + wave(2 * Math.PI * (CYCLES[cycle].phase(time) % 1))) / 2),
      ),
    );
    return { columns: [elapsed, ...circles, ...(hasGaps ? [shown.map((time) => Number(Number.isNaN(time)))] : [])] };
  },

  applyUnscaled(learnt, column, { data }) {
    const { shown, instants } = clocksOf(learnt, column, data);
    return { columns: [instants.map((time) => time / DAY), ...learnt.cycles.map((cycle) => shown.map(PLACES[cycle]))] };
  },

  width: (learnt) => partsOf(learnt).length,
  names: (learnt, name) => partsOf(learnt).map((part) => `${name}: ${part}`),
  isValid: ({ order = 'day-first', clock, knots, levels, cycles, hasGaps, goesOn = false }) =>
    typeof goesOn === 'boolean' &&
    isDateOrder(order) &&
    CLOCKS.includes(clock) &&
    [knots, levels].every(
      (line) => Array.isArray(line) && line.length === knots.length && line.every(Number.isFinite),
    ) &&
    knots.length > 1 &&
    Array.isArray(cycles) &&
    cycles.every((cycle) => Object.hasOwn(CYCLES, cycle)) &&
    typeof hasGaps === 'boolean',
};
