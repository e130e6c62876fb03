import { dot, positionsByKey, range, sum } from '../base/vectors.ts';
import { addRow, selectMatrixRows, toSparse } from '../data/matrix.ts';
import type { CodedVectors } from '../data/preparation/coded.ts';
import type { Views } from '../data/preparation/views.ts';
import { viewsOfMatrix } from '../data/preparation/views.ts';
import type { LinearDecision } from '../kernel-machines/decision.ts';
import type { KernelSum } from '../kernel-machines/ridge/kernel-sum.ts';
import { denseColumns } from '../kernel-machines/ridge/kernel-sum.ts';
import type { Contributions, Source } from '../model/contributions.ts';
import { GROUP_INPUT } from '../model/contributions.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { addGroupOffsets } from '../model/group-offsets.ts';
import type { Yardstick } from '../model/internals.ts';
import type { Change } from '../model/shapley.ts';
import { meanGains, ordersOf, waysOf } from '../model/shapley.ts';
import { treeShap } from '../trees/shap.ts';
import type { Blend } from './blend.ts';
import { blendedNow } from './blend.ts';
import type { Additive } from './members/additive.ts';
import { addEffects } from './members/additive.ts';
import type { Member } from './members/all.ts';
import { kindOf } from './members/all.ts';
import { kernelMember } from './members/kernel.ts';
import { unpacked } from './members/packed-weights.ts';
import type { CombinedForest } from './members/trees.ts';
import { withCombinations } from './members/trees.ts';
import type { TextProjection } from './text-columns.ts';
import { isText, withTextAsNumbers } from './text-columns.ts';

// A blend's score is a weighted sum of its members' outputs, so each member is explained by itself.

/** A factor for each output. Their sum is the score that is explained. */
type Mixture = Float64Array;
type Credit = (gain: number, input: number, entry?: number) => void;
/** Credits a row's columns with their shares of a member's mixed outputs, and gives what is left: its baseline. */
type Explainer = (row: number, mixture: Mixture, credit: Credit) => number;

/** By TreeSHAP. The two columns of a combination share its credit equally. */
function ofTrees({ combinations, forest }: CombinedForest, views: Views): Explainer {
  const [{ coded }, columns] = [views, withCombinations(combinations, views)];
  const players = new Map<string, number[]>();
  const keys = forest.features.map(({ column, entry }) => {
    const combination = combinations[column - coded.length];
    const parents = combination ? [combination.first, combination.second] : [column];
    const inputs = parents.map((parent) => (coded[parent].input < 0 ? (entry as number) : coded[parent].input));
    players.set(inputs.join(), inputs);
    return inputs.join();
  });
  const numbers = new Map([...players.keys()].map((key, at) => [key, at]));
  const shapleyValues = treeShap(
    forest,
    Int32Array.from(keys, (key) => numbers.get(key) as number),
    players.size,
  );
  return (row, mixture, credit) => {
    const factors = [...mixture.entries()].filter(([, factor]) => factor !== 0);
    const { mean, values } = shapleyValues(columns, row, factors);
    for (const [player, inputs] of [...players.values()].entries())
      for (const input of inputs) credit(values[player] / inputs.length, input);
    return mean;
  };
}

function ofAdditive({ terms, intercepts }: Additive, { coded }: Views): Explainer {
  const effects = new Float64Array(intercepts.length);
  return (row, mixture, credit) => {
    for (const term of terms) {
      addEffects(term, coded[term.column], row, effects.length, effects.fill(0), 0);
      credit(dot(mixture, effects), coded[term.column].input);
    }
    return dot(mixture, intercepts);
  };
}

function ofLinear(
  { weights, intercepts }: LinearDecision,
  { matrix }: Views,
  { origins, typical }: Yardstick,
): Explainer {
  const width = matrix.shape[1];
  const weightOf = (feature: number, mixture: Mixture): number =>
    mixture.reduce((total, factor, output) => total + factor * weights[output * width + feature], 0);
  const firstGrams = new Map(origins.words.map(({ encoding, offset }) => [encoding.column, offset]));
  return (row, mixture, credit) => {
    const { data, indices } = toSparse(selectMatrixRows(matrix, [row]));
    for (const [at, feature] of indices.entries()) {
      const [input, first] = [origins.inputOf[feature], firstGrams.get(origins.inputOf[feature])];
      credit(data[at] * weightOf(feature, mixture), input, first === undefined ? undefined : feature - first);
    }
    let baseline = dot(mixture, intercepts);
    for (const [at, feature] of typical.features.entries()) {
      const usual = typical.amounts[at] * weightOf(feature, mixture);
      credit(-usual, origins.inputOf[feature]);
      baseline += usual;
    }
    return baseline;
  };
}

