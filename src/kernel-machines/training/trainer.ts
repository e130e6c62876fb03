import type { Work } from '../../compute/job.ts';
import type { Certificate } from '../solvers/certificate.ts';
import type { DualPoint, Problem } from '../solvers/problem.ts';
import type { Solution, Stop } from '../solvers/watch.ts';

/** A duel's score is Σ coefficients[i] · k(training row rows[i], x) + intercept; without `rows`, coefficients · x + intercept. */
export interface Boundary {
  rows?: Int32Array;
  coefficients: Float64Array;
  intercept: number;
  /** Whether single precision was enough to train it, and so to predict with it. */
  single: boolean;
}

export interface DuelFit {
  boundary: Boundary;
  certificate: Pick<Certificate, 'objective' | 'dual' | 'gap' | 'normSquared' | 'stretch'>;
  stop: Stop;
  /** The training rows with a non-zero coefficient, where the solver knows them. */
  support?: Int32Array;
}

export interface Solved extends DuelFit {
  point: DualPoint;
}

export function solved({ a, u, certificate, stop }: Solution, boundary: Boundary, support = boundary.rows): Solved {
  return { boundary, certificate, stop, support, point: { a, u } };
}

export type SolveDuel = (problem: Problem, start: DualPoint) => Work<Solved>;

/** Two classes, by index, and their rows: the first class's, then the second's. */
export interface Duel {
  first: number;
  second: number;
  rows: Int32Array;
}

/** One way to solve the duels of a training set. What `begin` allocates is freed when the duel ends. */
export interface Trainer {
  begin(duel: Duel): Work<SolveDuel>;
}
