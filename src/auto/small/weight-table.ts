import { positionsByKey, range } from '../../base/vectors.ts';
import { isOfCharacters } from '../../data/encoders/n-grams.ts';
import { meanSquaresOf } from '../../data/encoders/words.ts';
import { originsOf } from '../../data/preparation/origins.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { type PackedWeights, packed } from '../members/packed-weights.ts';

// Which of a linear model's weights matter. None of this needs any rows: an n-gram's idf tells how common it is.

/** A linear model's weights, feature after feature, with what is known of the features. */
export interface WeightTable {
  weights: Float32Array;
  intercepts: Float64Array;
  /** Each feature's mean square in a row. That of a number or a category is not known, and is taken for 1. */
  squares: Float64Array;
  /** Each n-gram's mean; 0 for any other feature. */
  means: Float64Array;
}

/** What a weight and an n-gram take in a file. */
const [WEIGHT_BYTES, GRAM_BYTES] = [1.2, 8];

export function weightTableOf({ weights: given, intercepts }: LinearDecision, preparation: Preparation): WeightTable {
  const [outputs, width] = [intercepts.length, given.length / intercepts.length];
  const [weights, squares, means] = [
    new Float32Array(given.length),
    new Float64Array(width).fill(1),
    new Float64Array(width),
  ];
  for (let feature = 0; feature < width; feature++)
    for (let output = 0; output < outputs; output++)
      weights[feature * outputs + output] = given[output * width + feature];
  for (const { encoding, offset } of originsOf(preparation).words) {
    const own = meanSquaresOf(encoding);
    squares.set(own, offset);
    means.set(
      own.map((square, gram) => Math.sqrt(square * Math.exp(1 - encoding.idf[gram]))),
      offset,
    );
  }
  return { weights, intercepts, squares, means };
}

/** A weight's worth is its square times this. The root favours rare n-grams, whose errors do not cancel. */
const worthOf = ({ squares }: WeightTable, feature: number): number => Math.sqrt(squares[feature]);

/** The worths of up to about 50,000 of the weights that are not 0, ascending. */
export function sampledWorths(table: WeightTable): Float64Array {
  const [{ weights, intercepts }, worths] = [table, [] as number[]];
  const stride = Math.max(1, weights.length / 50_000);
  for (let place = 0; place < weights.length; place += stride * (stride > 1 ? 0.5 + ((place * 0.618) % 1) : 1)) {
    const at = Math.floor(place);
    if (weights[at] !== 0) worths.push(weights[at] ** 2 * worthOf(table, Math.floor(at / intercepts.length)));
  }
  return Float64Array.from(worths).sort();
}

/** 1 for each feature whose weights of worth `least` or more repay the room of an n-gram. */
export function featuresWorthKeeping(table: WeightTable, least: number): Uint8Array {
  const { weights, intercepts, squares } = table;
  return Uint8Array.from(squares, (_, feature) => {
    let [gain, worth] = [0, worthOf(table, feature)];
    for (let at = feature * intercepts.length, end = at + intercepts.length; at < end; at++)
      gain += Math.max(0, weights[at] ** 2 * worth - least);
    return Number(gain > (least * GRAM_BYTES) / WEIGHT_BYTES);
  });
}

/**
 * Packs the weights of worth `least` or more of the `kept` features, each times its factor. The intercepts take over
 * what the others added on average.
 */
export function packedAbove(
  table: WeightTable,
  least: number,
  kept = range(table.squares.length),
  factors?: Float64Array,
): PackedWeights {
  const [{ weights, means }, intercepts, outputs] = [table, table.intercepts.slice(), table.intercepts.length];
  const own = new Float32Array(kept.length * outputs);
  for (let feature = 0, place = 0; feature < means.length; feature++) {
    const [isKept, worth] = [kept[place] === feature, worthOf(table, feature)];
    for (let output = 0; output < outputs; output++) {
      const weight = weights[feature * outputs + output];
      if (isKept && weight * weight * worth >= least) own[place * outputs + output] = weight * (factors?.[place] ?? 1);
      else intercepts[output] += weight * means[feature];
    }
    if (isKept) place++;
  }
  return packed(own, intercepts);
}

