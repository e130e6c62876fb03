import { concatenatedNumbers } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { compute } from '../../compute/pool.ts';
import { finish } from '../../compute/steps.ts';
import type { CodedColumn } from '../../data/preparation/coded.ts';
import type { Views } from '../../data/preparation/views.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import { demand } from '../../model/stored.ts';
import type { MemberKind } from './member.ts';

/** What one column adds to the outputs. */
export interface Term {
  column: number;
  /** Ascending. A number's effect is linear between two of them, and level beyond the last. A category has none. */
  knots: Float64Array;
  /** The outputs for a gap or an unknown category, and then for each knot or category. */
  effects: Float64Array;
}

/** The outputs are the intercepts plus a term for each column that matters. */
export interface Additive {
  terms: Term[];
  intercepts: Float64Array;
}

/** A row's place among a term's effects. A fraction lies between two knots. */
export function placeOf(column: CodedColumn, knots: Float64Array, row: number): number {
  if (column.kind !== 'numbers') return (column.codes as Int32Array)[row] + 1;
  const value = column.values[column.offset + row * column.stride];
  if (!(value > knots[0])) return Number.isNaN(value) ? 0 : 1;
  let above = 1;
  while (above < knots.length && knots[above] <= value) above++;
  return above === knots.length ? above : above + (value - knots[above - 1]) / (knots[above] - knots[above - 1]);
}

/** Adds a term's `width` effects for one row to `out`, from `to` on. */
export function addEffects(
  { knots, effects }: Term,
  column: CodedColumn,
  row: number,
  width: number,
  out: Float64Array,
  to: number,
): void {
  const place = placeOf(column, knots, row);
  const below = Math.floor(place);
  for (let k = 0, from = below * width; k < width; k++, from++)
    out[to + k] +=
      place > below ? effects[from] + (place - below) * (effects[from + width] - effects[from]) : effects[from];
}

function* additiveOutputs({ terms, intercepts }: Additive, { coded, count }: Views): Work<Float64Array> {
  const width = intercepts.length;
  const outputs = new Float64Array(count * width);
  for (let at = 0; at < outputs.length; at++) outputs[at] = intercepts[at % width];
  for (const term of terms) {
    for (let row = 0; row < count; row++) addEffects(term, coded[term.column], row, width, outputs, row * width);
    if (count > 1000) yield;
  }
  return outputs;
}

/** A curve for each number and an effect for each category, summed. */
export const additiveMember: MemberKind<Additive> = {
  view: 'coded',
  outputs: (additive, rows) => finish(additiveOutputs(additive, rows)),
  outputsAsync: (additive, rows, { signal }) => compute({ threads: 1, signal }, () => additiveOutputs(additive, rows)),

  store: ({ terms, intercepts }) => ({
    head: {},
    arrays: {
      intercepts,
      columns: Int32Array.from(terms, ({ column }) => column),
      knotCounts: Int32Array.from(terms, ({ knots }) => knots.length),
      knots: concatenatedNumbers(terms.map(({ knots }) => knots)),
      effects: concatenatedNumbers(terms.map(({ effects }) => effects)),
    },
  }),

  restore({ arrays }, { columns: shapes, outputs }) {
    const read = new ArrayReader(arrays);
    const columns = read.indices('columns', shapes.length);
    const counts = read.indices('knotCounts', 2 ** 16, columns.length);
    const [knots, effects] = ['knots', 'effects'].map((name) => read.numbers(name, arrays[name]?.length));
    let [knotsEnd, effectsEnd] = [0, 0];
    const terms = Array.from(columns, (column, at): Term => {
      const { kind, size } = shapes[column];
      const [own, first] = [knots.subarray(knotsEnd, knotsEnd + counts[at]), effectsEnd];
      knotsEnd += counts[at];
      effectsEnd += outputs * (1 + (counts[at] || size));
      demand(
        kind === (own.length > 0 ? 'numbers' : 'codes') && own.every((knot, next) => !(own[next - 1] >= knot)),
        'a curve does not fit its column',
      );
      return {
        column,
        knots: own,
        effects: effects.subarray(first, effectsEnd),
      };
    });
    demand(knotsEnd === knots.length && effectsEnd === effects.length, 'its curves have the wrong length');
    return { terms, intercepts: read.numbers('intercepts', outputs) };
  },
};
