import { errorInCell } from '../../base/errors.ts';
import { checkTableSize } from '../../base/limits.ts';
import { columnArgument, describeValue, listed } from '../../base/messages.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import { type SparseFeatures, trusted } from '../features.ts';
import { labelsOfRoles } from '../schema/apply.ts';
import { hasIdName } from '../schema/names.ts';
import { assignRoles } from '../schema/roles.ts';
import { guessesOf } from '../schema/schema.ts';
import { distinctNames } from '../sources/fields.ts';
import type { Source } from '../sources/source.ts';
import { type Column, textColumn } from '../table.ts';
import { type ArffRow, type Attribute, parseArffSyntax } from './arff-syntax.ts';
import type { FileBytes, ParseOptions } from './options.ts';
import { passedOver } from './passed-over.ts';
import { decodeText } from './text.ts';

interface Arff {
  readonly source: Source;
  readonly records: readonly ArffRow[];
}

/** {0,1} is how ARFF files declare a word's presence, and one column holds it as well as two. */
const isIndicator = ({ values }: Attribute): boolean => `${values}` === '0,1';

export function parseArff(file: FileBytes): Arff {
  const { attributes, rows } = parseArffSyntax(decodeText(file), file.source);
  const place = { source: file.source, lines: Int32Array.from(rows, ({ line }) => line) };
  const names = distinctNames(
    attributes.map(({ name }) => name),
    attributes.length,
  );
  // What a sparse row leaves out is 0, which for a nominal attribute means its first value.
  const cellsAt = (position: number): (string | null)[] =>
    rows.map(({ values, indices }) => {
      const at = indices ? indices.indexOf(position) : position;
      return at < 0 ? (attributes[position].values?.[0] ?? (attributes[position].numeric ? '0' : null)) : values[at];
    });
  const faults = new Map<number, string>();
  const allowed = attributes.map(({ values }) => values && new Set(values));
  for (const [row, { values, indices }] of rows.entries()) {
    for (const [at, cell] of values.entries()) {
      const position = indices?.[at] ?? at;
      const [own, name] = [allowed[position], names[position]];
      const isSound =
        cell === null ||
        (own ? own.has(cell) : !attributes[position].numeric || Number.isFinite(parsePlainNumber(cell)));
      if (isSound || faults.has(position)) continue;
      const expected = own ? `one of ${listed([...own].map(describeValue))}` : 'a finite number';
      const problem = `expected ${expected} but found ${describeValue(cell)}. Correct it, or leave the column out with \`ignore: ${columnArgument(name)}\`.`;
      faults.set(position, errorInCell(place, row, name, problem).message);
    }
  }
  let made = 0;
  const columns = attributes.map((attribute, position): Column => {
    const known = {
      name: names[position],
      position,
      fault: faults.get(position),
      declared: attribute.values && ('categories' as const),
    };
    if (!attribute.numeric && !isIndicator(attribute))
      return { ...textColumn('', 0, cellsAt(position)), ...known, declared: known.declared ?? 'strings' };
    let values: Float64Array | undefined;
    return {
      ...known,
      kind: 'number',
      // Made on demand, since sparse rows may never need them.
      get values(): Float64Array {
        if (!values) checkTableSize(file.source, rows.length, ++made);
        values ??= Float64Array.from(cellsAt(position), (cell) => parsePlainNumber(cell ?? ''));
        return values;
      },
    };
  });
  const weights = rows.some(({ weight }) => weight !== undefined)
    ? Float64Array.from(rows, ({ weight }) => weight ?? 1)
    : undefined;
  const x = { columns, shape: [rows.length, columns.length] as const, named: true };
  return { source: { ...place, x, weights, ...passedOver(place) }, records: rows };
}

/** Sparse rows stay sparse when every feature is a number and none is missing. Anything else needs a table. */
export function sparseDataset({ source, records }: Arff, options: ParseOptions): Dataset | undefined {
  const { weightColumn, group, time, text, like } = options;
  if (
    records.length === 0 ||
    (weightColumn ?? group ?? time ?? text) !== undefined ||
    records.some(({ indices }) => !indices)
  )
    return undefined;
  const roles = assignRoles(source, { ...options, guessesLabel: options.labels === undefined });
  const kept = roles.features.toSorted((a, b) => a.position - b.position);
  if (kept.some(({ kind, fault }) => kind !== 'number' || fault) || (!like && hasIdName(kept[0]?.name ?? '')))
    return undefined;

  const columnOf = new Map(kept.map(({ position }, j) => [position, j]));
  const [data, indices, indptr]: number[][] = [[], [], [0]];
  for (const record of records) {
    for (const [k, position] of (record.indices ?? []).entries()) {
      if (!columnOf.has(position)) continue;
      if (record.values[k] === null) return undefined;
      data.push(Number(record.values[k]));
      indices.push(columnOf.get(position) as number);
    }
    indptr.push(data.length);
  }
  const x = trusted<SparseFeatures>({
    data: new Float64Array(data),
    indices: new Int32Array(indices),
    indptr: new Int32Array(indptr),
    shape: [records.length, kept.length],
    names: kept.map(({ name }) => name),
  });
  const { label, guess } = roles;
  const guesses =
    label && guess
      ? guessesOf([{ ...guess, name: label.name, kind: 'category', role: 'label', overruledBy: 'label' }])
      : [];
  return {
    ...source,
    x,
    ...labelsOfRoles(source, roles, options),
    labelName: label?.name,
    notices: [...source.notices, ...guesses],
  };
}
