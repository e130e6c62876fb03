import { shuffled } from '../../base/random.ts';
import { concatenatedNumbers, dot, pick, range, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { compute } from '../../compute/pool.ts';
import { rounderOf, tallyOf } from '../../data/five-rows/cuts.ts';
import type { Owners } from '../../data/five-rows/owners.ts';
import { FEWEST_ROWS, FIVE, holdersOf } from '../../data/five-rows/owners.ts';
import type { CodedColumn, CodedNumbers } from '../../data/preparation/coded.ts';
import type { Backfit, Smooth } from '../../model/backfitting.ts';
import { backfit } from '../../model/backfitting.ts';
import { answerFolds } from '../../model/held-out.ts';
import { selectTargets } from '../../model/targets.ts';
import { priorOf } from '../logits.ts';
import type { Term } from '../members/additive.ts';
import { placeOf } from '../members/additive.ts';
import type { Lesson, MemberTrainer } from './member-trainer.ts';

/** Knots are placed among up to this many rows. */
const SAMPLED_ROWS = 4000;
/** The most cells times outputs that a sweep may pass over. A column's own system costs as much as so many rows. */
const [MOST_CELLS, ROWS_A_SYSTEM] = [6e6, 2000];

/** About `count` quantiles, with five different rows or more between any two. Each is a value that five share, or a round number that is nobody's. */
function knotsOf(
  { values, offset, stride }: CodedNumbers,
  owners: Owners,
  rows: Int32Array,
  count: number,
): Float64Array {
  const tally = tallyOf(
    Float64Array.from(rows, (row) => values[offset + row * stride]),
    owners,
    rows,
  );
  const [round, total] = [rounderOf(tally), sum(tally.holders)];
  const step = Math.max(FIVE, total / count);
  const knots: number[] = [];
  for (let at = 0, below = 0, since = step - FIVE; at < tally.values.length; at++) {
    const held = tally.holders[at];
    [below, since] = [below + held, since + held];
    const left = total - below;
    const isLast = left < FIVE || left - tally.holders[at + 1] < FIVE;
    if (held >= FIVE ? since < step && !isLast : left < FIVE || since < (isLast ? FIVE : step)) continue;
    knots.push(held >= FIVE ? tally.values[at] : round(tally.values[at], tally.values[at + 1]));
    since = 0;
  }
  return Float64Array.from(new Set(knots));
}

/** A line in the value, a line in the rank, a ramp between each two knots, and a gap. All but the last have a mean of 0. */
function shapesOf(knots: Float64Array, shares: Float64Array): Float64Array[] {
  const over = (height: (knot: number) => number): Float64Array => shares.map((_, at) => (at > 0 ? height(at - 1) : 0));
  const known = sum(shares) - shares[0];
  const centred = (shape: Float64Array): Float64Array => {
    const mean = dot(shape, shares) / known;
    return over((knot) => shape[knot + 1] - mean);
  };
  const standard = (shape: Float64Array): Float64Array => {
    const deviation =
      Math.sqrt(
        dot(
          shape.map((value) => value * value),
          shares,
        ) / known,
      ) || 1;
    return shape.map((value) => value / deviation);
  };
  const span = knots[knots.length - 1] - knots[0] || 1;
  const line = standard(centred(over((knot) => (knots[knot] - knots[0]) / span)));
  const gap = shares[0] >= FIVE ? [shares.map((_, at) => Number(at === 0))] : [];
  if (knots.length < 3) return [line, ...gap];
  const height = 1 / Math.sqrt(knots.length);
  const ramps = Array.from(range(knots.length - 1), (ramp) => centred(over((knot) => height * Number(knot > ramp))));
  return [line, standard(centred(over((knot) => knot))), ...ramps, ...gap];
}

function smoothOf(column: CodedColumn, knots: Float64Array, owners: Owners): Smooth {
  if (column.kind === 'codes') {
    const { codes, count, firstHashed = count } = column;
    // A gap, or the pool of rare categories, may be one row's own.
    const holders = holdersOf(codes, count, owners);
    return { below: codes.map((code) => (code < firstHashed && holders[code] < FIVE ? 0 : code + 1)), size: count + 1 };
  }
  const rows = owners.counts.length;
  const [below, along] = [new Int32Array(rows), new Float32Array(rows)];
  const shares = new Float64Array(knots.length + 2);
  for (let row = 0; row < rows; row++) {
    const place = placeOf(column, knots, row);
    below[row] = place;
    along[row] = place - below[row];
    shares[below[row]] += 1 - along[row];
    shares[below[row] + 1] += along[row];
  }
  return { below, along, size: knots.length + 1, shapes: shapesOf(knots, shares.subarray(0, -1)) };
}

const someRows = ({ below, along, ...smooth }: Smooth, rows: Int32Array): Smooth => {
  const own = along && new Float32Array(rows.length);
  for (let at = 0; along && own && at < rows.length; at++) own[at] = along[rows[at]];
  return { ...smooth, below: pick(below, rows), along: own };
};

function outputsAt(smooths: readonly Smooth[], { effects, intercepts }: Backfit, rows: Int32Array): Float64Array {
  const width = intercepts.length;
  const outputs = new Float64Array(rows.length * width).map((_, at) => intercepts[at % width]);
  for (const [column, { below, along }] of smooths.entries()) {
    for (const [output, own] of effects[column].entries()) {
      for (let at = 0; at < rows.length; at++) {
        const [place, upper] = [below[rows[at]], along ? along[rows[at]] : 0];
        outputs[at * width + output] += upper > 0 ? own[place] + upper * (own[place + 1] - own[place]) : own[place];
      }
    }
  }
  return outputs;
}

export function additiveTrainer({ set, outputs, effort, seed, options }: Lesson): MemberTrainer | undefined {
  const [{ coded, count: rows }, owners] = [set.views, set.owners()];
  const cells = coded.length * outputs * (rows + ROWS_A_SYSTEM);
  const most = MOST_CELLS * { quick: 0.1, normal: 1, best: 10 }[effort];
  if (owners.total < FEWEST_ROWS || cells > most || coded.some(({ kind }) => kind === 'vectors')) return undefined;
  const sample = shuffled(rows, seed).subarray(0, SAMPLED_ROWS);
  const count = rows < 2000 ? 8 : 12;
  const terms = coded.flatMap((column, at) => {
    const knots = column.kind === 'numbers' ? knotsOf(column, owners, sample, count) : new Float64Array(0);
    return column.kind === 'numbers' && knots.length === 0 ? [] : [{ column: at, knots }];
  });
  const smooths = terms.map(({ column, knots }) => smoothOf(coded[column], knots, owners));

  function fitRows(some: Int32Array): Work<Backfit> {
    const [targets, weights] = [selectTargets(set, some), pick(set.weights, some)];
    // A class without rows stays far below the others.
    const prior = priorOf(targets, weights).map((output) => Math.max(-15, output));
    return backfit(
      smooths.map((smooth) => someRows(smooth, some)),
      targets,
      weights,
      prior,
    );
  }
  const run = <Result>(work: () => Work<Result>): Promise<Result> =>
    compute({ threads: 1, signal: options.signal }, work);

  return {
    styles: 1,
    givesLogits: true,
    async tryOn(splits, _, onShare) {
      const answers = await run(() =>
        answerFolds(set, splits, function* ({ train, test, overall }) {
          onShare(overall(0));
          return outputsAt(smooths, yield* fitRows(train), test);
        }),
      );
      return [concatenatedNumbers(answers)];
    },
    async finish() {
      const { effects, intercepts } = await run(() => fitRows(range(rows)));
      const withEffects = terms.map((term, at): Term => {
        const joined = new Float64Array(smooths[at].size * outputs);
        return {
          ...term,
          effects: joined.map((_, place) => effects[at][place % outputs][Math.floor(place / outputs)]),
        };
      });
      return { fitted: { kind: 'additive', parameters: { terms: withEffects, intercepts } } };
    },
  };
}
