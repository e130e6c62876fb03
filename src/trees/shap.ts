// TreeSHAP (Lundberg and others, 2018), by integration. With some players known, a tree's expected value follows the
// row at their splits, and at the others' it goes both ways by the training rows' shares. For a leaf and a player j, let
// o be 1 if the row passes all of j's splits on the way there, and z the product of their shares. Player i then gets
//
//     value · (oᵢ − zᵢ) · ∫₀¹ Π over j ≠ i of (zⱼ + t (oⱼ − zⱼ)) dt
//
// from that leaf. The integrand is a polynomial, so a Gauss-Legendre rule is exact, and one walk serves all players.
import type { CodedColumn } from '../data/preparation/coded.ts';
import { readerOf } from './features.ts';
import type { Forest } from './forest.ts';
import { movesRow } from './forest.ts';
import { depthsOf, nodesOf } from './nodes.ts';

interface Rule {
  points: Float64Array;
  weights: Float64Array;
}

/** On 0..1. It is exact up to the degree 2 · count − 1. */
function gaussLegendre(count: number): Rule {
  const [points, weights] = [new Float64Array(count), new Float64Array(count)];
  for (let at = 0; at < count; at++) {
    let [x, slope] = [Math.cos((Math.PI * (at + 0.75)) / (count + 0.5)), 0];
    for (let step = 0; step < 12; step++) {
      let [value, before] = [x, 1];
      for (let k = 2; k <= count; k++) [value, before] = [((2 * k - 1) * x * value - (k - 1) * before) / k, value];
      slope = (count * (x * value - before)) / (x * x - 1);
      x -= value / slope;
    }
    [points[at], weights[at]] = [(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)];
  }
  return { points, weights };
}

/** Shapley values of a mixture of a forest's outputs. `mean` is that mixture on average over the training rows. */
export type ShapleyValues = (
  columns: readonly CodedColumn[],
  row: number,
  mixture: readonly (readonly [output: number, factor: number])[],
) => { mean: number; values: Float64Array };

/** `playerOf` has a number below `players` for each of the forest's features. Features with one number act as one. */
export function treeShap(forest: Forest, playerOf: Int32Array, players: number): ShapleyValues {
  const { features, questions, thresholds, splits, values, covers, base, unit } = forest;
  const [{ roots, children }, read, cells] = [nodesOf(forest), readerOf(features), new Float64Array(features.length)];
  const splitCovers = new Float64Array(splits.length);
  const coverOf = (node: number): number => (node < 0 ? covers[~node] : splitCovers[node]);
  for (let at = splits.length - 1; at >= 0; at--)
    splitCovers[at] = coverOf(children[2 * at]) + coverOf(children[2 * at + 1]);
  const depths = depthsOf(forest);
  const known: Rule[] = [];
  const rules = Array.from(depths, (depth) => {
    const count = Math.max(1, Math.ceil(Math.min(depth, players) / 2));
    known[count] ??= gaussLegendre(count);
    return known[count];
  });
  const [deepest, stride] = [depths.reduce((most, depth) => Math.max(most, depth), 0), known.length];
  /** For each level, at the rule's points: the factors' product so far, its sum times the values below, and 1 over one factor. */
  const [products, sums, inverses] = [0, 1, 2].map(() => new Float64Array((deepest + 1) * stride));
  const [passes, shares] = [0, 1].map(() => new Float64Array(players).fill(1));

  return (columns, row, mixture) => {
    read(columns, row, 1, cells, 1);
    const gains = new Float64Array(players);
    let [mean, { points, weights }] = [0, rules[0]];

    const visit = (node: number, here: number, reach: number): void => {
      const count = points.length;
      const below = here + stride;
      if (node < 0) {
        let value = 0;
        for (let at = 0; at < mixture.length; at++)
          value += mixture[at][1] * values[~node * base.length + mixture[at][0]];
        mean += reach * value;
        for (let k = 0; k < count; k++) sums[here + k] = value * products[here + k];
        return;
      }
      const question = splits[node] >> 8;
      const feature = questions[question] >> 2;
      const player = playerOf[feature];
      const taken = Number(movesRow(questions[question], thresholds[question], cells[feature]));
      const passed = passes[player];
      const share = shares[player];
      // The player's factor so far gives way to a new one, on each side.
      for (let k = 0; k < count; k++) {
        inverses[here + k] = 1 / (share + points[k] * (passed - share));
        sums[here + k] = 0;
      }
      for (let side = 0; side < 2; side++) {
        const child = children[2 * node + side];
        const part = coverOf(child) / splitCovers[node];
        const o = side === taken ? passed : 0;
        const z = share * part;
        for (let k = 0; k < count; k++)
          products[below + k] = products[here + k] * inverses[here + k] * (z + points[k] * (o - z));
        passes[player] = o;
        shares[player] = z;
        visit(child, below, reach * part);
        let gain = 0;
        for (let k = 0; k < count; k++) {
          gain +=
            weights[k] *
            sums[below + k] *
            ((o - z) / (z + points[k] * (o - z)) - (passed - share) * inverses[here + k]);
          sums[here + k] += sums[below + k];
        }
        gains[player] += gain;
      }
      passes[player] = passed;
      shares[player] = share;
    };

    products.fill(1, 0, stride);
    for (let tree = 0; tree < roots.length; tree++) {
      ({ points, weights } = rules[tree]);
      visit(roots[tree], 0, 1);
    }
    return {
      mean: mixture.reduce((total, [output, factor]) => total + factor * base[output], unit * mean),
      values: gains.map((gain) => unit * gain),
    };
  };
}
