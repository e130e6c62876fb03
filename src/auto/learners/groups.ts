import { mix } from '../../base/random.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { hiddenNamesOf, saltOf } from '../../data/encoders/hidden-names.ts';
import { holdersOf } from '../../data/five-rows/owners.ts';
import { rounded } from '../../data/five-rows/rounding.ts';
import type { TextColumn } from '../../data/table.ts';
import { selectTargets } from '../../model/targets.ts';
import type { GroupOffsets } from '../group-offsets.ts';
import { groupPlaces } from '../group-offsets.ts';
import { backfit } from './backfitting.ts';
import type { Lesson } from './learner.ts';

const PARTS = 5;
/** Offsets are rounded to this, in logits or in deviations of the label. */
const GRAIN = 0.005;

/** Some rows of the lesson, with the blend's outputs for them. */
export interface Answered {
  rows: Int32Array;
  outputs: Float64Array;
}

export interface LearntGroups {
  groups: GroupOffsets;
  /** The held-out rows, with offsets from the other held-out rows of their groups. */
  ofKnown: Answered;
}

/** The shrunk offsets of `count` groups that best mend the outputs of those of the rows that are at `some`. */
function* offsetsFrom(
  { set, outputs: width }: Lesson,
  places: Int32Array,
  count: number,
  { rows, outputs }: Answered,
  some: Int32Array,
): Work<Float64Array> {
  const own = pick(rows, some);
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
 * Gives each group of two rows or more an offset, as a mixed model would. It is fitted to what the `final` blend leaves
 * over, since that may have learnt something of a group from its other columns.
 */
export function* learnGroups(lesson: Lesson, final: Answered, heldOut: Answered): Work<LearntGroups> {
  const [{ views }, width, { counts }] = [lesson.set, lesson.outputs, lesson.set.owners()];
  const { categories, codes } = views.group as TextColumn;
  const holders = holdersOf(codes, categories.length, { counts });
  const texts = categories.filter((_, code) => holders[code] >= 2);
  const names = hiddenNamesOf(texts, saltOf(texts));
  const places = groupPlaces(names, views);
  const values = yield* offsetsFrom(lesson, places, texts.length, final, range(final.rows.length));

  // A copy would have its twin's label among its offset's.
  const all = range(heldOut.rows.length).filter((at) => counts[heldOut.rows[at]] > 0);
  const rows = pick(heldOut.rows, all);
  const outputs = new Float64Array(all.length * width).map(
    (_, at) => heldOut.outputs[all[Math.floor(at / width)] * width + (at % width)],
  );
  const partOf = rows.map((row) => (places[row] >= 0 ? (mix(row + 1) >>> 1) % PARTS : -1));
  for (let part = 0; part < PARTS; part++) {
    const others = all.filter((_, at) => partOf[at] >= 0 && partOf[at] !== part);
    if (others.length === 0) continue;
    const own = yield* offsetsFrom(lesson, places, texts.length, heldOut, others);
    for (const [at, row] of rows.entries())
      for (let k = 0; k < width && partOf[at] === part; k++) outputs[at * width + k] += own[places[row] * width + k];
  }
  return { groups: { names, values: values.map((value) => rounded(value, GRAIN)) }, ofKnown: { rows, outputs } };
}
