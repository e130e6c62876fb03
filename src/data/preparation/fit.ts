import { errorInData, type InputError, optionError } from '../../base/errors.ts';
import { describeColumn, describeValue } from '../../base/messages.ts';
import { placeAmong } from '../../base/vectors.ts';
import { parseInFormat } from '../cells/quantities.ts';
import type { Dataset } from '../dataset.ts';
import type { Encoding } from '../encoders/all.ts';
import { fitEncoding } from '../encoders/all.ts';
import { isSparse } from '../matrix.ts';
import { forTraining } from '../schema/apply.ts';
import { hasValues } from '../schema/infer.ts';
import { guessesOf, isInput, NO_VALUES, type Schema } from '../schema/schema.ts';
import { isTable, type NumberColumn, type Table } from '../table.ts';
import { isGrowing } from './far-columns.ts';
import type { Scale, Scaling } from './scaling.ts';
import { fitColumnScaling, fitScaling, joinedScaling, SCALES } from './scaling.ts';
import { inputName, outputWidth, type Preparation, withLayout } from './shape.ts';
import { PreparedRows } from './views.ts';

/** Sparse rows that are wider than this, and than twice their values, keep only the columns in use. */
const WIDE = 2 ** 16;

/** Learns encoding, imputation and scaling from the weighted rows, and gives those rows under them. */
export function fitPreparation(
  given: Dataset,
  scale: Scale,
  { keepsWidth = false, labels = given.y } = {},
): PreparedRows {
  const data = forTraining(given);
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
    typeof y?.[0] === 'string' && [...new Set(y)].every((label) => parseInFormat(label as string, {}) !== undefined);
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
  // Some of a table's rows, such as a fold, may leave a column empty.
  const columns = table.columns.filter((column) => hasValues(column, data.weights));
  const filled = new Set(columns.map(({ name }) => name));
  const schema: Schema = (table.schema ?? []).map((entry) =>
    isInput(entry) && !filled.has(entry.name) ? { ...entry, role: 'ignored', reason: NO_VALUES } : entry,
  );
  const notices = guessesOf(schema.filter((entry) => entry.role !== 'label'));
  const width = columns.length;
  if (width === 0) throw noFeatures(data);

  const learnt = columns.map(
    (column, at): Encoding => ({
      column: at,
      ...fitEncoding(column, { data, labels, notices }),
    }),
  );
  const scalings = columns.map((column) =>
    column.kind === 'number' ? fitNumberColumn(column, scale, data) : undefined,
  );
  const dense: Preparation = {
    ...commonFields(data),
    layout: 'dense',
    width,
    names: table.named ? columns.map(({ name }) => name) : undefined,
    schema,
    encodings: learnt.filter((encoding) => encoding.kind !== 'number' || encoding.hasGaps),
    labelTexts:
      data.y && data.labelName && schema.length === width + 2 ? [...new Set(data.y)].map(String).sort() : undefined,
    ...joinedScaling(scalings, scale),
  };
  const preparation = withLayout(dense);
  checkScaling(preparation, data);
  if (outputWidth(preparation) === 0) throw noFeatures(data);
  return new PreparedRows(preparation, data, notices);
}

function fitNumberColumn({ name, values }: NumberColumn, scale: Scale, data: Dataset): Scaling {
  const scaling = fitColumnScaling(values, scale, data);
  const [low, high] = [scaling.low, scaling.high] as Float64Array[];
  return isGrowing(name, values, low[0], high[0]) ? { ...scaling, high: low } : scaling;
}

function noFeatures(data: Dataset): InputError {
  const remedy = data.source ? ' If its columns were not told apart, give `separator`.' : '';
  return errorInData(data, `there are no feature columns to train on.${remedy}`);
}
