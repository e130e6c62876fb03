import { deriveSeed, shuffled } from '../base/random.ts';
import { range, sum } from '../base/vectors.ts';
import type { Origins } from '../data/preparation/origins.ts';
import { CUTS, PROFILE_LENGTH, type Profile } from './profile.ts';
import type { Background } from './shapley.ts';
import { watchedOf } from './signals.ts';

// Contributions are measured against the training rows, which a model does not hold. It knows how each feature was
// distributed, though, and that is enough to make up rows like them, but for how their columns go together.

/** Where the rows between two cuts, and beyond the outer ones, are taken to lie, in deviations from the mean. */
const CENTRES = [-2, ...CUTS.slice(1).map((cut, at) => (CUTS[at] + cut) / 2), 2];

/** A feature's values, ascending, with the share of the rows at each. */
type Levels = { value: number; share: number }[];

function levelsOf([mean, deviation, ...below]: Float64Array): Levels {
  const levels = CENTRES.map((centre, bin) => ({
    bin,
    value: mean + deviation * centre,
    share: (below[bin] ?? 1) - (below[bin - 1] ?? 0),
  })).filter(({ share }) => share > 0);
  // A category or a flag is 0 or else one value, which its mean gives exactly.
  const isFlag = levels.length === 2 && CUTS.filter((cut) => -mean / deviation > cut).length === levels[0].bin;
  return isFlag ? levels.map(({ share }, at) => ({ share, value: (at * mean) / share })) : levels;
}

/** The means of `count` equal slices of the rows, less the overall mean. The levels start at `start`, and wrap around. */
function sliceMeans(levels: Levels, count: number, start: number): Float64Array {
  const means = new Float64Array(count);
  let from = start * count;
  for (const { value, share } of levels) {
    const to = from + share * count;
    for (let slice = Math.floor(from); slice < to; slice++)
      means[slice % count] += value * (Math.min(to, slice + 1) - Math.max(from, slice));
    from = to;
  }
  const mean = sum(means) / count;
  return means.map((value) => value - mean);
}

/** A Latin hypercube: each of a column's slices is in one row. Features that are not watched, such as words, stay at 0. */
export function backgroundOf(profile: Profile | undefined, origins: Origins, seed: number): Background {
  const features = profile ? Array.from(watchedOf(origins).features) : [];
  const figures = features.map((_, at) =>
    (profile as Profile).figures.subarray(at * PROFILE_LENGTH, (at + 1) * PROFILE_LENGTH),
  );
  const made = new Map<number, Float64Array[]>();
  const make = (count: number): Float64Array[] => {
    const rows = Array.from(range(count), () => new Float64Array((features.at(-1) ?? -1) + 1));
    const starts = new Map<number, number>();
    for (const [at, feature] of features.entries()) {
      const [input, levels] = [origins.inputOf[feature], levelsOf(figures[at])];
      const [start, order] = [starts.get(input) ?? 0, shuffled(count, deriveSeed(seed, count, input))];
      for (const [slice, offset] of sliceMeans(levels, count, start).entries()) rows[order[slice]][feature] = offset;
      // A column's categories take turns, so that no row has two of them.
      starts.set(input, levels.length === 2 ? start + levels[0].share : start);
    }
    made.set(count, rows);
    return rows;
  };
  return {
    typical: { features, amounts: figures.map(([mean]) => mean) },
    offsets: (count) => made.get(count) ?? make(count),
  };
}