/** By random orders of the columns, on the way from the background to the row. A feature that it lacks starts at the mean landmark. */
function ofKernel({ features, ...kernels }: KernelSum, { matrix }: Views, yardstick: Yardstick): Explainer {
  const { origins, seed, typical } = yardstick;
  const [[count, width], outputs] = [kernels.landmarks.shape, kernels.intercepts.length];
  const [read, ofLandmarks] = [features ?? range(width), new Float64Array(width)];
  for (let landmark = 0; landmark < count; landmark++) addRow(ofLandmarks, 1 / count, kernels.landmarks, landmark);
  const means = new Map(typical.features.map((feature, at) => [feature, typical.amounts[at]]));
  const centre = ofLandmarks.map((value, at) => means.get(read[at]) ?? value);
  const places = [...positionsByKey(read.map((feature) => origins.inputOf[feature]))];
  const orders = ordersOf(places.length, width, seed);
  const offsets = yardstick.offsets(orders.length).map((own) => centre.map((_, at) => own[read[at]] ?? 0));
  const background = { typical: { features: [...centre.keys()], amounts: [...centre] }, offsets: () => offsets };
  return (row, mixture, credit) => {
    const { data } = denseColumns(selectMatrixRows(matrix, [row]), features);
    const changes = places.map(
      ([, own]): Change => ({ features: own, amounts: own.map((at) => data[at] - centre[at]) }),
    );
    const found = kernelMember.outputs(kernels, viewsOfMatrix(waysOf(background, changes, orders, width)));
    const scoreAt = (way: number): number => dot(mixture, found.subarray(way * outputs));
    const { baseline, gains } = meanGains(orders, scoreAt);
    for (const [at, gain] of gains.entries()) credit(gain, places[at][0]);
    return baseline;
  };
}

function explainerOf({ kind, parameters }: Member, views: Views, yardstick: Yardstick): Explainer {
  if (kind === 'trees') return ofTrees(parameters, views);
  if (kind === 'additive') return ofAdditive(parameters, views);
  return kind === 'linear' ? ofLinear(unpacked(parameters), views, yardstick) : ofKernel(parameters, views, yardstick);
}

/**
 * Shares what a text earned as numbers among its n-grams. They get their parts of the text's own score, times a
 * slope of up to `steepest`, and the rest evenly.
 */
function creditGrams(
  { weights, intercepts }: TextProjection,
  { vectors: { data, indices, indptr }, codes, input }: CodedVectors & Source,
  { row, mixture, gain, steepest }: { row: number; mixture: Mixture; gain: number; steepest: number },
  credit: Credit,
): void {
  const vector = codes ? codes[row] : row;
  const [first, end] = vector < 0 ? [0, 0] : [indptr[vector], indptr[vector + 1]];
  const parts = data
    .slice(first, end)
    .map((value, at) =>
      intercepts.reduce(
        (total, _, k) => total + value * mixture[k] * weights[indices[first + at] * intercepts.length + k],
        0,
      ),
    );
  const slope = Math.min(steepest, Math.max(0, gain / sum(parts))) || 0;
  const rest = (gain - slope * sum(parts)) / parts.length;
  for (const [at, part] of parts.entries()) credit(slope * part + rest, input, indices[first + at]);
  if (parts.length === 0) credit(gain, input, -1);
}

/** A margin or a standardised value counts for no more than so many units of the blend's score. */
const STEEPEST_TEXT = 2.5;

export function contributionsOf(blend: Blend, given: Views, yardstick: Yardstick): (row: number) => Contributions {
  const { members, texts, decoding } = blend;
  const views = withTextAsNumbers(given, texts);
  const ofMembers = blendedNow(blend, views);
  const sums = addGroupOffsets(blend.groups, views, ofMembers.slice());
  const explainers = members.map((member) => explainerOf(member, views, yardstick));
  const [count, textColumns] = [
    blend.offsets.length,
    (texts.length > 0 ? given.coded.filter(isText) : []) as (CodedVectors & Source)[],
  ];
  const steepest =
    STEEPEST_TEXT * members.reduce((total, member) => total + (kindOf(member).view === 'coded' ? member.weight : 0), 0);
  return (row) => {
    const [own, mixture] = [sums.slice(row * count, (row + 1) * count), new Float64Array(count)];
    // Past two classes, the score is the winner's lead over the next.
    for (const index of decoding.absent) own[index] = Number.NEGATIVE_INFINITY;
    for (const factor of count > 1 ? [1, -1] : [1]) {
      mixture[firstGreatest(own)] = factor;
      own[firstGreatest(own)] = Number.NEGATIVE_INFINITY;
    }
    const credits = new Map<string, Source & { gain: number }>();
    const credit: Credit = (gain, input, entry) => {
      const key = `${input} ${entry ?? ''}`;
      credits.set(key, { input, entry, gain: gain + (credits.get(key)?.gain ?? 0) });
    };
    const ofGroup = mixture.reduce(
      (total, factor, k) => total + factor * (sums[row * count + k] - ofMembers[row * count + k]),
      0,
    );
    if (blend.groups) credit(ofGroup, GROUP_INPUT);
    let baseline = mixture.reduce((total, factor, k) => total + factor * blend.offsets[k], 0);
    for (const [at, { weight }] of members.entries())
      baseline += weight * explainers[at](row, mixture, (gain, input, entry) => credit(weight * gain, input, entry));
    for (const [at, column] of textColumns.entries()) {
      const gain = credits.get(`${column.input} `)?.gain ?? 0;
      credits.delete(`${column.input} `);
      creditGrams(texts[at], column, { row, mixture, gain, steepest }, credit);
    }
    const sources = [...credits.values()];
    return { baseline, sources, gains: Float64Array.from(sources, ({ gain }) => gain), isEstimate: true };
  };
}
