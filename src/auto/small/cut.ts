import { toBfloat16 } from '../../base/bfloat16.ts';
import { pick, range } from '../../base/vectors.ts';
import { meanSquaresOf } from '../../data/encoders/words.ts';
import { codedShapes } from '../../data/preparation/coded.ts';
import { originsOf } from '../../data/preparation/origins.ts';
import { outputWidth, type Preparation } from '../../data/preparation/shape.ts';
import type { MemberSum } from '../blend.ts';
import type { Member, MemberName } from '../members/all.ts';
import { kindOf } from '../members/all.ts';
import type { Linear } from '../members/linear.ts';
import { unpacked } from '../members/packed-weights.ts';
import { projectedWidth, type TextProjection } from '../text-columns.ts';
import { type Cut, coarseCurves, fewerLandmarks, fewerTrees } from './members.ts';
import type { WeightTable } from './weight-table.ts';
import {
  factorsForFewer,
  featuresWorthKeeping,
  packedAbove,
  sampledWorths,
  weightTableOf,
  withTwinsJoined,
} from './weight-table.ts';

/** What `auto` has learnt: one sum, or for tags one for each. */
export interface Learnt {
  preparation: Preparation;
  sums: readonly MemberSum[];
}

/** By roughness: how alike two n-grams' weights must be for one to stand for both. */
const TWIN_COSINES = [undefined, 0.99, 0.97];

/** The n-grams that a projection relies on most. */
function gramsWorthKeeping(
  { weights, intercepts, directions, rank }: TextProjection,
  squares: Float64Array,
  share: number,
): Int32Array {
  const squaresIn = (values: Float32Array, gram: number, width: number): number =>
    values.subarray(gram * width, (gram + 1) * width).reduce((total, value) => total + value * value, 0);
  const worths = squares.map(
    (square, gram) => square * (squaresIn(weights, gram, intercepts.length) + squaresIn(directions, gram, rank)),
  );
  return range(worths.length)
    .sort((a, b) => worths[b] - worths[a])
    .subarray(0, Math.ceil(share * worths.length));
}

function projectionOn(projection: TextProjection, grams: Int32Array): TextProjection {
  const rowsOf = (values: Float32Array, width: number): Float32Array =>
    Float32Array.from(
      Array.from(grams).flatMap((gram) => [...values.subarray(gram * width, (gram + 1) * width)]),
      toBfloat16,
    );
  const { weights, intercepts, directions, rank } = projection;
  return { ...projection, weights: rowsOf(weights, intercepts.length), directions: rowsOf(directions, rank) };
}

/** Without the members of other kinds, but never without any. */
export function withKinds({ preparation, sums }: Learnt, kinds: readonly MemberName[]): Learnt {
  return {
    preparation,
    sums: sums.map((sum) => {
      const members = sum.members.filter(({ kind }) => kinds.includes(kind));
      if (members.length === 0) return sum;
      return { ...sum, members, texts: members.some((member) => kindOf(member).view === 'coded') ? sum.texts : [] };
    }),
  };
}

/** Gives smaller versions of one roughness. Their members keep their order, and are still to be weighed again. */
export function cutter({ preparation, sums }: Learnt, roughness: number): (share: number) => Learnt {
  const [{ words }, cosine] = [originsOf(preparation), TWIN_COSINES[roughness]];
  const tables = new Map<Linear, { table: WeightTable; worths: Float64Array }>();
  for (const { kind, parameters } of sums.flatMap(({ members }) => members)) {
    if (kind !== 'linear') continue;
    const whole = weightTableOf(unpacked(parameters), preparation);
    const table = cosine ? withTwinsJoined(whole, cosine) : whole;
    tables.set(parameters, { table, worths: sampledWorths(table) });
  }

  return (share) => {
    const cut: Cut = { share, roughness };
    const leastOf = (worths: Float64Array): number => worths[Math.floor((1 - share) * worths.length)] ?? 0;
    const isKept = new Uint8Array(outputWidth(preparation)).fill(1);
    // The commonest n-gram stays, so that no column is left without any.
    for (const { encoding, offset } of words) isKept.fill(0, offset + 1, offset + encoding.hashes.length);
    for (const { table, worths } of words.length > 0 ? tables.values() : [])
      for (const [feature, own] of featuresWorthKeeping(table, leastOf(worths)).entries()) isKept[feature] |= own;
    for (const [text, projection] of sums.flatMap(({ texts }) => [...texts.entries()]))
      for (const gram of gramsWorthKeeping(projection, meanSquaresOf(words[text].encoding), share))
        isKept[words[text].offset + gram] = 1;
    const kept = range(isKept.length).filter((feature) => isKept[feature]);
    const grams = words.map(({ encoding, offset }) =>
      range(encoding.hashes.length).filter((gram) => isKept[offset + gram]),
    );
    const factors = factorsForFewer(preparation, kept);

    const smaller = (member: Member, columns: number): Member['parameters'] => {
      if (member.kind === 'trees') return fewerTrees(member.parameters, columns, cut);
      if (member.kind === 'additive') return coarseCurves(member.parameters);
      if (member.kind === 'kernel') return fewerLandmarks(member.parameters, kept, cut);
      const { table, worths } = tables.get(member.parameters) as { table: WeightTable; worths: Float64Array };
      return packedAbove(table, leastOf(worths), kept, factors);
    };
    const encodings = preparation.encodings.map((encoding) => {
      const own = grams[words.findIndex((each) => each.encoding === encoding)];
      if (encoding.kind !== 'words') return encoding;
      return { ...encoding, hashes: pick(encoding.hashes, own), idf: pick(encoding.idf, own).map(toBfloat16) };
    });
    return {
      preparation: words.length > 0 ? { ...preparation, encodings } : preparation,
      sums: sums.map((sum) => {
        const columns = sum.texts.reduce(
          (total, own) => total + projectedWidth(own) - 1,
          codedShapes(preparation).length,
        );
        return {
          ...sum,
          members: sum.members.map((member) => ({ ...member, parameters: smaller(member, columns) }) as Member),
          texts: sum.texts.map((projection, text) => projectionOn(projection, grams[text])),
        };
      }),
    };
  };
}
