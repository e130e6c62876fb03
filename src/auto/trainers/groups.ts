import { mix } from '../../base/random.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { type Answered, fitGroupOffsets, offsetsFrom } from '../../model/fit-offsets.ts';
import { type GroupOffsets, groupPlaces } from '../../model/group-offsets.ts';
import type { Lesson } from './member-trainer.ts';

const PARTS = 5;

export interface LearntGroups {
  groups: GroupOffsets;
  /** The held-out rows, with offsets from the other held-out rows of their groups. */
  ofKnown: Answered;
}

/** The offsets that mend the `final` blend, and what such offsets do for held-out rows. */
export function* learnGroups(lesson: Lesson, final: Answered, heldOut: Answered): Work<LearntGroups> {
  const [{ set, outputs: width }, { counts }] = [lesson, lesson.set.owners()];
  const groups = yield* fitGroupOffsets(set, final);
  const places = groupPlaces(groups.names, set.views);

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
    const own = yield* offsetsFrom(set, places, groups.names.exact.length, heldOut, others);
    for (const [at, row] of rows.entries())
      for (let k = 0; k < width && partOf[at] === part; k++) outputs[at * width + k] += own[places[row] * width + k];
  }
  return { groups, ofKnown: { rows, outputs } };
}
