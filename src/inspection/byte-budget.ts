import type { Blend } from '../auto/blend.ts';
import { cutter, type Learnt, withKinds } from '../auto/small/cut.ts';
import { mended } from '../auto/small/mend.ts';
import type { FilledAutoSpec } from '../auto/spec.ts';
import { TrainedAuto } from '../auto/trained-auto.ts';
import { optionError } from '../base/errors.ts';
import { pick, range, sum } from '../base/vectors.ts';
import type { Resources } from '../compute/pool.ts';
import { type Dataset, pickRows } from '../data/dataset.ts';
import { PreparedRows } from '../data/preparation/views.ts';
import { internalsOf, remembering } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import { bestMargins, type Predictions } from '../model/predictions.ts';
import { evenSample } from '../model/signals.ts';
import type { FilledTagsSpec } from '../tags/spec.ts';
import { type TagParameters, TrainedTagger } from '../tags/trained-tagger.ts';
import { treeCount } from '../trees/forest.ts';

const MOST_ROWS = 2000;
const ROUGHNESSES = [0, 1, 2];
/** The share that is kept is sought between 2⁻¹⁴ and 1, by halving the range of its exponent. */
const [LEAST_EXPONENT, HALVINGS] = [-14, 10];
/** Mending changes some numbers in a file's head, and their lengths with them. */
const SPARE_BYTES = 64;

/** A model like the original, with other members. The original's held-out margins do not hold for it. */
function rebuilt(original: Model, { preparation, sums }: Learnt): Model {
  const { parameters, reference, preparation: before } = internalsOf<Blend | TagParameters>(original);
  const kept = {
    ...reference,
    heldOut: undefined,
    abstention: reference.abstention && { best: reference.abstention.best },
    // It counted n-grams that are gone.
    census: preparation === before ? reference.census : undefined,
  };
  const core = {
    classes: [...original.classes],
    fit: { ...original.fit, estimate: null },
    preparation,
    reference: kept,
  };
  if ('sums' in parameters)
    return new TrainedTagger({ ...core, spec: original.spec as FilledTagsSpec }, { ...parameters, sums });
  const spec = original.spec as FilledAutoSpec;
  const shares = sums[0].members.map(
    (member) => spec.chosen?.members.find(({ kind }) => kind === member.kind)?.weight ?? 1,
  );
  const members = sums[0].members.map(({ kind, parameters: own }, at) => ({
    kind,
    weight: shares[at] / shares.reduce((total, share) => total + share),
    ...('forest' in own && { rounds: treeCount(own.forest) }),
    ...('landmarks' in own && { landmarks: own.landmarks.shape[0] }),
  }));
  return new TrainedAuto(
    { ...core, spec: { ...spec, chosen: { ...spec.chosen, members } } },
    { ...parameters, ...sums[0] },
  );
}

/** Scales each of one model's best margins by as much as the other's differ at about that rank, on the same rows. */
function movedMargins(margins: Float64Array, before: Float64Array, after: Float64Array): Float64Array {
  const [from, to, reach] = [before.toSorted(), after.toSorted(), Math.ceil(before.length / 50)];
  return margins
    .map((margin) => {
      const rank = Math.min(from.length - 1, from.filter((other) => other < margin).length);
      const near = range(from.length).subarray(Math.max(0, rank - reach), rank + reach + 1);
      return margin * (sum(pick(to, near)) / sum(pick(from, near)) || 1);
    })
    .sort();
}

function distance(one: Predictions, other: Predictions): number {
  const [a, b] = [one, other].map(({ probabilities, scores }) => probabilities ?? scores);
  return a.reduce((total, value, at) => total + (value - b[at]) ** 2, 0);
}

/** Of the ways to cut `auto`'s model to a size, the one whose answers on some rows are nearest to its own. */
export async function withinBudget(
  original: Model,
  given: Dataset,
  { maxBytes, sizeOf }: { maxBytes: number; sizeOf(model: Model): number },
  resources: Resources,
): Promise<Model> {
  const { preparation, parameters, predictViewsAsync } = internalsOf<Blend | TagParameters>(original);
  const whole = { preparation, sums: 'sums' in parameters ? parameters.sums : [parameters] };
  const data = pickRows(given, evenSample(given.x.shape[0], MOST_ROWS));
  const views = new PreparedRows(preparation, data);
  const wanted = { ...(await predictViewsAsync(views, resources)), views };
  const kinds = [...new Set(whole.sums.flatMap(({ members }) => members.map(({ kind }) => kind)))];
  const choices = [...kinds.map((_, at) => kinds.slice(0, kinds.length - at)), ...kinds.slice(1).map((kind) => [kind])];

  let [best, smallest]: [{ model: Model; found: Predictions; distance: number } | undefined, number] = [
    undefined,
    Number.POSITIVE_INFINITY,
  ];
  for (const [choice, roughness] of choices.flatMap((own) => ROUGHNESSES.map((each) => [own, each] as const))) {
    const cutTo = cutter(withKinds(whole, choice), roughness);
    const sizeAt = (exponent: number): number =>
      sizeOf(rebuilt(original, cutTo(2 ** exponent))) + SPARE_BYTES * whole.sums.length;
    let [low, high] = [LEAST_EXPONENT, 0];
    smallest = Math.min(smallest, sizeAt(low));
    if (sizeAt(low) > maxBytes) continue;
    for (let step = 0; step < HALVINGS; step++) {
      const middle = (low + high) / 2;
      [low, high] = sizeAt(middle) <= maxBytes ? [middle, high] : [low, middle];
    }
    const small = cutTo(2 ** low);
    const own = small.preparation === preparation ? views : new PreparedRows(small.preparation, data);
    const sums = [];
    for (const [at, each] of small.sums.entries())
      sums.push(await mended({ sum: each, views: own }, { sum: whole.sums[at], views }, resources));
    const model = rebuilt(original, { ...small, sums });
    const found = { ...(await internalsOf(model).predictViewsAsync(own, resources)), views: own };
    if (sizeOf(model) <= maxBytes && !(best && best.distance <= distance(found, wanted)))
      best = { model, found, distance: distance(found, wanted) };
  }
  if (!best) throw optionError(`\`maxBytes\`: this model cannot be made smaller than ${smallest} bytes.`);
  const { abstention } = internalsOf(best.model).reference;
  const [before, after] = [wanted, best.found].map((found) => bestMargins(found, original.classes.length));
  return remembering(best.model, { abstention: abstention && { best: movedMargins(abstention.best, before, after) } });
}
