/**
 * A histogram that can be laid over any other of its kind, though neither knew the other's range.
 *
 * Bin number n holds n·width < γ ≤ (n + 1)·width, and the width is twice a power of 3. So finer bins nest in coarser
 * ones, the errors are exactly the bins below 0, and 1, where an SVM's support vectors pile up, is never on an edge.
 */
export interface AlignedHistogram {
  width: number;
  /** The number of the bin that `counts[0]` counts. */
  firstBin: number;
  counts: number[];
}

const MOST_BINS = 120;

/** The finest width that spans the ascending margins, and 0, in about `MOST_BINS` bins or fewer. */
export function alignedBinWidth(sorted: Float64Array): number {
  const low = Math.min(0, sorted[0]);
  const high = Math.max(0, sorted[sorted.length - 1]);
  const least = low === high ? 1 / MOST_BINS : Math.max(1e-300, high / MOST_BINS - low / MOST_BINS);
  return 2 * 3 ** Math.ceil(Math.log(least / 2) / Math.log(3));
}

export function alignedHistogram(sorted: Float64Array, width: number): AlignedHistogram {
  // The quotient of a tiny positive margin can underflow to 0, which would file it with the errors.
  const binOf = (margin: number): number => Math.max(Math.ceil(margin / width) - 1, margin > 0 ? 0 : -Infinity);
  const firstBin = binOf(sorted[0]);
  const counts = new Array<number>(binOf(sorted[sorted.length - 1]) - firstBin + 1).fill(0);
  for (const margin of sorted) counts[binOf(margin) - firstBin]++;
  return { width, firstBin, counts };
}
