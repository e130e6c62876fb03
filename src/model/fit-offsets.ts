import { pick, range } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { hiddenNamesOf, saltOf } from '../data/encoders/hidden-names.ts';
import { holdersOf } from '../data/five-rows/owners.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import type { TextColumn } from '../data/table.ts';
import { backfit } from './backfitting.ts';
import type { GroupOffsets } from './group-offsets.ts';
import { groupPlaces } from './group-offsets.ts';
import type { Labelled } from './targets.ts';
import { selectTargets } from './targets.ts';
import type { TrainingSet } from './training-set.ts';

// A set's weights have a mean of about 1 here, and a regression's values a deviation of about 1.

/** Offsets are rounded to this, in logits or in deviations of the label. */
const GRAIN = 0.005;

/** Some rows of a set, with a model's outputs for them. */
export interface Answered {
  rows: Int32Array;
  outputs: Float64Array;
}

/** The shrunk offsets of `count` groups that best mend the outputs of those of the rows that are at `some`. */
export function* offsetsFrom(
  set: TrainingSet<Labelled>,
  places: Int32Array,
  count: number,
  { rows, outputs }: Answered,
  some: Int32Array,
): Work<Float64Array> {
  const [own, width] = [pick(rows, some), outputs.length / rows.length];
  const start = Array.from(range(width), (k) => Float64Array.from(some, (at) => outputs[at * width + k]));
  const smooth = { below: pick(places, own).map((place) => place + 1), size: count + 1 };
  const { effects, intercepts } = yield* backfit(
    [smooth],
    selectTargets(set, own),
    pick(set.weights, own),
    new Float64Array(width),
    start,
  );
  return new Float64Array(count * width).map(
    (_, at) => intercepts[at % width] + effects[0][at % width][1 + Math.floor(at / width)],
  );
}

/**
 * Gives each group of two rows or more an offset, as a mixed model would. It is fitted to what the `final` model leaves
 * over, since that may have learnt something of a group from its other columns.
 */
export function* fitGroupOffsets(set: TrainingSet<Labelled>, final: Answered): Work<GroupOffsets> {
  const { categories, codes } = set.views.group as TextColumn;
  const holders = holdersOf(codes, categories.length, { counts: set.owners().counts });
  const texts = categories.filter((_, code) => holders[code] >= 2);
  const names = hiddenNamesOf(texts, saltOf(texts));
  const weighed = range(final.rows.length).filter((at) => set.weights[final.rows[at]] > 0);
  const values = yield* offsetsFrom(set, groupPlaces(names, set.views), texts.length, final, weighed);
  return { names, values: values.map((value) => rounded(value, GRAIN)) };
}
