import { type Content, Html, html } from './html.ts';
import { STYLE } from './style.ts';

/** A whole page. Its policy forbids scripts and every request, so it is safe to pass on and works offline. */
export function page(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="generator" content="marginkit">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
</head>
<body><main>
<h1>${title}</h1>
${body}
</main></body>
</html>
`.markup;
}

/** A boxed list of the distinct messages, or nothing when there are none. */
export function messages(kind: 'warnings' | 'notices', lines: readonly string[]): Content {
  if (lines.length === 0) return null;
  const heading = kind === 'warnings' ? 'Warnings' : 'Notes on the data';
  const items = Array.from(new Set(lines), (line) => html`<li>${line}</li>`);
  return html`<aside class="callout ${kind}"><p><b>${heading}</b></p><ul>${items}</ul></aside>`;
}

export const callout = (text: Content): Html => html`<div class="callout verdict"><p>${text}</p></div>`;

export function note(text: Content): Html {
  return html`<p class="note">${text}</p>`;
}

export function figure(caption: Content, body: Content): Html {
  return html`<figure><figcaption>${caption}</figcaption>${body}</figure>`;
}

/** A user's text where room is short: cut with an ellipsis, and whole under the pointer. */
export function clipped(value: string | number | boolean): Html {
  return html`<span class="name" title="${String(value)}">${String(value)}</span>`;
}

/** A table that scrolls sideways on a narrow screen. Its first `keys` columns say what a row is about. */
export function table(
  head: readonly Content[],
  rows: readonly (readonly Content[])[],
  keys: number = 1,
  groups: readonly [title: string, columns: number][] = [],
): Html {
  const spans = groups.map(
    ([title, columns]) => html`<th colspan="${columns}" class="${title && 'group'}">${title}</th>`,
  );
  const header = head.map((cell, i) => html`<th scope="col" class="${i < keys ? 'key' : 'value'}">${cell}</th>`);
  const bodyCell = (cell: Content, i: number): Html =>
    i < keys ? html`<th scope="row" class="key">${cell}</th>` : html`<td>${cell}</td>`;
  const body = rows.map((row) => html`<tr>${row.map(bodyCell)}</tr>\n`);
  return html`<div class="scroll"><table><thead>${spans.length > 0 && html`<tr>${spans}</tr>`}<tr>${header}</tr></thead><tbody>${body}</tbody></table></div>`;
}
