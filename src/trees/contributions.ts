import { addScaled } from '../base/vectors.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Contributions, Source } from '../model/contributions.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { addGroupOffsets } from '../model/group-offsets.ts';
import type { TreesParameters } from './answers.ts';
import { forestOutputs } from './predict.ts';
import { treeShap } from './shap.ts';

/** Shares each row's score among the user's columns, and a text's among its n-grams. A group's offset is part of the baseline. */
export function contributionsOf(
  { forest, factors, groups }: TreesParameters,
  views: Views,
): (row: number) => Contributions {
  const [{ coded: columns, count: rows }, width] = [views, forest.base.length];
  const offsets = addGroupOffsets(groups, views, new Float64Array(rows * width));
  const sources = new Map<string, Source & { player: number }>();
  const playerOf = Int32Array.from(rows > 0 ? forest.features : [], ({ column, entry }) => {
    const { input } = columns[column];
    const source = input < 0 ? { input: entry as number } : { input, entry };
    const key = `${source.input} ${source.entry}`;
    if (!sources.has(key)) sources.set(key, { ...source, player: sources.size });
    return sources.get(key)?.player as number;
  });
  const shapleyValues = treeShap(forest, playerOf, sources.size);
  const outputs = factors.length > 2 ? addScaled(forestOutputs(forest, columns, rows), 1, offsets) : undefined;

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
    const mixture = mixtureOf(row);
    const { mean, values } = shapleyValues(columns, row, mixture);
    const baseline = mixture.reduce((total, [output, factor]) => total + factor * offsets[row * width + output], mean);
    return { baseline, sources: listed, gains: values };
  };
}
