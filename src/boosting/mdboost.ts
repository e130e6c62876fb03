import { dot, scaled, sum } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { StoredGram } from '../kernel-machines/gram/gram.ts';
import { KernelSpace } from '../kernel-machines/solver/kernel-space.ts';
import type { Problem } from '../kernel-machines/solver/problem.ts';
import { Solver } from '../kernel-machines/solver/solver.ts';
import type { Ending, TwoClasses } from './boost.ts';
import { copyTree, type Forest, type Nodes } from './forest.ts';
import { type TreeGrower, weighedSum } from './tree-grower.ts';

/** A tree is added only if its edge beats that of the trees in use by this much. */
const EDGE_TOLERANCE = 1e-5;
/** The restricted problem's duality gap. Its edges must be far more exact than that tolerance. */
const TOL = 1e-9;
/** Trees often have equal edges at the optimum, and the solver's error must not choose between them. */
export const MDBOOST_TIE = 1e-6;

/**
 * Shen and Li's restricted problem, with the trees' weights divided by their total D:
 *
 *     maximise  Σ vⱼ·meanⱼ − ½ vᵀKv   over v ≥ 0 with Σv = 1
 *
 * where meanⱼ is tree j's mean margin, and K is D·m/(m − 1) times the covariance of the trees' margins. That is the dual
 * of solver/problem.ts with a fixed total, in which each tree is a row. `triangle` is K's lower one.
 */
export function* solveRestricted(
  workspace: Workspace,
  means: Float64Array,
  triangle: readonly Float64Array[],
  start: Float64Array,
): Work<{ shares: Float64Array; converged: boolean }> {
  const size = means.length;
  const gram = new StoredGram(workspace, size, 'f64');
  gram.values.fill(0);
  for (const [j, line] of triangle.entries()) {
    gram.values.set(line, j * gram.stride);
    for (let other = 0; other < j; other++) gram.values[other * gram.stride + j] = line[other];
  }
  gram.readDiagonal();
  const [zeros, ones] = [new Float64Array(size), new Float64Array(size).fill(1)];
  const bounds = { floor: means, ceiling: means, lower: zeros, upper: ones };
  const problem: Problem = { size, weights: ones, ...bounds, total: 1, cost: 1, constant: 0, tol: TOL };
  const space = new KernelSpace({ workspace, seed: 0, onShare() {} }, { first: { gram, entryError: 0 } });
  const { a, certificate } = yield* new Solver(space).solve(problem, { a: start, u: zeros });
  return { shares: a, converged: certificate.objective - certificate.dual < EDGE_TOLERANCE / 100 };
}

/** Each row's weight in the search for the next tree, times its label. A margin far above the mean makes it negative. */
function signedWeights(
  own: Float64Array,
  votes: Int8Array[],
  shares: Float64Array,
  labels: Int8Array,
  strength: number,
): Float64Array {
  const scores = new Float64Array(own.length);
  for (const [tree, share] of shares.entries()) {
    const vote = votes[tree];
    for (let row = 0; share > 0 && row < scores.length; row++) scores[row] += share * vote[row];
  }
  const mean = dot(own, scores);
  for (let row = 0; row < scores.length; row++)
    scores[row] = own[row] * (1 - strength * (labels[row] * scores[row] - mean));
  return scores;
}

/** MDBoost by column generation: each round adds the tree of greatest edge, and then weighs all the trees again. */
export function* mdboost(
  workspace: Workspace,
  { rounds, D }: { rounds: number; D: number },
  grower: TreeGrower,
  { labels, weights }: TwoClasses,
  forest: Forest<number[], number[]>,
  onRound: (round: number) => void,
): Work<Ending> {
  const rows = Math.max(labels.length, Math.min(sum(weights), 2 ** 53));
  const strength = (D * rows) / (rows - 1);
  const most = weights.reduce((a, b) => Math.max(a, b));
  const relative = weights.map((weight) => weight / most);
  const rowShares = scaled(relative, 1 / sum(relative));
  const own = rowShares.map((share, row) => share * labels[row]);
  const nodes: Nodes<number[], number[]> = { children: [], columns: [], values: [] };
  const [roots, means, votes, triangle]: [number[], number[], Int8Array[], Float64Array[]] = [[0], [], [], []];
  let shares: Float64Array = new Float64Array(0);
  let ending: Ending = 'rounds';
  for (let round = 1; round <= rounds && ending === 'rounds'; round++) {
    const signed = signedWeights(own, votes, shares, labels, strength);
    const inUse = Math.max(...votes.map((vote, tree) => (shares[tree] > 0 ? weighedSum(signed, vote) : -1)));
    yield* grower.grow(signed, nodes);
    if (!(weighedSum(signed, grower.votes) > inUse + EDGE_TOLERANCE)) {
      ending = 'exhausted';
      break;
    }
    const vote = grower.votes.slice();
    const mean = weighedSum(own, vote);
    const voted = rowShares.map((share, row) => share * vote[row]);
    roots.push(nodes.children.length);
    means.push(mean);
    votes.push(vote);
    triangle.push(
      Float64Array.from(votes, (other, tree) => strength * (weighedSum(voted, other) - mean * means[tree])),
    );
    const start = Float64Array.of(...shares, Number(round === 1));
    const solved = yield* workspace.scoped(solveRestricted(workspace, Float64Array.from(means), triangle, start));
    shares = solved.shares;
    if (!solved.converged) ending = 'unsolved';
    onRound(round);
  }
  for (const [tree, share] of shares.entries()) {
    if (!(share > 0)) continue;
    forest.roots.push(copyTree(nodes, roots[tree], roots[tree + 1], forest));
    forest.steps.push(D * share);
  }
  return ending;
}
