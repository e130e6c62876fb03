import { dataError, errorInData, type InputError, optionError } from '../../base/errors.ts';
import { describeColumn, describeValue } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { isIdentifier } from '../identifiers.ts';
import { isSparse } from '../matrix.ts';
import { columnVariances, summarizeColumns } from '../statistics.ts';
import { allColumns, type Column, isTable, type NumberColumn, type Table, type TextColumn } from '../table.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import { applyPreparation } from './apply.ts';
import { encodeColumns } from './encode.ts';
import { type Encoding, inputName, outputWidth, type Preparation, type Scale, type SourceLayout } from './shape.ts';

interface Fitted {
  preparation: Preparation;
  matrix: Matrix;
  notices: string[];
}

type Scaling = Pick<Preparation, 'shift' | 'divisor' | 'fill'>;

/** Learns encoding, imputation and scaling from the weighted rows, and applies them to those rows. */
export function fitPreparation(data: Dataset, scale: Scale): Fitted {
  const { x, weights } = data;
  if (scale !== 'none' && scale !== 'minmax' && scale !== 'standard') {
    throw optionError(`\`scale\` must be none, minmax or standard, but it is ${describeValue(scale)}.`);
  }
  if (x.shape[0] === 0) throw errorInData(data, 'there are no rows to train on.');
  if (weights?.every((weight) => weight === 0)) {
    throw errorInData(data, 'every weight is 0, so there are no rows to train on.');
  }
  if (x.shape[1] === 0) throw noFeatures(data);
  if (isTable(x)) return fitTable(data, x, scale);

  const common = { width: x.shape[1], labelName: data.labelName, files: data.files, encodings: [] };
  const preparation: Preparation = isSparse(x)
    ? {
        ...common,
        layout: 'sparse',
        names: x.names,
        firstIndex: x.firstIndex,
        divisor: scale === 'none' ? undefined : fitScaling(x, scale, weights).divisor,
      }
    : { ...common, layout: 'dense', ...fitScaling(x, scale, weights) };
  checkScaling(preparation, data);
  return { preparation, ...applyPreparation(preparation, data) };
}

function fitScaling(matrix: DenseMatrix | Matrix, scale: Scale, weights: Float64Array | undefined): Scaling {
  const { min, max, mean } = summarizeColumns(matrix, weights);
  if (scale === 'none') return { fill: mean };
  const divisor =
    scale === 'minmax' ? max.map((top, j) => top - min[j]) : columnVariances(matrix, mean, weights).map(Math.sqrt);
  for (let j = 0; j < divisor.length; j++) if (divisor[j] === 0) divisor[j] = 1;
  return { shift: scale === 'minmax' ? min : mean.slice(), divisor, fill: mean };
}

function checkScaling(preparation: Preparation, data: Dataset): void {
  for (const values of [preparation.divisor, preparation.fill]) {
    const column = values?.findIndex((value) => !Number.isFinite(value)) ?? -1;
    if (column < 0) continue;
    const name = describeColumn(inputName(preparation, column));
    throw errorInData(data, `${name} holds numbers too large to compute with. Use a larger unit for it.`);
  }
}

function fitTable(data: Dataset, table: Table, scale: Scale): Fitted {
  const notices: string[] = [];
  const columns = table.columns.filter((column) => {
    const reason = reasonToLeaveOut(column, table, data);
    if (reason) notices.push(`Left out ${describeColumn(column.name)}, which ${reason}.`);
    return !reason;
  });
  const width = columns.length;
  if (width === 0) throw noFeatures(data);

  const encodings: Encoding[] = [];
  const [shift, divisor, fill] = [new Float64Array(width), new Float64Array(width).fill(1), new Float64Array(width)];
  for (const [j, column] of columns.entries()) {
    if (column.kind === 'text') {
      if (column.fault) throw dataError(column.fault);
      encodings.push(fitEncoding(column, j, data.weights));
      continue;
    }
    const scaling = fitNumberColumn(column, scale, data.weights);
    shift[j] = scaling.shift?.[0] ?? 0;
    divisor[j] = scaling.divisor?.[0] ?? 1;
    fill[j] = scaling.fill?.[0] ?? 0;
  }
  const dense: Preparation = {
    layout: 'dense',
    width,
    names: table.named ? columns.map(({ name }) => name) : undefined,
    labelName: data.labelName,
    onlyIds: data.onlyIds,
    files: data.files,
    encodings,
    source: sourceLayout(table, columns, data),
    ...(scale !== 'none' && { shift, divisor }),
    fill,
  };
  const mostlyZeros = outputWidth(dense) > Math.max(256, 8 * width);
  const preparation: Preparation = mostlyZeros ? { ...dense, layout: 'sparse' } : dense;
  checkScaling(preparation, data);
  return { preparation, matrix: encodeColumns(preparation, columns, data, notices), notices };
}

function reasonToLeaveOut(column: Column, table: Table, { y, weights }: Dataset): string | undefined {
  const hasValue =
    column.kind === 'text'
      ? column.codes.some((code, row) => code >= 0 && weights?.[row] !== 0)
      : column.values.some((value, row) => !Number.isNaN(value) && weights?.[row] !== 0);
  if (!hasValue) return 'has no values';
  // A file's reader has already looked for ids, in all the rows and with the user's options.
  if (table.setAside || (column.kind === 'text' && column.fault)) return undefined;
  return isIdentifier(column, table.columns, y, weights) ? 'looks like an id' : undefined;
}

/** Missing values take the mean first, so the deviation is that of the column which the solver sees. */
function fitNumberColumn({ values }: NumberColumn, scale: Scale, weights: Float64Array | undefined): Scaling {
  const shape = [values.length, 1] as const;
  if (!values.includes(Number.NaN)) return fitScaling({ data: values, shape }, scale, weights);
  const present = values.map((value, row) => (Number.isNaN(value) ? 0 : (weights?.[row] ?? 1)));
  const mean = summarizeColumns({ data: values, shape }, present).mean[0];
  return fitScaling({ data: values.map((value) => (Number.isNaN(value) ? mean : value)), shape }, scale, weights);
}

function fitEncoding({ categories, codes }: TextColumn, column: number, weights: Float64Array | undefined): Encoding {
  const totals = new Float64Array(categories.length);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) totals[codes[row]] += weights ? weights[row] : 1;
  const seen = [...categories.keys()].filter((code) => totals[code] > 0);
  seen.sort((a, b) => (categories[a] < categories[b] ? -1 : 1));
  const fill = seen.reduce((best, code, i) => (totals[code] > totals[seen[best]] ? i : best), 0);
  return { column, categories: seen.map((code) => categories[code]), fill };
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
