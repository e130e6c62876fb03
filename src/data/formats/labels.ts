import { columnArgument, describeColumn, describeRow, describeValue } from '../../base/messages.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import type { TextColumn } from '../table.ts';
import { cellsOf } from '../table.ts';
import type { Label } from '../types.ts';
import type { ParseOptions } from './options.ts';
import type { Roles } from './roles.ts';
import { namedLabel } from './roles.ts';
import type { TableSource } from './source.ts';

/** Up to this many numbers are classes, whose spelling may matter. */
const FEW_VALUES = 20;

/** Whether the numbers are names, as 007 and 1.10 are; or a message, where that cannot be told. */
function areNames({ name, categories }: TextColumn, { source }: TableSource, isTraining: boolean): boolean | string {
  if (categories.some((text) => /^0\d+$|^-?\d{16,}$/.test(text)) && categories.every((text) => /^-?\d+$/.test(text)))
    return true;
  const values = categories.map(parsePlainNumber);
  if (!isTraining || categories.length > FEW_VALUES || values.some(Number.isNaN)) return false;
  const again = values.findIndex((value, at) => values.indexOf(value) < at && Number.isInteger(value));
  if (again < 0) return categories.some((text, at) => /^-?\d+\.\d+0$/.test(text) && !Number.isInteger(values[at]));
  const both = `${describeValue(categories[values.indexOf(values[again])])} and ${describeValue(categories[again])}`;
  return `${source}: the labels ${both} may be one class or two. Spell them alike, or keep them apart with \`text: ${columnArgument(name)}\`.`;
}

/** An ARFF file's class is its last attribute by custom, but that is a number here, and another is more like one. */
function doubtOfLabel(table: TableSource, { label, guessed, features = [] }: Partial<Roles>): string | undefined {
  const { position = -1, values } = table.declared?.nominal ?? {};
  if (!guessed || !features.includes(position) || namedLabel(table, [label as number]) !== undefined) return undefined;
  const [nominal, last] = [table.names[position], table.names[label as number]].map(columnArgument);
  const doubt = `${table.source}: the last attribute is a number, and the only nominal one is ${nominal}. Say which is the label, with \`label: ${nominal}\` or \`label: ${last}\`.`;
  if (position === 0 && values === 2) return doubt;
  table.notices.push(doubt);
  return undefined;
}

/** A file to predict on may have no labels, or gaps in them, so a fault here is kept for when they are needed. */
export function labelsFrom(
  table: TableSource,
  roles: Partial<Roles>,
  { like }: ParseOptions,
): Pick<Dataset, 'y' | 'someLabels' | 'whyNoLabels'> {
  const { label } = roles;
  if (label === undefined) {
    const expected = like?.labelName ? ` (in training it was ${describeColumn(like.labelName)})` : '';
    return { whyNoLabels: `${table.source} has no label column${expected}. Add one, or name it with \`label\`.` };
  }
  const doubt = doubtOfLabel(table, roles);
  if (doubt) return { whyNoLabels: doubt };
  let column = table.column(label, roles.readings?.get(label) ?? (like?.hasSpeltLabels ? 'text' : 'auto'));
  if (column.kind === 'number' && (column.spellings || new Set(column.values).size <= FEW_VALUES)) {
    const spelt = table.column(label, 'text') as TextColumn;
    const verdict =
      column.format?.unit === undefined
        ? areNames(spelt, table, !like)
        : !like && spelt.categories.length <= FEW_VALUES;
    if (typeof verdict === 'string') return { whyNoLabels: verdict };
    if (verdict) column = spelt;
  }
  if (column.kind === 'text' && column.fault && !like) {
    return { whyNoLabels: column.fault.replace(/, or leave the column out with `ignore: .*?`\.(?= If|$)/, '.') };
  }
  const categories = column.kind === 'text' ? column.categories : undefined;
  const labels = Array.from(cellsOf(column), (cell): Label | undefined =>
    categories ? categories[cell] : Number.isNaN(cell) ? undefined : cell + 0,
  );
  const gap = labels.indexOf(undefined);
  if (gap < 0) return { y: labels as Label[] };
  const place = `${describeRow(table, gap)}, ${describeColumn(column.name)}`;
  return {
    someLabels: labels,
    whyNoLabels: `${place}: the label is missing. Fill it in or remove the row, or name another column with \`label\`.`,
  };
}
