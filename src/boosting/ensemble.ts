import { InputError } from '../base/errors.ts';
import { counted, listed } from '../base/messages.ts';
import { concatenated, pick } from '../base/vectors.ts';
import { MEGABYTE } from '../compute/heap.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { selectMatrixRows } from '../data/matrix.ts';
import { TOO_FEW_CLASSES, weighClasses } from '../model/class-weights.ts';
import { contrastsOf, decodingOf, isTrained } from '../model/decoders/decoder.ts';
import { describeContrast, involves } from '../model/decoders/scheme.ts';
import { checkClassCount } from '../model/pairs.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { boost } from './boost.ts';
import { BYTES_PER_ENTRY, sortColumns } from './columns.ts';
import type { Ensemble, Forest } from './forest.ts';
import { MDBOOST_TIE, mdboost } from './mdboost.ts';
import type { FilledBoostingSpec } from './spec.ts';
import { TIE } from './split-search.ts';
import { TreeGrower } from './tree-grower.ts';

export type Boosted =
  { ensemble: Ensemble; converged: boolean; warnings: string[]; notices: string[] } | { failure: string };

/** How the notice starts. A stored model keeps no other record of it. */
export const ENDED_EARLY = 'Boosting ended early';
const PROGRESS_STEP = 0.001;

export function checkSize({ matrix, classes }: TrainingSet, memory = Number.POSITIVE_INFINITY): void {
  checkClassCount(classes.length);
  if (matrix.data.length * BYTES_PER_ENTRY <= memory * MEGABYTE) return;
  const entries = matrix.data.reduce((count, value) => count + Number(value !== 0), 0);
  const needed = (entries * BYTES_PER_ENTRY) / MEGABYTE;
  if (needed <= memory) return;
  throw new InputError(
    `Boosting needs ${Math.ceil(needed)} MB for the sorted columns, but the limit is ${memory}. Raise \`memory\`, or use fewer rows.`,
  );
}

/** Boosts each two-class problem on its own rows. */
export function* boostOutputs(
  workspace: Workspace,
  spec: FilledBoostingSpec,
  set: TrainingSet,
  onProgress: (fraction: number) => void,
): Work<Boosted> {
  const { classes, classIndex } = set;
  const { weights, members } = weighClasses(set, spec.classWeight);
  const absent = [...members.keys()].filter((index) => members[index].length === 0);
  if (classes.length - absent.length < 2) return { failure: TOO_FEW_CLASSES };
  if (!weights.every(Number.isFinite)) return { failure: 'The weights overflowed. Use smaller row or class weights.' };

  const grown: Forest<number[], number[]> = {
    treeStarts: [0],
    roots: [],
    steps: [],
    children: [],
    columns: [],
    values: [],
  };
  const ended = { perfect: [] as string[], exhausted: [] as string[], blind: [] as string[], unsolved: [] as string[] };
  const decoding = decodingOf(spec, classes.length, absent);
  const contrasts = contrastsOf(decoding);
  let [stumpCount, reported] = [0, 0];
  for (const [output, contrast] of contrasts.entries()) {
    if (isTrained(contrast, decoding)) {
      const rows = concatenated(members.filter((_, index) => involves(contrast, index))).sort();
      const matrix = rows.length === classIndex.length ? set.matrix : selectMatrixRows(set.matrix, rows);
      const columns = yield* sortColumns(matrix);
      stumpCount = Math.max(stumpCount, 2 * columns.gaps + 2);
      const labels = Int8Array.from(rows, (row) => (classIndex[row] === contrast[1] ? 1 : -1));
      const grower = new TreeGrower(matrix, columns, spec.depth, spec.model === 'mdboost' ? MDBOOST_TIE : TIE);
      const onRound = (round: number): void => {
        const fraction = (output + round / spec.rounds) / contrasts.length;
        if (fraction < reported + PROGRESS_STEP) return;
        reported = fraction;
        onProgress(fraction);
      };
      const given = [grower, { labels, weights: pick(weights, rows) }, grown, onRound] as const;
      const { rounds, D } = spec;
      const ending = yield* D === undefined ? boost(spec, ...given) : mdboost(workspace, { rounds, D }, ...given);
      const roots = grown.roots.slice(grown.treeStarts[output]);
      const name = describeContrast(contrast, classes);
      if (ending === 'exhausted' && roots.every((root) => grown.children[root] === 0)) ended.blind.push(name);
      else if (ending !== 'rounds')
        ended[ending].push(`${name} after ${counted(roots.length, D === undefined ? 'round' : 'voter')}`);
    }
    grown.treeStarts.push(grown.roots.length);
  }

  const forest = {
    treeStarts: new Int32Array(grown.treeStarts),
    roots: new Int32Array(grown.roots),
    steps: new Float64Array(grown.steps),
    children: new Int32Array(grown.children),
    columns: new Int32Array(grown.columns),
    values: new Float64Array(grown.values),
  };
  const told = (problems: string[], message: (names: string) => string): string[] =>
    problems.length > 0 ? [message(listed(problems, 3))] : [];
  return {
    ensemble: { forest, decoding, stumpCount },
    converged: ended.unsolved.length === 0,
    warnings: [
      ...told(
        ended.blind,
        (names) => `No tree did better than a constant answer for ${names}. Raise \`depth\`, or check the columns.`,
      ),
      ...told(ended.unsolved, (names) => `The trees' weights did not converge for ${names}. Lower \`D\`.`),
    ],
    notices: [
      ...told(ended.perfect, (names) => `${ENDED_EARLY}, at a tree that makes no error: ${names}.`),
      ...told(ended.exhausted, (names) => `${ENDED_EARLY}, as no further tree improved the vote: ${names}.`),
    ],
  };
}
