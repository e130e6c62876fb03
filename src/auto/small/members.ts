import { toBfloat16 } from '../../base/bfloat16.ts';
import { shuffled } from '../../base/random.ts';
import { placeAmong, range } from '../../base/vectors.ts';
import type { Resources } from '../../compute/pool.ts';
import { computeTraining } from '../../compute/training.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import { viewsOfMatrix } from '../../data/preparation/views.ts';
import type { Dense, KernelSum } from '../../kernel-machines/ridge/kernel-sum.ts';
import { fitOnLandmarks } from '../../kernel-machines/ridge/least-squares.ts';
import { coarsened, type Forest, mergeForests, treeCount } from '../../trees/forest.ts';
import type { Additive } from '../members/additive.ts';
import { kernelMember } from '../members/kernel.ts';
import type { CombinedForest } from '../members/trees.ts';

/** How to make every part of a model smaller. */
export interface Cut {
  /** About how much of each to keep. */
  share: number;
  /** 0, 1 or 2. The rougher, the more it takes one tree, n-gram or number for several like it. */
  roughness: number;
}

/** How much each tree's values vary over the training rows. */
function variancesOf(forest: Forest): Float64Array {
  const [{ starts, values, covers }, outputs] = [forest, forest.base.length];
  return Float64Array.from(range(treeCount(forest)), (tree) => {
    let variance = 0;
    for (let output = 0; output < outputs; output++) {
      let [rows, total, squares] = [0, 0, 0];
      for (let leaf = starts[tree] + tree; leaf <= starts[tree + 1] + tree; leaf++) {
        rows += covers[leaf];
        total += covers[leaf] * values[leaf * outputs + output];
        squares += covers[leaf] * values[leaf * outputs + output] ** 2;
      }
      variance += squares / rows - (total / rows) ** 2;
    }
    return variance;
  });
}

/** Keeps the trees that vary most. Neighbours are much alike, so one may stand for a few. */
export function fewerTrees(
  { forest: whole, combinations }: CombinedForest,
  columns: number,
  { share, roughness }: Cut,
): CombinedForest {
  const [variances, trees] = [variancesOf(whole), treeCount(whole)];
  const count = Math.ceil(share * trees);
  const covered = range(trees)
    .sort((a, b) => variances[b] - variances[a])
    .subarray(0, count * 3 ** roughness)
    .sort();
  const factors = new Float64Array(trees);
  for (let at = 0; at < count; at++)
    factors[covered[Math.floor(((at + 0.5) * covered.length) / count)]] = covered.length / count;
  const forest = coarsened(mergeForests([whole], [1], (tree) => factors[tree]));
  const used = new Set(forest.features.map(({ column }) => column - columns));
  return {
    forest,
    combinations: combinations.map((each, at) =>
      each.kind === 'pair' && !used.has(at) ? { ...each, keys: new Int32Array(0) } : each,
    ),
  };
}

export const coarseCurves = ({ terms, intercepts }: Additive): Additive => ({
  terms: terms.map((term) => ({ ...term, effects: term.effects.map(toBfloat16) })),
  intercepts,
});

/** Keeps some landmarks, with coefficients that only hold their room until `refitted` is called. `kept` are the features that remain. */
export function fewerLandmarks(whole: KernelSum, kept: Int32Array, { share, roughness }: Cut): KernelSum {
  const [[count, width], round] = [whole.landmarks.shape, roughness > 0 ? toBfloat16 : Math.fround];
  const { data, shape } = selectMatrixRows(
    whole.landmarks,
    shuffled(count, 0).subarray(0, Math.ceil(share * count)),
  ) as Dense;
  const diagonalOf = (factor: Float64Array): Float64Array =>
    Float64Array.from(range(width), (k) =>
      Math.hypot(...Array.from(range(factor.length / width), (i) => factor[i * width + k])),
    );
  return {
    features: whole.features?.map((feature) => placeAmong(kept, feature)),
    landmarks: { data: data.map(round), shape },
    kernels: whole.kernels.map(({ kernel, factor, coefficients }) => ({
      kernel,
      factor: (roughness > 1 ? diagonalOf(factor) : factor).map(round),
      coefficients: coefficients.slice(0, shape[0] * whole.intercepts.length).map(Math.fround),
    })),
    intercepts: whole.intercepts,
  };
}

const RIDGE = 1e-3;

/** Fits each kernel to what the whole one gives at all of its landmarks. */
export async function refitted(small: KernelSum, whole: KernelSum, resources: Resources): Promise<KernelSum> {
  const [[count], outputs] = [whole.landmarks.shape, whole.intercepts.length];
  const [weights, kernels] = [new Float64Array(count).fill(1), [] as KernelSum['kernels']];
  for (const [at, term] of small.kernels.entries()) {
    const alone = { ...whole, features: undefined, kernels: [whole.kernels[at]] };
    const found = await kernelMember.outputsAsync(alone, viewsOfMatrix(whole.landmarks), resources);
    const targets = Array.from(range(outputs), (output) => weights.map((_, row) => found[row * outputs + output]));
    const examples = { x: whole.landmarks, targets, weights, counts: weights };
    const coefficients = await computeTraining(resources, (workspace) =>
      fitOnLandmarks(workspace, examples, small.landmarks, term, RIDGE, () => {}),
    );
    kernels.push({ ...term, coefficients: coefficients.map(Math.fround) });
  }
  return { ...small, kernels };
}
