import * as Plot from '@observablehq/plot';
import { COLOURS } from '../../report/series.ts';
import { find } from '../dom.ts';

export interface Card {
  text: string;
  guess?: string;
  /** Without a label, the message is passed over. */
  answer(label?: string): void;
}

/** With more classes than this, the rest are typed, and the field completes them. */
const MOST_BUTTONS = 12;

function made<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  fields: Partial<HTMLElementTagNameMap[Name]>,
  ...children: Node[]
): HTMLElementTagNameMap[Name] {
  const element = Object.assign(document.createElement(name), fields);
  element.append(...children);
  return element;
}

function cardOf({ text, guess, answer }: Card, classes: readonly string[]): HTMLElement {
  const offered = classes.filter((label, at) => at < MOST_BUTTONS || label === guess);
  const buttons = offered.map((label) =>
    made('button', {
      type: 'button',
      textContent: label,
      className: label === guess ? 'guess' : '',
      onclick: () => answer(label),
    }),
  );
  const field = made('input', { placeholder: 'Type a class, and press Enter', ariaLabel: 'Another class' });
  field.setAttribute('list', 'classes');
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    if (field.value.trim()) answer(field.value.trim());
  };
  const skip = made('button', { type: 'button', textContent: 'Skip', className: 'skip', onclick: () => answer() });
  return made('li', {}, made('p', { textContent: text }), made('form', { onsubmit }, ...buttons, field, skip));
}

export function showCards(cards: readonly Card[], classes: readonly string[]): void {
  const wasTyping = document.activeElement?.matches('#cards input');
  find('#classes').replaceChildren(...classes.map((label) => new Option(label)));
  find('#cards').replaceChildren(...cards.map((card) => cardOf(card, classes)));
  if (wasTyping) find('#cards input')?.focus();
}

export function showCurve(points: readonly { labels: number; accuracy: number }[]): void {
  const place = { x: 'labels', y: 'accuracy' };
  const plot = Plot.plot({
    width: 340,
    height: 220,
    marginLeft: 44,
    marginBottom: 38,
    marginTop: 28,
    style: { fontSize: '12px' },
    ariaLabel: 'Held-out accuracy by the number of labels',
    x: { label: 'Labels trained on', labelArrow: false, zero: true, ticks: 4, tickFormat: 'd' },
    y: { label: 'Held-out accuracy', labelArrow: false, domain: [0, 1], tickFormat: '.0%', ticks: 5, grid: true },
    marks: [Plot.line(points, { ...place, stroke: COLOURS[0] }), Plot.dot(points, { ...place, fill: COLOURS[0] })],
  });
  find('#curve').replaceChildren(...(points.length > 0 ? [plot] : []));
}

export function download(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content]));
  made('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
