import { counted } from '../base/messages.ts';
import { decimal } from '../report/format.ts';
import { COLOURS } from '../report/series.ts';
import { find } from './dom.ts';
import { histograms, plane } from './figures.ts';
import { MODELS, type ModelName, type Scene } from './scene.ts';
import type { Fit, Problem } from './solve.ts';

/** What each model's panel shows. While it works, that is its last fit. */
export type Fits = Partial<Record<ModelName, Fit>>;

export function say(text: string, isProblem = false): void {
  Object.assign(find('#message'), { textContent: text, className: isProblem ? 'problem' : '' });
}

export function setBusy(isBusy: (model: ModelName) => boolean): void {
  for (const model of MODELS) find(`#${model}`).ariaBusy = String(isBusy(model));
  find('#panels').ariaBusy = String(MODELS.some(isBusy));
}

function figuresOf({ margins: { summary }, milliseconds }: Fit): string {
  const { min, mean, variance, errorRate, count } = summary;
  const errors = counted(Math.round(errorRate * count), 'error');
  return `Margins: least ${decimal(min)}, mean ${decimal(mean)}, variance ${decimal(variance)}. ${errors}, ${Math.ceil(milliseconds)}\u00a0ms.`;
}

/** Without a fit, only the points. */
export function showPlane(model: ModelName, scene: Scene, { points, earlier }: Problem, fit?: Fit): void {
  const isFresh = points.length > earlier.length && earlier.length > 0;
  find(`#${model} .plane`).replaceChildren(plane({ ...scene, points }, isFresh ? points.slice(-1) : [], fit));
  find(`#${model} .figures-line`).textContent = fit ? figuresOf(fit) : '';
  find(`#${model} .moved`).textContent =
    fit?.moved === undefined ? '' : `${(100 * fit.moved).toFixed(1)}% of the plane changed`;
}

/** They share their axes, so one model's answer redraws them all. */
export function showHistograms(fits: Fits): void {
  const fitted = MODELS.filter((model) => fits[model]);
  const figures = fitted.length > 0 ? histograms(fitted.map((model) => (fits[model] as Fit).margins)) : [];
  for (const model of MODELS) find(`#${model} .histogram`).replaceChildren(figures[fitted.indexOf(model)] ?? '');
}

export function showClasses(scene: Scene): void {
  for (const [side, name] of scene.classes.entries()) {
    find(`#class-${side}`).textContent = name;
    find(`#swatch-${side}`).style.background = COLOURS[side];
  }
}
