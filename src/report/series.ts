import type { Label } from '../data/types.ts';
import type { Assessment } from '../model/assessment.ts';
import { modelTitle } from './format.ts';
import { type Html, html } from './html.ts';
import { clipped } from './page.ts';

/** An assessment with the title and the colour that its model has all over the page. */
export type Series<Assessed = Assessment> = Assessed & { title: string; colour: string };

/** No red, which marks errors. Blue and orange come first, as they differ for colour-blind readers too. */
export const COLOURS = ['#4269d0', '#e8890c', '#2a9d8f', '#a463f2', '#9c6b4e', '#d96aa7', '#56b4e9', '#7f8794'];

export function toSeries<Assessed extends { name: string }>(assessments: readonly Assessed[]): Series<Assessed>[] {
  return assessments.map((assessment, i) => ({
    ...assessment,
    title: modelTitle(assessment.name),
    colour: COLOURS[i % COLOURS.length],
  }));
}

export function legend({ title, colour }: Pick<Series, 'title' | 'colour'>): Html {
  return html`<span style="white-space:nowrap"><span class="swatch" style="background:${colour}"></span>${clipped(title)}</span>`;
}

/** Every class that any of the models knows. */
export function allClasses(series: readonly Series[]): Label[] {
  return Array.from(new Set(series.flatMap(({ classes }) => classes)));
}
