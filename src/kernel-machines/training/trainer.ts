import type { Work } from '../../compute/job.ts';
import type { DualPoint, Problem } from '../solver/problem.ts';
import type { Solution } from '../solver/solution.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { Boundary, Fits, OutputFit } from './fits.ts';

export interface Solved extends OutputFit {
  point: DualPoint;
}

export function solved(
  { a, u, certificate, method, stop }: Solution,
  boundary: Boundary,
  support = boundary.rows,
): Solved {
  return { boundary, certificate, method, stop, support, point: { a, u } };
}

export type Solve = (problem: Problem, start: DualPoint, spec: FilledMachineSpec) => Work<Solved>;

/** The rows of some groups, such as two classes, one group after another. */
export interface Part {
  groups: readonly number[];
  rows: Int32Array;
}

/** Each problem's way through the specs of a grid, each of which starts from the solution of the last. */
export interface Paths {
  /** In the order in which to solve them, and the fits of each. */
  specs: FilledMachineSpec[];
  fits: Fits[];
  /** How many of the specs each problem has ended, and their sum. */
  done: Int32Array;
  ended: number;
  /** For the problems that were left part of the way. */
  starts: Map<number, { problem: Problem; point: DualPoint }>;
}

/** One way to solve the problems of a training set. What `begin` allocates is freed when the part is done. */
export interface Trainer {
  /** Comes first, and takes as many paths as far as it can at once. */
  solveTogether?(paths: Paths): Work;
  begin(part: Part): Work<Solve>;
}
