import * as Plot from '@observablehq/plot';
import { alignedBinWidth } from '../margin/aligned-histogram.ts';
import type { MarginProfile } from '../margin/describe.ts';
import { tick } from './format.ts';

/** What figures share so that they can be compared by eye. */
export interface MarginAxes {
  domain: [low: number, high: number];
  /** A whole multiple of every histogram's own width, unless far margins have made one too coarse. */
  binWidth: number;
  /** Whether a few margins lie beyond the domain, and are counted at its ends. */
  isCut: boolean;
}

export interface Bar {
  low: number;
  high: number;
  share: number;
}

/** The axis is cut short only where that makes it at least so many times shorter. */
const WORTH_CUTTING = 1.6;

export function commonAxes(profiles: readonly MarginProfile[]): MarginAxes {
  const greatest = (value: (profile: MarginProfile) => number): number => Math.max(0, ...profiles.map(value));
  const [least, most] = [-greatest(({ summary }) => -summary.min), greatest(({ summary }) => summary.max)];
  const [p5, p95] = [-greatest(({ quantiles }) => -quantiles.p5), greatest(({ quantiles }) => quantiles.p95)];
  const fences = [Math.max(least, p5 - (p95 - p5) / 2), Math.min(most, p95 + (p95 - p5) / 2)];
  const isCut = p5 < p95 && most - least > WORTH_CUTTING * (fences[1] - fences[0]);
  const [low, high] = isCut ? fences : [least, most];
  const wantedBins = Math.min(48, Math.max(20, 2.5 * Math.sqrt(greatest(({ summary }) => summary.count))));
  const [wanted, coarsest] = [(high - low || 1) / wantedBins, greatest(({ histogram }) => histogram.width)];
  const unit = isCut && coarsest > wanted ? alignedBinWidth(Float64Array.of(low, high)) : coarsest;
  const binWidth = unit * Math.max(1, Math.round(wanted / unit));
  return {
    // A spare bin on each side keeps the zero line, and a lone bar, off the frame.
    domain: [(Math.ceil(low / binWidth) - 2) * binWidth, (Math.ceil(high / binWidth) + 1) * binWidth],
    binWidth,
    isCut,
  };
}

/** A profile's bins merged into the axes' bars; where they do not fit into those, the steps of its cumulative curve. Empty bars are left out. */
export function bars({ histogram, cdf, summary }: MarginProfile, { binWidth, domain }: MarginAxes): Bar[] {
  const [first, end] = domain.map((edge) => Math.round(edge / binWidth));
  const merged = new Map<number, number>();
  const add = (margin: number, count: number): void => {
    const bin = Math.max(first, Math.min(end - 1, Math.ceil(margin / binWidth) - 1));
    if (count > 0) merged.set(bin, (merged.get(bin) ?? 0) + count);
  };
  const fitting = binWidth / histogram.width;
  if (Math.abs(fitting / Math.round(fitting) - 1) < 1e-9)
    for (const [i, count] of histogram.counts.entries()) add((histogram.firstBin + i + 0.5) * histogram.width, count);
  else
    for (const [i, margin] of cdf.margins.entries())
      add(margin, Math.round(summary.count * (cdf.fractions[i] - (cdf.fractions[i - 1] ?? 0))));
  return Array.from(merged, ([bin, count]) => ({
    low: bin * binWidth,
    high: (bin + 1) * binWidth,
    share: count / summary.count,
  }));
}

export function marginScale({ domain, isCut }: MarginAxes, name = 'Margin'): Plot.ScaleOptions {
  const label = isCut ? `${name}; far ones are at the ends` : name;
  return { domain, clamp: true, label, labelAnchor: 'center', labelArrow: false, ticks: 5, tickFormat: tick };
}

/** The tint over the errors' side, and the zero line. */
export function errorSide({ domain }: MarginAxes): Plot.Markish {
  return [
    Plot.rect([domain[0]], { x1: Plot.identity, x2: 0, fill: 'var(--bad)', fillOpacity: 0.08 }),
    Plot.ruleX([0], { stroke: 'var(--bad)', strokeWidth: 1.5 }),
  ];
}
