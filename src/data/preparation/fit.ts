import { dataError, errorInData, type InputError, optionError } from '../../base/errors.ts';
import { describeColumn, describeValue } from '../../base/messages.ts';
import { placeAmong } from '../../base/vectors.ts';
import { parseQuantity } from '../cells/quantities.ts';
import type { Dataset } from '../dataset.ts';
import type { Encoding } from '../encoders/all.ts';
import { ENCODERS, kindOf } from '../encoders/all.ts';
import { isIdentifier } from '../identifiers.ts';
import { isSparse } from '../matrix.ts';
import { allColumns, type Column, isTable, type NumberColumn, type Table } from '../table.ts';
import { isGrowing } from './far-columns.ts';
import type { Scale, Scaling } from './scaling.ts';
import { fitColumnScaling, fitScaling, joinedScaling, SCALES } from './scaling.ts';
import { inputName, outputWidth, type Preparation, type SourceLayout, withLayout } from './shape.ts';
import { PreparedRows } from './views.ts';

/** Sparse rows that are wider than this, and than twice their values, keep only the columns in use. */
const WIDE = 2 ** 16;

/** Learns encoding, imputation and scaling from the weighted rows, and gives those rows under them. */
export function fitPreparation(
  data: Dataset,
  scale: Scale,
  { keepsWidth = false, labels = data.y } = {},
): PreparedRows {
  const { x, weights } = data;
  if (!SCALES.includes(scale))
    throw optionError(`\`scale\` must be one of ${SCALES.join(', ')}, but it is ${describeValue(scale)}.`);
  if (x.shape[0] === 0) throw errorInData(data, 'there are no rows to train on.');
  if (weights?.every((weight) => weight === 0))
    throw errorInData(data, 'every weight is 0, so there are no rows to train on.');
  if (x.shape[1] === 0) throw noFeatures(data);
  if (isTable(x)) return fitTable(data, x, scale, labels);

  const common = { ...commonFields(data), width: x.shape[1], encodings: [] };
  let preparation: Preparation;
  if (isSparse(x)) {
    const isWide = !keepsWidth && !x.names && x.shape[1] > Math.max(WIDE, 2 * x.data.length) && x.data.length > 0;
    const used = isWide ? x.indices.toSorted().filter((column, at, all) => column !== all[at - 1]) : undefined;
    const narrowed = used
      ? {
          ...x,
          indices: x.indices.map((column) => placeAmong(used, column)),
          shape: [x.shape[0], used.length] as const,
        }
      : x;
    const columns = {
      names: x.names,
      firstIndex: x.firstIndex,
      ...(used && { used, width: used.length, declaredWidth: x.shape[1] }),
    };
    preparation = {
      ...common,
      ...columns,
      layout: 'sparse',
      ...(scale !== 'none' && fitScaling(narrowed, scale, data)),
    };
  } else preparation = { ...common, layout: 'dense', ...fitScaling(x, scale, data) };
  checkScaling(preparation, data);
  return new PreparedRows(preparation, data);
}

function commonFields({
  x,
  y,
  labelName,
  files,
}: Dataset): Pick<Preparation, 'labelName' | 'files' | 'findsFirstIndex' | 'hasSpeltLabels'> {
  const hasSpeltLabels =
    typeof y?.[0] === 'string' && [...new Set(y)].every((label) => parseQuantity(label as string, '.'));
  return {
    labelName,
    files,
    ...(!('firstIndex' in x) && { findsFirstIndex: true }),
    ...(hasSpeltLabels && { hasSpeltLabels }),
  };
}

function checkScaling(preparation: Preparation, data: Dataset): void {
  const { divisor, fill } = preparation;
  const column = Math.max(
    divisor?.findIndex(Number.isNaN) ?? -1,
    fill?.findIndex((value) => !Number.isFinite(value)) ?? -1,
  );
  if (column < 0) return;
  throw errorInData(
    data,
    `${describeColumn(inputName(preparation, column))} holds numbers too large to compute with. Use a larger unit for it.`,
  );
}

function fitTable(data: Dataset, table: Table, scale: Scale, labels: Dataset['y']): PreparedRows {
  const notices: string[] = [];
  const columns = table.columns.filter((column) => {
    const reason = reasonToLeaveOut(column, table, data);
    if (reason) notices.push(`Left out ${describeColumn(column.name)}, which ${reason}.`);
    return !reason;
  });
  const width = columns.length;
  if (width === 0) throw noFeatures(data);

  const learnt = columns.map((column, at): Encoding => {
    if (column.kind === 'text' && column.fault) throw dataError(column.fault);
    return { column: at, ...ENCODERS[kindOf(column, data)].fit(column, { data, labels, notices }) };
  });
  const scalings = columns.map((column) =>
    column.kind === 'number' ? fitNumberColumn(column, scale, data) : undefined,
  );
  const dense: Preparation = {
    ...commonFields(data),
    layout: 'dense',
    width,
    names: table.named ? columns.map(({ name }) => name) : undefined,
    onlyIds: data.onlyIds,
    encodings: learnt.filter((encoding) => encoding.kind !== 'number' || encoding.hasGaps || encoding.decimal),
    source: sourceLayout(table, columns, data),
    ...joinedScaling(scalings, scale),
  };
  const preparation = withLayout(dense);
  checkScaling(preparation, data);
  if (outputWidth(preparation) === 0) throw noFeatures(data);
  return new PreparedRows(preparation, data, notices);
}

function reasonToLeaveOut(column: Column, table: Table, { y, weights }: Dataset): string | undefined {
  if (table.leftOut?.[column.position]) return table.leftOut[column.position];
  const hasValue =
    column.kind === 'text'
      ? column.codes.some((code, row) => code >= 0 && weights?.[row] !== 0)
      : column.values.some((value, row) => !Number.isNaN(value) && weights?.[row] !== 0);
  if (!hasValue) return 'has no values';
  // A file's reader has already looked for ids, in all the rows and with the user's options.
  if (table.setAside || table.kept?.includes(column.name) || (column.kind === 'text' && (column.fault || column.holds)))
    return undefined;
  return isIdentifier(column, table.columns, y, weights) ? 'looks like an id' : undefined;
}

function fitNumberColumn({ name, values }: NumberColumn, scale: Scale, data: Dataset): Scaling {
  const scaling = fitColumnScaling(values, scale, data);
  const [low, high] = [scaling.low, scaling.high] as Float64Array[];
  return isGrowing(name, values, low[0], high[0]) ? { ...scaling, high: low } : scaling;
}

function sourceLayout(table: Table, used: readonly Column[], { y }: Dataset): SourceLayout | undefined {
  const all = allColumns(table);
  if (all.length === used.length) return undefined;
  const rank = new Map(all.map(({ position }, i) => [position, i]));
  const label = rank.get(table.setAside?.label ?? -1);
  const ambiguous = label !== undefined && all.length === used.length + 2;
  return {
    width: all.length,
    positions: used.map(({ position }) => rank.get(position) as number),
    label,
    labels: ambiguous && y ? [...new Set(y)].map(String).sort() : undefined,
  };
}

function noFeatures(data: Dataset): InputError {
  const remedy = data.source ? ' If its columns were not told apart, give `separator`.' : '';
  return errorInData(data, `there are no feature columns to train on.${remedy}`);
}
