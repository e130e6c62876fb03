import type { Feature } from '../features.ts';
import { ABOVE, ABOVE_OR_GAP, BELOW_ALL, EQUAL } from '../forest.ts';

/** A feature of the training rows, as bins. Its arrays of bins and rows lie in the heap. */
export interface BinnedFeature {
  readonly feature: Feature;
  /** Bin 0 holds the gaps, and bin b + 2 the values just above cut b. */
  readonly cuts: ArrayLike<number>;
  /** Its "cuts" are then codes: bin b + 2 holds that category, and bin 0 all others. */
  readonly isNominal?: boolean;
  readonly hasGaps?: boolean;
  /** A byte a row. */
  readonly column?: Uint8Array;
  /** For one that is mostly zeros: the rows that are not in its usual bin, and their bins. */
  readonly sparse?: { readonly rows: Int32Array; readonly bins: Uint8Array; readonly usualBin: number };
}

export const binCount = ({ cuts }: BinnedFeature): number => cuts.length + 2;

/** The bin of a value that is no gap. */
export function binOf(cuts: ArrayLike<number>, value: number): number {
  let [below, end] = [0, cuts.length];
  while (below < end) {
    const middle = (below + end) >> 1;
    if (value > cuts[middle]) below = middle + 1;
    else end = middle;
  }
  return below + 1;
}

/** What a split of the bins from `low` to `low + span` asks of the feature's values. */
export function questionOf(
  { cuts, isNominal }: BinnedFeature,
  low: number,
  span: number,
): [kind: number, threshold: number] {
  if (isNominal) return [EQUAL, cuts[low - 2]];
  return [low + span > 255 ? ABOVE_OR_GAP : ABOVE, low < 2 ? BELOW_ALL : cuts[low - 2]];
}
