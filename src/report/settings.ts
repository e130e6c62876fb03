import type { Assessment } from '../model/assessment.ts';
import { brief, NONE } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { legend, type Series } from './series.ts';

/** Each model's spec under `heading`, or nothing for bare scores. */
export function settingsSection(heading: Html, series: readonly Series<Pick<Assessment, 'spec'>>[]): Content {
  const lines = series.flatMap((one) => {
    if (one.spec === null) return [];
    const settings = Object.entries(one.spec)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => html`<span class="setting"><small>${name}</small> ${settingText(value)}</span> `);
    return html`<dt>${legend(one)}</dt><dd>${settings}</dd>`;
  });
  return lines.length > 0 && html`${heading}<dl class="settings">${lines}</dl>`;
}

function settingText(value: unknown): string {
  if (value === null) return NONE;
  if (typeof value === 'number') return brief(value);
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
