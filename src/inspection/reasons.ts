import type { Dataset } from '../data/dataset.ts';
import { wordsBehind } from '../data/encoders/words.ts';
import { toSparse } from '../data/matrix.ts';
import { matchColumns } from '../data/preparation/match.ts';
import type { Origins } from '../data/preparation/origins.ts';
import { cellText, isTable } from '../data/table.ts';
import type { Matrix } from '../data/types.ts';
import type { Contributions } from '../model/contributions.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import type { Change } from '../model/shapley.ts';
import type { Value } from './values.ts';

/** A change that one of the user's columns makes, or one word of it. */
export interface Reason extends Change {
  input: number;
  word?: string;
}

type Texts = Map<number, { offset: number; behind: Map<number, string[]> }>;

/** Gives a row's columns of free text, each with its first feature and the words behind its n-grams. */
function textsIn(model: Model, { words }: Origins, data: Dataset): (row: number) => Texts {
  const columns = words.length > 0 && isTable(data.x) ? matchColumns(internalsOf(model).preparation, data.x, data) : [];
  return (row) =>
    new Map(
      words
        .slice(0, columns.length)
        .map(({ encoding, offset }) => [
          encoding.column,
          { offset, behind: wordsBehind(encoding, cellText(columns[encoding.column], row) ?? '') },
        ]),
    );
}

/** Stands for all the words that a text would have needed for another score. */
export const ABSENT_WORDS = '(absent words)';

/** Turns what a model credits to a text's n-grams into the shares of its words. */
export function wordSharesIn(
  model: Model,
  origins: Origins,
  data: Dataset,
): (row: number, contributions: Contributions) => { reasons: Pick<Reason, 'input' | 'word'>[]; gains: Float64Array } {
  const textsOf = textsIn(model, origins, data);
  return (row, { sources, gains }) => {
    const [texts, shares] = [textsOf(row), new Map<string, { input: number; word?: string; gain: number }>()];
    for (const [at, { input, entry }] of sources.entries()) {
      const words = entry === undefined ? [undefined] : (texts.get(input)?.behind.get(entry) ?? [ABSENT_WORDS]);
      for (const word of words) {
        const key = `${input} ${word ?? ''}`;
        shares.set(key, { input, word, gain: (shares.get(key)?.gain ?? 0) + gains[at] / words.length });
      }
    }
    const reasons = [...shares.values()];
    return { reasons, gains: Float64Array.from(reasons, ({ gain }) => gain) };
  };
}

/** Gives the reasons that lead from the typical row to any row of `data`, which `matrix` holds prepared. */
export function reasonsIn(
  model: Model,
  origins: Origins,
  typical: Change,
  data: Dataset,
  matrix: Matrix,
): (row: number) => Reason[] {
  const { data: values, indices, indptr } = toSparse(matrix);
  const textsOf = textsIn(model, origins, data);
  return (row) => {
    const amounts = new Map(typical.features.map((feature, at) => [feature, -typical.amounts[at]]));
    for (let at = indptr[row]; at < indptr[row + 1]; at++)
      amounts.set(indices[at], (amounts.get(indices[at]) ?? 0) + values[at]);
    const texts = textsOf(row);
    const reasons = new Map<string, Reason>();
    for (const [feature, amount] of amounts) {
      const input = origins.inputOf[feature];
      const text = texts.get(input);
      const words = text?.behind.get(feature - text.offset) ?? [undefined];
      for (const word of words) {
        const key = `${input} ${word ?? ''}`;
        const reason = reasons.get(key) ?? { input, word, features: [], amounts: [] };
        reason.features.push(feature);
        reason.amounts.push(amount / words.length);
        reasons.set(key, reason);
      }
    }
    return [...reasons.values()];
  };
}

/** Digits past these are noise in a reason. */
const DIGITS = 6;

export const valueText = (value: Value): string =>
  typeof value === 'number' && !Number.isInteger(value)
    ? String(Number(value.toPrecision(DIGITS)))
    : String(value ?? '(missing)');

/** A row's contributions as `Contract = Month-to-month`, with a text's words in its place, the largest first. */
export function reasonsBySize({
  contributions,
  values,
  words = {},
}: {
  contributions: Record<string, number>;
  values: Record<string, Value>;
  words?: Record<string, Record<string, number>>;
}): [name: string, value: number][] {
  return Object.entries(contributions)
    .flatMap(([column, value]): [string, number][] =>
      Object.hasOwn(words, column)
        ? Object.entries(words[column]).map(([word, own]) => [word === ABSENT_WORDS ? word : `“${word}”`, own])
        : [[Object.hasOwn(values, column) ? `${column} = ${valueText(values[column])}` : column, value]],
    )
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
}
