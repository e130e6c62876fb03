import { largest, scaled } from '../../base/vectors.ts';
import { DAY, timesOf } from '../cells/dates.ts';
import type { DateOrder, TextColumn } from '../table.ts';
import type { Encoder } from './encoder.ts';

/** The least span of the training rows for each cycle to count, and how many turns of it a time stands at. */
const CYCLES = {
  hour: { span: DAY / 2, phase: (time: number) => time / DAY },
  weekday: { span: 6 * DAY, phase: (time: number) => Math.floor(time / DAY) / 7 },
  month: { span: 330 * DAY, phase: (time: number) => time / (365.2425 * DAY) },
};

type Cycle = keyof typeof CYCLES;

export interface DateEncoding {
  readonly kind: 'date';
  /** Absent where training had no date that tells. */
  readonly order?: DateOrder;
  /** In milliseconds since 1970. */
  readonly first: number;
  readonly last: number;
  /** Those that the training rows span. */
  readonly cycles: readonly Cycle[];
  readonly hasGaps: boolean;
}

const partsOf = ({ cycles, hasGaps }: DateEncoding): string[] => [
  'elapsed',
  ...cycles.flatMap((cycle) => [`${cycle} sin`, `${cycle} cos`]),
  ...(hasGaps ? ['(missing)'] : []),
];

/** A time becomes how far it lies between the first and the last, and a point on a circle for each cycle. All lie in 0..1. */
export const dateEncoder: Encoder<DateEncoding> = {
  fit(column, { data }) {
    const order = (column as TextColumn).dateOrder;
    const all = timesOf(column, order, data);
    const times = all.filter(Number.isFinite);
    const [first, last] = times.length > 0 ? [-largest(scaled(times, -1)), largest(times)] : [0, 0];
    const varies = (cycle: Cycle): boolean =>
      times.some(
        (time) => Math.abs(Math.sin(Math.PI * (CYCLES[cycle].phase(time) - CYCLES[cycle].phase(first)))) > 1e-6,
      );
    const cycles = (Object.keys(CYCLES) as Cycle[]).filter(
      (cycle) => last - first >= CYCLES[cycle].span && varies(cycle),
    );
    return { kind: 'date', order, first, last, cycles, hasGaps: times.length < all.length };
  },

  apply({ order, first, last, cycles, hasGaps }, column, { data }) {
    const times = timesOf(column, order, data);
    const each = (value: (time: number) => number): Float64Array =>
      times.map((time) => (Number.isNaN(time) ? 0.5 : value(time)));
    // New rows are mostly later than all of training, and a kernel would find nothing near them.
    const elapsed = each((time) =>
      Math.min(1, Math.max(0, (time - first) / (last - first || Number.POSITIVE_INFINITY))),
    );
    const circles = cycles.flatMap((cycle) =>
      [Math.sin, Math.cos].map((wave) => each((time) => (1 + wave(2 * Math.PI * (CYCLES[cycle].phase(time) % 1))) / 2)),
    );
    return { columns: [elapsed, ...circles, ...(hasGaps ? [times.map((time) => Number(Number.isNaN(time)))] : [])] };
  },

  width: (learnt) => partsOf(learnt).length,
  names: (learnt, name) => partsOf(learnt).map((part) => `${name}: ${part}`),
  isValid: ({ order = 'day-first', first, last, cycles, hasGaps }) =>
    ['day-first', 'month-first'].includes(order) &&
    [first, last].every(Number.isFinite) &&
    Array.isArray(cycles) &&
    cycles.every((cycle) => Object.hasOwn(CYCLES, cycle)) &&
    typeof hasGaps === 'boolean',
};
