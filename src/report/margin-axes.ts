import * as Plot from '@observablehq/plot';
import type { MarginProfile } from '../margin/describe.ts';
import { brief } from './format.ts';

/** What figures share so that they can be compared by eye. */
export interface MarginAxes {
  domain: [low: number, high: number];
  /** A whole multiple of every histogram's own width. */
  binWidth: number;
}

export interface Bar {
  low: number;
  high: number;
  share: number;
}

export function commonAxes(profiles: readonly MarginProfile[]): MarginAxes {
  const greatest = (value: (profile: MarginProfile) => number): number => Math.max(0, ...profiles.map(value));
  const low = -greatest(({ summary }) => -summary.min);
  const high = greatest(({ summary }) => summary.max);
  const coarsest = greatest(({ histogram }) => histogram.width);
  const wantedBins = Math.min(48, Math.max(20, 2.5 * Math.sqrt(greatest(({ summary }) => summary.count))));
  const binWidth = coarsest * Math.max(1, Math.round((high - low || 1) / wantedBins / coarsest));
  return {
    // A spare bin on each side keeps the zero line, and a lone bar, off the frame.
    domain: [(Math.ceil(low / binWidth) - 2) * binWidth, (Math.ceil(high / binWidth) + 1) * binWidth],
    binWidth,
  };
}

/** A profile's bins merged into bars of the given width. Empty bars are left out. */
export function bars({ histogram, summary }: MarginProfile, binWidth: number): Bar[] {
  const merged = new Map<number, number>();
  histogram.counts.forEach((count, i) => {
    const bin = Math.floor(((histogram.firstBin + i + 0.5) * histogram.width) / binWidth);
    if (count > 0) merged.set(bin, (merged.get(bin) ?? 0) + count);
  });
  return Array.from(merged, ([bin, count]) => ({
    low: bin * binWidth,
    high: (bin + 1) * binWidth,
    share: count / summary.count,
  }));
}

export function marginScale({ domain }: MarginAxes): Plot.ScaleOptions {
  return { domain, label: 'Margin', labelAnchor: 'center', labelArrow: false, ticks: 5, tickFormat: brief };
}

/** The tint over the errors' side, and the zero line. */
export function errorSide({ domain }: MarginAxes): Plot.Markish {
  return [
    Plot.rect([domain[0]], { x1: Plot.identity, x2: 0, fill: 'var(--bad)', fillOpacity: 0.08 }),
    Plot.ruleX([0], { stroke: 'var(--bad)', strokeWidth: 1.5 }),
  ];
}
