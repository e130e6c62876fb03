import type { Label } from '../data/types.ts';
import type { ExplainedRow } from './explain.ts';
import { ABSENT_WORDS } from './reasons.ts';
import type { Value } from './values.ts';

/** The mean contribution of some rows that have the same value, or values near this one. */
export interface Level<Kind extends Value = Value> {
  value: Kind;
  /** Past two classes, the class that these rows got, and that the contribution speaks for. */
  answer?: Label;
  contribution: number;
  rows: number;
}

/** How a column acts: along its numbers or dates (as milliseconds), or category by category. */
export type Effect =
  | { kind: 'numbers' | 'dates'; points: Level<number>[]; curve: Level<number>[]; gaps: Level[] }
  | { kind: 'categories'; levels: Level[] };

/** Numbers with no more values than this are shown as categories. */
const FEW_VALUES = 4;
const [MOST_STEPS, FEWEST_ROWS_A_STEP] = [16, 5];
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()];
}

const meanOf = <Item>(items: readonly Item[], part: (item: Item) => number): number =>
  items.reduce((total, item) => total + part(item), 0) / items.length;

const merged = <Kind extends Value>(own: Level<Kind>[]): Level<Kind> => ({
  ...own[0],
  contribution: meanOf(own, ({ contribution }) => contribution),
  rows: own.length,
});

const byValue = (points: Level[]): Level[] =>
  grouped(points, ({ value, answer }) => JSON.stringify([value, answer])).map(merged);

/** The means of about equal runs of the ascending points. Equal values stay in one run. */
function curveOf(points: Level<number>[]): Level<number>[] {
  const size = Math.max(FEWEST_ROWS_A_STEP, points.length / MOST_STEPS);
  const runs: Level<number>[][] = [];
  for (const point of points) {
    const last = runs.at(-1);
    if (last && (last.length < size || last.at(-1)?.value === point.value)) last.push(point);
    else runs.push([point]);
  }
  return runs.map((run) => ({ ...merged(run), value: meanOf(run, ({ value }) => value) }));
}

export function effectOf(column: string, rows: readonly ExplainedRow[], isEachApart: boolean): Effect {
  const all = rows
    .filter(({ values }) => Object.hasOwn(values, column))
    .map(
      ({ values, contributions, answer }): Level => ({
        value: values[column],
        ...(isEachApart && { answer }),
        contribution: contributions[column],
        rows: 1,
      }),
    );
  const present = all.filter(({ value }) => value !== null);
  const areDates = present.every(({ value }) => ISO_DATE.test(String(value)));
  const points = present.map((point) => ({
    ...point,
    value: (areDates ? Date.parse(point.value as string) : point.value) as number,
  }));
  if (
    !points.every(({ value }) => Number.isFinite(value)) ||
    new Set(points.map(({ value }) => value)).size <= FEW_VALUES
  )
    return { kind: 'categories', levels: byValue(all) };
  points.sort((a, b) => a.value - b.value);
  return {
    kind: areDates ? 'dates' : 'numbers',
    points,
    curve: grouped(points, ({ answer }) => answer).flatMap(curveOf),
    gaps: byValue(all.filter(({ value }) => value === null)),
  };
}

/**
 * What the words of a text column have added to the scores in all, the most first. There are two lists, of those that
 * lower the score and of those that raise it; or one for each of `classes`, from the rows that got it.
 */
export function wordsBySide(
  column: string,
  rows: readonly ExplainedRow[],
  classes?: readonly Label[],
): [string, number][][] {
  const listOf = (own: readonly ExplainedRow[], sign: number): [string, number][] => {
    const totals = new Map<string, number>();
    for (const { words } of own)
      for (const [word, gain] of Object.entries(words?.[column] ?? {}))
        totals.set(word, (totals.get(word) ?? 0) + sign * gain);
    totals.delete(ABSENT_WORDS);
    return [...totals].filter(([, total]) => total > 0).sort((a, b) => b[1] - a[1]);
  };
  return classes
    ? classes.map((label) =>
        listOf(
          rows.filter(({ answer }) => answer === label),
          1,
        ),
      )
    : [listOf(rows, -1), listOf(rows, 1)];
}
