import { isIndex } from '../base/checks.ts';
import type { CodedColumn, CodedVectors, ColumnShape } from '../data/preparation/coded.ts';
import type { Views } from '../data/preparation/views.ts';
import { ArrayReader } from '../model/array-reader.ts';
import type { StoredArrays, StoredModel } from '../model/stored.ts';
import { demand } from '../model/stored.ts';

/** How a column of free text becomes a few columns of numbers: a linear model's scores, some directions, and its length. */
export interface TextProjection {
  /** For each n-gram, its weight in each score. */
  weights: Float32Array;
  intercepts: Float64Array;
  /** For each of the commonest n-grams, its weight in each of `rank` directions. */
  directions: Float32Array;
  rank: number;
  /** What each n-gram adds to the length. It is more than 1 once some have been dropped. */
  lengthUnit: number;
}

export const isText = (column: Pick<CodedColumn, 'kind' | 'input'>): boolean =>
  column.kind === 'vectors' && column.input >= 0;

export const projectedWidth = ({ intercepts, rank }: TextProjection): number => intercepts.length + rank + 1;

/** Row after row, `projectedWidth` numbers. */
export function project(projection: TextProjection, { vectors, codes }: CodedVectors, rows: number): Float64Array {
  const [{ weights, intercepts, directions, rank }, { data, indices, indptr }] = [projection, vectors];
  const [scores, width] = [intercepts.length, projectedWidth(projection)];
  const out = new Float64Array(rows * width);
  for (let row = 0, to = 0; row < rows; row++, to += width) {
    const vector = codes ? codes[row] : row;
    out.set(intercepts, to);
    if (vector < 0) continue;
    for (let at = indptr[vector]; at < indptr[vector + 1]; at++) {
      const [gram, value] = [indices[at], data[at]];
      for (let k = 0; k < scores; k++) out[to + k] += value * weights[gram * scores + k];
      for (let k = 0; k < rank && gram * rank < directions.length; k++)
        out[to + scores + k] += value * directions[gram * rank + k];
    }
    out[to + width - 1] = projection.lengthUnit * (indptr[vector + 1] - indptr[vector]);
  }
  return out;
}

/** The same rows, whose coded view has numbers in place of each text. `numbersOf` gives a text's, row after row. */
export function withTextAsNumbers(
  views: Views,
  projections: readonly TextProjection[],
  numbersOf = (text: number, column: CodedVectors): Float64Array => project(projections[text], column, views.count),
): Views {
  if (projections.length === 0) return views;
  let coded: CodedColumn[] | undefined;
  let text = 0;
  const replaced = (column: CodedColumn): CodedColumn[] => {
    if (column.kind !== 'vectors' || !isText(column)) return [column];
    const [stride, values] = [projectedWidth(projections[text]), numbersOf(text++, column)];
    return Array.from({ length: stride }, (_, offset) => ({
      kind: 'numbers',
      input: column.input,
      values,
      offset,
      stride,
    }));
  };
  return {
    count: views.count,
    get matrix() {
      return views.matrix;
    },
    get coded() {
      coded ??= views.coded.flatMap(replaced);
      return coded;
    },
    get group() {
      return views.group;
    },
    select: (rows) => withTextAsNumbers(views.select(rows), projections),
  };
}

export function storeProjections(projections: readonly TextProjection[]): StoredModel {
  const arrays: StoredArrays = {};
  for (const [at, { rank, lengthUnit, ...own }] of projections.entries())
    for (const [name, array] of Object.entries(own)) arrays[`text${at}.${name}`] = array;
  return {
    head: {
      texts: projections.map(({ intercepts, rank, lengthUnit }) => ({ scores: intercepts.length, rank, lengthUnit })),
    },
    arrays,
  };
}

/** With the columns that the members then see. A model whose members read no coded text has no projections. */
export function restoreProjections(
  { head: { texts: listed }, arrays }: StoredModel,
  given: readonly ColumnShape[],
): { texts: TextProjection[]; columns: readonly ColumnShape[] } {
  demand(
    Array.isArray(listed) && [0, given.filter(isText).length].includes(listed.length),
    'it does not say how it reads text',
  );
  const [read, texts] = [new ArrayReader(arrays), [] as TextProjection[]];
  const columns = given.flatMap((column): ColumnShape[] => {
    if (listed.length === 0 || !isText(column)) return [column];
    const [{ scores, rank, lengthUnit }, prefix] = [Object(listed[texts.length]), `text${texts.length}.`];
    const [weights, directions] = [arrays[`${prefix}weights`], arrays[`${prefix}directions`]];
    demand(
      isIndex(scores, 2 ** 16) &&
        isIndex(rank, 2 ** 8) &&
        Number.isFinite(lengthUnit) &&
        weights instanceof Float32Array &&
        directions instanceof Float32Array &&
        weights.length === scores * column.size &&
        directions.length % (rank || 1) === 0 &&
        [weights, directions].every((values) => values.every(Number.isFinite)),
      'its weights for a column of text are not valid',
    );
    const projection = {
      weights,
      directions,
      rank,
      lengthUnit,
      intercepts: read.numbers(`${prefix}intercepts`, scores),
    };
    texts.push(projection);
    return new Array(projectedWidth(projection)).fill({ kind: 'numbers', input: column.input, size: 1 });
  });
  return { texts, columns };
}
