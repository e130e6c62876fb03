import { deriveSeed } from '../base/random.ts';
import { pick, range, scaled, sum } from '../base/vectors.ts';
import type { Column, Table } from '../data/table.ts';
import { ownSchema, selectTableRows, textColumn } from '../data/table.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';

/** About so many rows are predicted in all. */
const MOST_ROWS = 4000;

/**
 * Each input's share of how much the model's scores change when that column alone is drawn anew. `usualOf` gives values
 * that it had in training, since in new rows a column that matters may have stopped varying. Without any, its own cells are drawn.
 */
export async function relianceOf(
  model: Model,
  x: Table,
  usualOf: (input: number) => readonly number[] | readonly string[],
  { threads, signal }: AsyncPredictOptions,
): Promise<Float64Array> {
  const [rows, width] = x.shape;
  const pairs = Math.max(4, Math.min(100, Math.floor(MOST_ROWS / 2 / width)));
  const draws = (count: number, seed: number): Int32Array => range(2 * pairs).map((at) => deriveSeed(seed, at) % count);
  const twice = selectTableRows(
    x,
    range(2 * pairs).map((at) => deriveSeed(0, at % pairs) % rows),
  );
  const redrawn = (column: Column, input: number): Column => {
    const [usual, { name, position }] = [usualOf(input), column];
    if (usual.length < 2) return selectTableRows({ ...x, columns: [column] }, draws(rows, input + 1)).columns[0];
    const chosen = draws(usual.length, input + 1);
    return typeof usual[0] === 'number'
      ? { kind: 'number', name, position, values: pick(Float64Array.from(usual as number[]), chosen) }
      : textColumn(
          name,
          position,
          Array.from(chosen, (at) => usual[at] as string),
        );
  };
  const changes = new Float64Array(width);
  for (const [input, column] of x.columns.entries()) {
    const columns = twice.columns.with(input, redrawn(column, input));
    const table = { ...twice, columns, schema: ownSchema(columns) };
    const { scores } = await internalsOf(model).predictions(table, { threads, signal });
    const half = scores.length / 2;
    changes[input] = sum(scores.subarray(half).map((score, at) => Math.abs(score - scores[at])));
  }
  return scaled(changes, 1 / (sum(changes) || 1));
}
