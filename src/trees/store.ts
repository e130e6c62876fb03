import { isIndex } from '../base/checks.ts';
import type { ColumnShape } from '../data/preparation/coded.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { StoredArrays, StoredModel } from '../model/stored.ts';
import { demand } from '../model/stored.ts';
import type { Feature } from './features.ts';
import type { Forest } from './forest.ts';
import { EQUAL } from './forest.ts';
import { MOST_LEAVES } from './settings.ts';

// Forests that are stored together share their tables. A feature is three numbers: its column, its entry + 1 and its
// table + 1, with 0 for none.

function restoreFloats(arrays: StoredArrays, name: string, length: number): Float32Array {
  const values = arrays[name];
  demand(
    values instanceof Float32Array && values.length === length,
    `the array "${name}" is missing or has the wrong length`,
  );
  demand(values.every(Number.isFinite), `the array "${name}" holds a value that is not finite`);
  return values;
}

/** The arrays' names start with `prefix`. */
export function storeForests(forests: readonly Forest[], prefix: string): StoredModel {
  const tables = [
    ...new Set(forests.flatMap(({ features }) => features.flatMap(({ table }) => (table ? [table] : [])))),
  ];
  const arrays: StoredArrays = Object.fromEntries(tables.map((table, at) => [`${prefix}Table${at}`, table]));
  for (const [at, { features, questions, thresholds, starts, splits, values, covers, base }] of forests.entries()) {
    const listed = features.flatMap(({ column, entry = -1, table }) => [
      column,
      entry + 1,
      table ? tables.indexOf(table) + 1 : 0,
    ]);
    const own = { features: new Int32Array(listed), questions, thresholds, starts, splits, values, covers, base };
    for (const [name, array] of Object.entries(own)) arrays[`${prefix}${at}.${name}`] = array;
  }
  return { head: { units: forests.map(({ unit }) => unit) }, arrays };
}

/** Reads back what `storeForests` gave, for rows with those columns. */
export function restoreForests(
  { head, arrays }: StoredModel,
  prefix: string,
  columns: readonly ColumnShape[],
  outputs: number,
): Forest[] {
  const { units } = head;
  demand(Array.isArray(units) && units.every((unit) => Number.isFinite(unit) && unit > 0), 'its trees have no unit');
  const read = new ArrayReader(arrays);

  const featureOf = ([column, entry, table]: Int32Array): Feature => {
    const { kind, size } = columns[column] ?? {};
    const fits =
      kind === 'vectors' ? isIndex(entry - 1, size) && table === 0 : entry === 0 && (kind === 'codes' || table === 0);
    demand(kind !== undefined && fits, 'its trees ask about a column that it does not have');
    if (entry > 0) return { column, entry: entry - 1 };
    return table === 0 ? { column } : { column, table: restoreFloats(arrays, `${prefix}Table${table - 1}`, size + 1) };
  };

  return units.map((unit, at): Forest => {
    const named = (name: string): string => `${prefix}${at}.${name}`;
    const listed = read.indices(named('features'), 2 ** 31);
    demand(listed.length % 3 === 0, 'its list of features is cut off');
    const features = Array.from({ length: listed.length / 3 }, (_, own) =>
      featureOf(listed.subarray(3 * own, 3 * own + 3)),
    );
    const questions = read.indices(named('questions'), 4 * features.length);
    const thresholds = read.numbers(named('thresholds'), questions.length);
    const isAboutCodes = ({ column, table }: Feature): boolean => columns[column].kind === 'codes' && !table;
    demand(
      questions.every((question, own) =>
        isAboutCodes(features[question >> 2])
          ? (question & 3) === EQUAL && Number.isInteger(thresholds[own])
          : (question & 3) < EQUAL,
      ),
      'its trees ask a question of an unknown kind',
    );
    const trees = Math.max(1, read.indices(named('starts'), 2 ** 31).length - 1);
    const starts = read.starts(named('starts'), trees);
    const splits = read.indices(named('splits'), questions.length * MOST_LEAVES, starts[trees]);
    for (let tree = 0; tree < trees; tree++) {
      const own = splits.subarray(starts[tree], starts[tree + 1]);
      demand(
        own.length < MOST_LEAVES && own.every((split, step) => (split & 255) <= step),
        'its splits do not form trees',
      );
    }
    const covers = restoreFloats(arrays, named('covers'), splits.length + trees);
    demand(
      covers.every((cover) => cover > 0),
      'a leaf has no rows',
    );
    const values = restoreFloats(arrays, named('values'), covers.length * outputs);
    return {
      features,
      questions,
      thresholds,
      starts,
      splits,
      values,
      covers,
      base: read.numbers(named('base'), outputs),
      unit,
    };
  });
}
