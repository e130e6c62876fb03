import { toBfloat16 } from '../../base/bfloat16.ts';
import { addScaled, dot, range } from '../../base/vectors.ts';
import type { Resources } from '../../compute/pool.ts';
import type { CodedVectors } from '../../data/preparation/coded.ts';
import type { Views } from '../../data/preparation/views.ts';
import { blendedAsync, type MemberSum } from '../blend.ts';
import { kindOf, type Member } from '../members/all.ts';
import { isText, project, projectedWidth, type TextProjection, withTextAsNumbers } from '../text-columns.ts';
import { refitted } from './members.ts';

// A model that has been cut gives outputs of another size. A few factors and offsets put that right. They are fitted to
// the whole model's outputs on some rows, never to labels, so those rows can still measure it.

/** A sum, and some rows under its preparation. */
interface OnRows {
  sum: MemberSum;
  views: Views;
}

/** Where the rows say little, a factor stays near where it was, as if so many rows agreed with that. */
const PULL_ROWS = 10;
const SWEEPS = 50;

function meansOf(values: Float64Array, width: number): Float64Array {
  const means = new Float64Array(width);
  for (let at = 0; at < values.length; at++) means[at % width] += (values[at] * width) / values.length;
  return means;
}

function centred(values: Float64Array, width: number): Float64Array {
  const means = meansOf(values, width);
  return values.map((value, at) => value - means[at % width]);
}

/** With each of its numbers as large as it was. */
function rescaled(small: TextProjection, before: Float64Array, after: Float64Array): TextProjection {
  const [width, scores] = [projectedWidth(small), small.intercepts.length];
  const factors = Float64Array.from(range(width), (k) => {
    const [was, is] = [before, after].map((all) =>
      all.filter((_, at) => at % width === k).map((value) => value - (small.intercepts[k] ?? 0)),
    );
    return dot(was, is) / dot(is, is) || 1;
  });
  return {
    ...small,
    weights: small.weights.map((weight, at) => toBfloat16(weight * factors[at % scores])),
    directions: small.directions.map((weight, at) => toBfloat16(weight * factors[scores + (at % small.rank)])),
    lengthUnit: toBfloat16(small.lengthUnit * factors[width - 1]),
  };
}

const numbersOf = ({ sum, views }: OnRows, text: number): Float64Array =>
  project(sum.texts[text], views.coded.filter(isText)[text] as CodedVectors, views.count);

export async function mended(small: OnRows, whole: OnRows, resources: Resources): Promise<MemberSum> {
  const texts = small.sum.texts.map((own, text) => rescaled(own, numbersOf(whole, text), numbersOf(small, text)));
  const [views, width] = [withTextAsNumbers(small.views, texts), small.sum.offsets.length];
  const [members, outputs]: [Member[], Float64Array[]] = [[], []];
  for (const given of small.sum.members) {
    const original = whole.sum.members.find((member) => member.kind === 'kernel');
    const member =
      given.kind === 'kernel' && original
        ? { ...given, parameters: await refitted(given.parameters, original.parameters, resources) }
        : given;
    members.push(member);
    outputs.push(await kindOf(member).outputsAsync(member.parameters, views, resources));
  }
  const residuals = await blendedAsync(whole.sum, withTextAsNumbers(whole.views, whole.sum.texts), resources);
  for (const [at, { weight }] of members.entries()) addScaled(residuals, -weight, outputs[at]);
  // A class without rows has an output of −∞.
  const left = centred(residuals, width).map((value) => value || 0);
  const [parts, changes] = [outputs.map((own) => centred(own, width).map((value) => value || 0)), members.map(() => 0)];
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [at, part] of parts.entries()) {
      const [square, pull] = [dot(part, part), PULL_ROWS / views.count];
      // A weight stays positive, and so a monotone model monotone.
      const step =
        Math.max(
          -0.99 * members[at].weight - changes[at],
          (dot(part, left) / square - pull * changes[at]) / (1 + pull),
        ) || 0;
      changes[at] += step;
      addScaled(left, -step, part);
    }
  }
  for (const [at, change] of changes.entries()) addScaled(residuals, -change, outputs[at]);
  return {
    ...small.sum,
    texts,
    members: members.map((member, at) => ({ ...member, weight: Math.fround(member.weight + changes[at]) })),
    offsets: meansOf(residuals, width).map((mean, output) =>
      Number.isFinite(mean) ? Math.fround(mean) : small.sum.offsets[output],
    ),
  };
}
