import { checkTableSize } from '../../base/limits.ts';
import { columnArgument, describeColumn, describeValue, listed } from '../../base/messages.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import { type SparseFeatures, trusted } from '../features.ts';
import { hasIdName } from '../identifiers.ts';
import { type Column, textColumn } from '../table.ts';
import { type ArffRow, type Attribute, parseArffSyntax } from './arff-syntax.ts';
import { distinctNames } from './header.ts';
import { labelsFrom } from './labels.ts';
import type { FileBytes, ParseOptions } from './options.ts';
import { passedOver } from './passed-over.ts';
import { assignRoles } from './roles.ts';
import type { Declarations, Reading, TableSource } from './source.ts';
import { datasetFromTable } from './table-dataset.ts';
import { checkTableText } from './table-size.ts';
import { decodeText } from './text.ts';

export interface ArffTable extends TableSource {
  readonly attributes: readonly Attribute[];
  readonly records: readonly ArffRow[];
}

export function arffTable(file: FileBytes): ArffTable {
  const { source } = file;
  const text = decodeText(file);
  checkTableText(text, source, ', \t');
  const { attributes, rows } = parseArffSyntax(text, source);
  checkTableSize(source, rows.length, attributes.length, 0);
  const names = distinctNames(
    attributes.map(({ name }) => name),
    attributes.length,
  );

  function column(position: number, reading: Reading): Column {
    const { numeric, values: declared } = attributes[position];
    const name = names[position];
    // What a sparse row leaves out is 0, which for a nominal attribute means its first value.
    const omitted = declared?.[0] ?? (numeric ? '0' : null);
    const cells = rows.map(({ values, indices }) => {
      const at = indices ? indices.indexOf(position) : position;
      return at < 0 ? omitted : values[at];
    });
    const words = (): Column & { kind: 'text' } => textColumn(name, position, cells);
    const faulty = (row: number, expected: string): Column => ({
      ...words(),
      fault:
        `${source}, line ${rows[row].line}, ${describeColumn(name)}: expected ${expected} but found ` +
        `${describeValue(cells[row])}. Correct it, or leave the column out with \`ignore: ${columnArgument(name)}\`.`,
    });
    if (declared) {
      const allowed = new Set(declared);
      const stray = cells.findIndex((cell) => cell !== null && !allowed.has(cell));
      if (stray >= 0) return faulty(stray, `one of ${listed(declared.map(describeValue))}`);
    }
    if (reading === 'text' || reading === 'literal' || !(numeric || isIndicator(attributes[position]))) return words();
    const values = Float64Array.from(cells, (cell) => (cell === null ? Number.NaN : parsePlainNumber(cell)));
    const stray = cells.findIndex((cell, row) => cell !== null && !Number.isFinite(values[row]));
    return stray < 0 ? { kind: 'number', name, position, values } : faulty(stray, 'a finite number');
  }

  const lines = Int32Array.from(rows, ({ line }) => line);
  return {
    source,
    lines,
    rows: rows.length,
    names,
    named: true,
    blank: new Set(),
    declared: declarationsOf(attributes),
    ...passedOver({ source, lines }),
    column,
    attributes,
    records: rows,
  };
}

function declarationsOf(attributes: readonly Attribute[]): Declarations {
  const [position, other] = [...attributes.keys()].filter((at) => attributes[at].values);
  return other === undefined && position !== undefined
    ? { nominal: { position, values: attributes[position].values?.length ?? 0 } }
    : {};
}

/** {0,1} is how ARFF files declare a word's presence, and one column holds it as well as two. */
function isIndicator({ values }: Attribute): boolean {
  return values?.length === 2 && values[0] === '0' && values[1] === '1';
}

export function parseArff(file: FileBytes, options: ParseOptions): Dataset {
  const table = arffTable(file);
  const data = sparseDataset(table, options) ?? datasetFromTable(table, options);
  if (data.weights || table.records.every(({ weight }) => weight === undefined)) return data;
  return { ...data, weights: Float64Array.from(table.records, ({ weight }) => weight ?? 1) };
}

/** Sparse rows stay sparse when every feature is a number and none is missing. Anything else needs a table. */
function sparseDataset(whole: ArffTable, options: ParseOptions): Dataset | undefined {
  const { attributes, records, source, lines, isOutOfStep } = whole;
  if (
    records.length === 0 ||
    [options.weightColumn, options.group, options.time].some((column) => column !== undefined) ||
    records.some(({ indices }) => !indices)
  )
    return undefined;
  const table = { ...whole, notices: [...whole.notices] };
  const roles = assignRoles(table, options);
  const { features, label, readings } = roles;
  const isNumber = (j: number): boolean =>
    (attributes[j].numeric || isIndicator(attributes[j])) && typeof readings.get(j) !== 'string';
  if (!features.every(isNumber) || (!options.like && hasIdName(table.names[features[0]] ?? ''))) return undefined;

  const kept = features.toSorted((a, b) => a - b);
  const columnOf = new Map(kept.map((position, j) => [position, j]));
  const data: number[] = [];
  const indices: number[] = [];
  const indptr = [0];
  for (const record of records) {
    for (const [k, position] of (record.indices ?? []).entries()) {
      const j = columnOf.get(position);
      if (j === undefined) continue;
      const value = parsePlainNumber(record.values[k] ?? '');
      if (!Number.isFinite(value)) return undefined;
      data.push(value);
      indices.push(j);
    }
    indptr.push(data.length);
  }
  const x = trusted<SparseFeatures>({
    data: new Float64Array(data),
    indices: new Int32Array(indices),
    indptr: new Int32Array(indptr),
    shape: [records.length, kept.length],
    names: kept.map((position) => table.names[position]),
  });
  return {
    x,
    ...labelsFrom(table, roles, options),
    labelName: label === undefined ? undefined : table.names[label],
    source,
    lines,
    isOutOfStep,
    notices: table.notices,
  };
}
