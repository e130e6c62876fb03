import { errorInData, InputError } from '../base/errors.ts';
import { describeValue, listed } from '../base/messages.ts';
import { range } from '../base/vectors.ts';
import { tidyCell } from './cells/numbers.ts';
import type { Column } from './table.ts';
import { cellText, textsOf } from './table.ts';

// A label that is a list of tags. It may be a list in its source, a cell that spells a list, or a cell with a separator.

/** A source joins a list of strings with this, into one cell. */
export const LIST_JOINT = ', ';
const SEPARATORS = [',', ';', '|'];

const ITEM = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/g;
/** As JSON, Python and NumPy write a list of strings, once its items are taken out. */
const LIST_WITHOUT_ITEMS = /^\[[\s,]*\]$/;

export const tidyTags = (tags: readonly string[]): string[] => [...new Set(tags.map(tidyCell).filter(Boolean))];

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code, own) => own ?? String.fromCharCode(Number.parseInt(code, 16)));

const spelledList = (text: string): string[] =>
  Array.from(text.matchAll(ITEM), ([, double, single]) => unescaped(double ?? single));

/** Each row's tags, or nothing where the column holds no lists and no separator is given. An empty cell has no tags. */
export function tagsInColumn(column: Column, rows: number, separator?: string): string[][] | undefined {
  const texts = textsOf(column)?.categories ?? [];
  const areSpelled =
    column.kind === 'text' &&
    texts.some((text) => /["']/.test(text)) &&
    texts.every((text) => text[0] === '[' && LIST_WITHOUT_ITEMS.test(text.replace(ITEM, '')));
  if (!column.lists && !areSpelled && separator === undefined) return undefined;
  const split = (text: string): readonly string[] =>
    areSpelled ? spelledList(text) : (column.lists?.get(text) ?? text.split(separator ?? LIST_JOINT));
  return Array.from(range(rows), (row) => tidyTags(split(cellText(column, row) ?? '')));
}

/** The one usual separator that the cells have. */
export function separatorIn(column: Column, place: Parameters<typeof errorInData>[0]): string {
  const texts = textsOf(column)?.categories ?? [];
  const found = SEPARATORS.filter((separator) => texts.some((text) => text.includes(separator)));
  if (found.length <= 1) return found[0] ?? SEPARATORS[0];
  throw errorInData(
    place,
    `the labels have ${listed(found.map(describeValue))}. Say which parts the tags, with \`tagSeparator\`.`,
  );
}

/** `action` starts a sentence. */
export const notForTags = (action: string): InputError =>
  new InputError(
    `${action} is not for tags. They work in train, validate, predict, evaluate, explain, drift, uncertain and compress.`,
  );
