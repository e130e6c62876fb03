import type { CodedColumn } from '../data/preparation/coded.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import type { Contributions, Source } from '../model/internals.ts';
import type { Forest } from './forest.ts';
import { forestOutputs } from './predict.ts';
import { treeShap } from './shap.ts';

/** Shares each row's score among the user's columns, and a text's among its n-grams. `factors` are as `predictionsOf` takes them. */
export function contributionsOf(
  forest: Forest,
  factors: readonly number[],
  columns: readonly CodedColumn[],
  rows: number,
): (row: number) => Contributions {
  const sources = new Map<string, Source & { player: number }>();
  const playerOf = Int32Array.from(rows > 0 ? forest.features : [], ({ column, entry }) => {
    const { input } = columns[column];
    const source = input < 0 ? { input: entry as number } : { input, entry };
    const key = `${source.input} ${source.entry}`;
    if (!sources.has(key)) sources.set(key, { ...source, player: sources.size });
    return sources.get(key)?.player as number;
  });
  const shapleyValues = treeShap(forest, playerOf, sources.size);
  const outputs = factors.length > 2 ? forestOutputs(forest, columns, rows) : undefined;

  /** Past two classes, the score is the winner's lead over the next. */
  const mixtureOf = (row: number): [number, number][] => {
    if (!outputs) return [[0, 1]];
    const own = Float64Array.from(factors, (factor, k) =>
      factor > 0 ? outputs[row * factors.length + k] : Number.NEGATIVE_INFINITY,
    );
    const winner = firstGreatest(own);
    own[winner] = Number.NEGATIVE_INFINITY;
    return [
      [winner, 1],
      [firstGreatest(own), -1],
    ];
  };
  const listed = [...sources.values()];
  return (row) => {
    const { mean, values } = shapleyValues(columns, row, mixtureOf(row));
    return { baseline: mean, sources: listed, gains: values };
  };
}
