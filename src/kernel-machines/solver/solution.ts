import type { Workspace } from '../../compute/workspace.ts';
import type { SolverMethod, SolverStop } from '../../model/model.ts';
import type { Certificate } from './certificate.ts';
import type { DualPoint } from './problem.ts';

/** Where one method stopped. */
export interface Reached extends DualPoint {
  certificate: Certificate;
  stop: SolverStop;
}

export interface KernelReached extends Reached {
  /** w·φᵢ */
  scores: Float64Array;
}

export interface LinearReached extends Reached {
  /** The constant feature's weight comes last. */
  w: Float64Array;
}

export type Solution<Result extends Reached = Reached> = Result & { method: SolverMethod };

export interface SolverContext {
  workspace: Workspace;
  seed: number;
  /** Tells how much of the present problem is done, from 0 to 1. */
  onShare(share: number, gap?: number): void;
}
