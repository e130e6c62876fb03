import type { Chosen } from '../auto/spec.ts';
import type { Assessment } from '../model/assessment.ts';
import { brief, NONE } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { legend, type Series } from './series.ts';

/** Each model's spec under `heading`, or nothing for bare scores. */
export function settingsSection(heading: Html, series: readonly Series<Pick<Assessment, 'spec'>>[]): Content {
  const lines = series.flatMap((one) => {
    if (one.spec === null) return [];
    const settings = Object.entries(one.spec)
      .filter(([, value]) => value !== undefined && value !== null)
      .map(([name, value]) => [
        name.replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
        name === 'chosen' ? membersText(one.spec as object) || settingText(value) : settingText(value),
      ])
      .map(([name, text]) => html`<span class="setting"><small>${name}</small> ${text}</span> `);
    return html`<dt>${legend(one)}</dt><dd>${settings}</dd>`;
  });
  return lines.length > 0 && html`${heading}<dl class="settings">${lines}</dl>`;
}

/** What `auto` blends, such as "trees 60%, kernel 40%". Empty for any other model. */
export const membersText = ({ chosen }: { chosen?: Partial<Chosen> }): string =>
  chosen?.members?.map(({ kind, weight }) => `${kind} ${Math.round(100 * weight)}%`).join(', ') ?? '';

function settingText(value: unknown): string {
  if (typeof value === 'number') return brief(value);
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map(settingText).join(', ');
  return value === null
    ? NONE
    : Object.entries(value)
        .map(([name, own]) => `${name} ${settingText(own)}`)
        .join(', ');
}
