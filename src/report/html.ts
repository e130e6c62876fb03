import { printable } from '../base/printable.ts';

/** Markup that is safe to put in a page as it is. A plain string is text, and is escaped on its way in. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

/** `null` and `false` show nothing, so that a condition can stand in a template. */
export type Content = Html | string | number | null | false | readonly Content[];

/** A template whose values are escaped unless they are `Html` already. Attribute values need double quotes. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(literals.reduce((markup, literal, i) => markup + toMarkup(values[i - 1]) + literal));
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function toMarkup(content: Content): string {
  if (content === null || content === false) return '';
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(toMarkup).join('');
  return printable(String(content)).replace(/[&<>"]/g, (character) => ENTITIES[character]);
}