/** With fewer outputs, two n-grams' weights may be in proportion by chance. */
const FEWEST_OUTPUTS = 16;

/**
 * The pieces of one word occur in the same rows, so their weights are in proportion. This moves the weights of each
 * n-gram to a weightier one whose own have at least that cosine with them.
 */
export function withTwinsJoined(table: WeightTable, leastCosine: number): WeightTable {
  const [{ weights: given, squares, means }, outputs] = [table, table.intercepts.length];
  if (outputs < FEWEST_OUTPUTS) return table;
  const of = (feature: number): Float32Array => given.subarray(feature * outputs, (feature + 1) * outputs);
  const product = (a: number, b: number): number => {
    let total = 0;
    for (let output = 0; output < outputs; output++) total += given[a * outputs + output] * given[b * outputs + output];
    return total;
  };
  const norms = squares.map((_, feature) => Math.sqrt(product(feature, feature)));
  const worths = norms.map((norm, feature) => norm * norm * worthOf(table, feature));
  const order = range(norms.length)
    .filter((feature) => means[feature] > 0 && norms[feature] > 0)
    .sort((a, b) => worths[b] - worths[a] || a - b);
  const strongest = order.map((feature) => of(feature).indexOf(Math.max(...of(feature))));
  const weights = given.slice();
  for (const places of positionsByKey(strongest).values()) {
    const leaders: number[] = [];
    for (const feature of places.map((place) => order[place])) {
      let [twin, best] = [-1, leastCosine];
      for (const leader of leaders) {
        const cosine = product(feature, leader) / (norms[feature] * norms[leader]);
        if (cosine > best) [twin, best] = [leader, cosine];
      }
      if (twin < 0) leaders.push(feature);
      else {
        const slope = best * Math.sqrt(squares[feature] / squares[twin]);
        for (const [output, weight] of of(feature).entries()) weights[twin * outputs + output] += slope * weight;
        weights.fill(0, feature * outputs, (feature + 1) * outputs);
      }
    }
  }
  return { ...table, weights };
}

/** A text's n-grams of one kind have length 1 together, so those that are kept grow. These factors undo that. */
export function factorsForFewer(preparation: Preparation, kept: Int32Array): Float64Array {
  const factors = new Float64Array(kept.length).fill(1);
  for (const { encoding, offset } of originsOf(preparation).words) {
    const squares = meanSquaresOf(encoding);
    const places = range(kept.length).filter((place) => kept[place] >= offset && kept[place] < offset + squares.length);
    const [shares, kindAt] = [[0, 0], (place: number): number => isOfCharacters(encoding.hashes[kept[place] - offset])];
    for (const place of places) shares[kindAt(place)] += squares[kept[place] - offset];
    for (const place of places) factors[place] = Math.sqrt(shares[kindAt(place)]);
  }
  return factors;
}

/** Packing costs a little precision, which a model of fewer weights has no need to pay. */
const FEWEST_PACKED = 10_000;
/** By default, the weights that are dropped have this share of the worth of all. */
const LOST_WORTH = 0.005;

/** A model of n-grams as `auto` stores it. */
export function packedByDefault(decision: LinearDecision, preparation: Preparation): LinearDecision | PackedWeights {
  if (decision.weights.length < FEWEST_PACKED) return decision;
  const table = weightTableOf(decision, preparation);
  const worths = sampledWorths(table);
  // A number's or a category's weight may be worth more than all the n-grams'.
  const usual = worths.map((worth) => Math.min(worth, worths[Math.floor(0.99 * worths.length)]));
  let [left, at] = [LOST_WORTH * usual.reduce((total, worth) => total + worth, 0), 0];
  while (at < worths.length && left > worths[at]) left -= worths[at++];
  return packedAbove(table, worths[at] ?? 0);
}
