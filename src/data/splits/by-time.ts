import { dataError } from '../../base/errors.ts';
import { deriveSeed, shuffled } from '../../base/random.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Split, Splitter } from './splitter.ts';
import { partition } from './splitter.ts';

/** Trains on earlier rows and tests on later ones. Rows of one time are never parted. */
export function byTime(classIndex: Int32Array, times: Float64Array, groups?: Int32Array): Splitter {
  const order = range(times.length).sort((a, b) => times[a] - times[b]);
  const secondClass = order.findIndex((row) => classIndex[row] !== classIndex[order[0]]);
  /** The places in `order` at which training may end. */
  const cuts = range(order.length).filter(
    (at) => at > Math.max(1, secondClass) && times[order[at]] > times[order[at - 1]],
  );
  const cutNear = (share: number): number => {
    const next = cuts.findIndex((at) => at >= Math.round(share * order.length));
    return next < 0 ? cuts.length - 1 : next;
  };

  function splitAt(cut: number, end: number, seed: number): Split {
    const sideOf = new Int32Array(order.length).fill(-1);
    for (let at = 0; at < end; at++) sideOf[order[at]] = Number(at >= cut);
    if (!groups) return partition(sideOf, 1);
    // The groups that have rows on both sides keep those of one, by turns.
    const earlier = new Set(pick(groups, order.subarray(0, cut)));
    const parted = [...new Set(pick(groups, order.subarray(cut, end)))].filter((group) => earlier.has(group));
    const kept = new Map(Array.from(shuffled(parted.length, seed), (at, turn) => [parted[at], 1 - (turn % 2)]));
    return partition(
      sideOf.map((side, row) => (side === (kept.get(groups[row]) ?? side) ? side : -1)),
      1,
    );
  }

  return {
    mostFolds: cuts.length,
    folds(count, seed) {
      // The rows make count + 1 spans, and the first is only trained on.
      const chosen: number[] = [];
      for (let fold = 0; fold < count; fold++) {
        chosen.push(
          Math.min(cuts.length - count + fold, Math.max((chosen.at(-1) ?? -1) + 1, cutNear((fold + 1) / (count + 1)))),
        );
      }
      return chosen.map((at, fold) => splitAt(cuts[at], cuts[chosen[fold + 1]] ?? order.length, seed));
    },
    holdOut(testFraction, seed) {
      if (cuts.length === 0)
        throw dataError('Cannot hold out later rows: no earlier time has rows enough to train on.');
      // The seed moves the cut a little, so that repeated splits are not all one.
      const shift = (deriveSeed(seed) / 2 ** 32 - 0.5) * 0.4 * Math.min(testFraction, 1 - testFraction);
      return splitAt(cuts[cutNear(1 - testFraction + shift)], order.length, seed);
    },
  };
}
