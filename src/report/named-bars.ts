import * as Plot from '@observablehq/plot';
import { draw, nameAxis } from './draw.ts';
import { amount, tick } from './format.ts';
import type { Html } from './html.ts';
import { COLOURS } from './series.ts';

export type NamedBar = [name: string, value: number];

/** A bar for each name: blue to the right, and orange to the left. */
export function namedBars(description: string, label: string, bars: readonly NamedBar[], domain?: number[]): Html {
  const { marginLeft, text } = nameAxis(bars.map(([name]) => name));
  return draw(description, {
    height: 46 + 20 * bars.length,
    marginTop: 6,
    marginLeft,
    x: { domain, nice: true, grid: true, ticks: 3, tickFormat: tick, label, labelAnchor: 'center', labelArrow: false },
    y: { type: 'band', padding: 0.25 },
    color: { type: 'identity' },
    marks: [
      Plot.axisY({ ...text, tickSize: 0, label: null }),
      Plot.barX(bars, {
        x: ([, value]) => value,
        y: Plot.indexOf,
        fill: ([, value]) => COLOURS[Number(value < 0)],
        title: ([name, value]) => `${name}: ${amount(value)}`,
      }),
      Plot.ruleX([0]),
    ],
  });
}
