import { aboutData, columnArgument, describeColumn, describeRow, describeValue } from '../../base/messages.ts';
import { isNumeric } from '../cells/numbers.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { Column } from '../table.ts';
import { cellsOf, cellText, distinctCount } from '../table.ts';
import { tagsInColumn } from '../tags.ts';
import type { Label } from '../types.ts';
import type { Kind } from './kinds.ts';
import { gapsOf, numberKind } from './kinds.ts';
import type { Sheet } from './typing.ts';
import { asText, typed } from './typing.ts';

export interface Labels {
  readonly y?: Label[];
  readonly tags?: string[][];
  /** Why a table gave no `y`. It is an error only once labels are needed. */
  readonly whyNoLabels?: string;
  /** In place of `y`, where the label column has gaps. */
  readonly someLabels?: (Label | undefined)[];
}

/** Up to this many numbers may be classes, whose spelling may matter. */
const FEW_VALUES = 20;

/** Whether the numbers are names, as 007, 1.10 beside 1.2, and a few in a unit are; or a message, where that cannot be told. */
function areNames(column: Column, isTraining: boolean): boolean | string {
  if (
    column.kind === 'number' &&
    !column.texts &&
    (!column.decimals || distinctCount(column, FEW_VALUES + 1) > FEW_VALUES)
  )
    return false;
  const texts = asText(column, { kind: 'category' }).categories;
  if (texts.some((text) => /^0\d+$|^-?\d{16,}$/.test(text)) && texts.every((text) => /^-?\d+$/.test(text))) return true;
  if (!isTraining || texts.length > FEW_VALUES) return false;
  const values = texts.map(parsePlainNumber);
  if (values.some(Number.isNaN)) return texts.some((text) => /\d/.test(text) && !isNumeric(text));
  const again = values.findIndex((value, at) => values.indexOf(value) < at && Number.isInteger(value));
  const isFixed = new Set(texts.map((text) => text.split('.')[1]?.length)).size === 1;
  if (again < 0) return !isFixed && texts.some((text, at) => /\.\d+0$/.test(text) && !Number.isInteger(values[at]));
  const both = `${describeValue(texts[values.indexOf(values[again])])} and ${describeValue(texts[again])}`;
  return `the labels ${both} may be one class or two. Spell them alike, or keep them apart with \`text: ${columnArgument(column.name)}\`.`;
}

/** A file to predict on may have no labels, or gaps in them, so a fault here is kept for when they are needed. */
export function labelsFrom(
  given: Column,
  sheet: Sheet,
  { kind, isTraining = true, tagSeparator }: { kind?: Kind; isTraining?: boolean; tagSeparator?: string } = {},
): Labels {
  if (given.fault) return { whyNoLabels: given.fault };
  const tags = tagsInColumn(given, sheet.x.shape[0], tagSeparator);
  if (tags) return { tags, y: tags.map((_, row) => cellText(given, row) ?? '') };
  const isDeclaredText = given.kind === 'text' && (given.declared === 'strings' || given.declared === 'categories');
  const number = kind || isDeclaredText ? undefined : numberKind(given, sheet);
  const verdict = number?.kind !== 'number' || areNames(given, isTraining);
  if (typeof verdict === 'string') return { whyNoLabels: aboutData(sheet, verdict) };
  const column = typed(given, kind ?? (verdict ? { kind: 'category', gaps: gapsOf(given) } : (number as Kind)), sheet);
  let classes: readonly Label[] | undefined = column.kind === 'text' ? column.categories : undefined;
  if (given.declared === 'booleans' && classes?.every((text) => text === 'true' || text === 'false'))
    classes = classes.map((text) => text === 'true');
  const cells = cellsOf(column);
  const labels = new Array<Label | undefined>(cells.length);
  for (let row = 0; row < cells.length; row++)
    labels[row] = classes ? classes[cells[row]] : Number.isNaN(cells[row]) ? undefined : cells[row] + 0;
  const gap = labels.indexOf(undefined);
  if (gap < 0) return { y: labels as Label[] };
  const place = `${describeRow(sheet, gap)}, ${describeColumn(column.name)}`;
  return { someLabels: labels, whyNoLabels: `${place}: the label is missing. Fill it in or remove the row.` };
}
