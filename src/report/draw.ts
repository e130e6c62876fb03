import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom/worker';
import { printable } from '../base/printable.ts';
import { Html } from './html.ts';

/** Three of these fit side by side on the page, and one fits a phone, at about their natural size. */
const FIGURE_WIDTH = 360;
export const WIDE_FIGURE_WIDTH = 480;

export const FONT_SIZE = 12;

/** Users' text may enter Plot's SVG only as text nodes, which the serialiser escapes. */
export function plotElement(options: Plot.PlotOptions): Element {
  const { document } = parseHTML('<!doctype html><html><body></body></html>');
  return Plot.plot({ document, className: 'plot', width: FIGURE_WIDTH, marginBottom: 40, ...options });
}

export function draw(description: string, options: Plot.PlotOptions): Html {
  const svg = plotElement({ ariaLabel: description, ...options });
  svg.setAttribute('role', 'img');
  svg.setAttribute('font-size', String(FONT_SIZE));
  return new Html(printable(svg.outerHTML));
}

/** The left axis of a figure with one band for each name, and the room it needs. Bands are numbered from 0. */
export function nameAxis(names: readonly string[]): { marginLeft: number; text: Plot.TextOptions } {
  const longest = names.reduce((most, name) => Math.max(most, name.length), 1);
  const ems = Math.min(13, 1 + 0.6 * longest);
  return {
    // Plot only estimates the width of text, so leave some to spare.
    marginLeft: Math.ceil(1.15 * ems * FONT_SIZE) + 8,
    text: { text: (band: number) => names[band].replace(/\s+/g, ' '), textOverflow: 'ellipsis-middle', lineWidth: ems },
  };
}
