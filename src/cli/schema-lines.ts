import { listed } from '../base/messages.ts';
import { positionsByKey } from '../base/vectors.ts';
import type { Schema } from '../data/schema/schema.ts';
import { table } from './format.ts';
import { asFlags, flagOf } from './wording.ts';

const ROLES = {
  feature: '',
  label: 'label',
  time: 'time',
  id: 'left out',
  group: 'group',
  weight: 'weights',
  ignored: 'left out',
};
const KINDS = { number: 'numbers', category: 'categories', date: 'dates', words: 'words' };
/** The names in one line take about so many characters. */
const NAMES_WIDTH = 44;

/** What each column was taken for, and why. Columns that were taken alike share a line. */
export function schemaLines(schema: Schema): string[] {
  const cells = schema.map(({ kind, role, reason, overruledBy }) => [
    ROLES[role] || KINDS[kind],
    asFlags(reason) + (overruledBy ? ` (change with ${flagOf(overruledBy)})` : ''),
  ]);
  const lines = Array.from(positionsByKey(cells.map(String)).values(), (alike) => {
    const names = alike.map((at) => schema[at].name);
    const fitting = names
      .slice(0, 20)
      .filter((_, at) => names.slice(0, at + 1).join(', ').length <= NAMES_WIDTH).length;
    const isFeature = schema[alike[0]].role === 'feature';
    return [listed(names, isFeature ? Math.max(1, fitting) : 8), ...cells[alike[0]]];
  });
  return lines.length > 0 ? [...table([['Column', 'Taken for', 'Because it'], ...lines]), ''] : [];
}
