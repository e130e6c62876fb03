import type { Scale } from '../../data/preparation/scaling.ts';
import type { Label } from '../../data/types.ts';
import type { Baseline } from '../../model/baseline.ts';
import type { Claim } from '../study.ts';

/** The margins that the training rows get from fits that did not see them, as distances. */
export interface HeldOutMargins {
  errorRate: number;
  mean: number;
  variance: number;
  nmv: number;
  /** The mean divided by the standard deviation. Null where all margins are equal. */
  meanOverDeviation: number | null;
}

/** One δ. Margins are distances from the hyperplane, in the space of φ(x) = [exp(−δ‖x − xⱼ‖)]ⱼ. */
export interface SweepPoint {
  delta: number;
  testError: number;
  /** 2/‖w‖ */
  geometricMargin: number;
  /** Of the training margins, as are `variance` and `nmv`. */
  mean: number;
  variance: number;
  nmv: number;
  supportVectors: number;
  /** From cross-validation on the training rows; null with `folds: 0`. */
  heldOut: HeldOutMargins | null;
  /** The same with whole groups held out; null without `groups`. */
  heldOutGroups: HeldOutMargins | null;
  /** The worst relative duality gap of this δ's fits. */
  gap: number;
  converged: boolean;
}

/** What comes of choosing δ by one statistic. */
export interface SweepChoice {
  margins: 'training' | 'heldOut' | 'heldOutGroups';
  statistic: 'geometricMargin' | keyof HeldOutMargins;
  prefers: 'largest' | 'least';
  /** Spearman's, with the test error over the grid. Null where either is constant. */
  correlation: number | null;
  delta: number;
  /** The test error at that δ, less the least on the grid. */
  cost: number;
}

/** The sweep of one two-class problem. */
export interface SweepCurve {
  classes: Label[];
  rows: number;
  testRows: number;
  /** Ascending by δ. */
  points: SweepPoint[];
  choices: SweepChoice[];
  warnings: string[];
  notices: string[];
}

export interface SweepProtocol {
  C: number;
  scale: Scale;
  tol: number;
  folds: number;
  seed: number;
}

/** Plain JSON. */
export interface Sweep extends SweepCurve {
  format: 'marginkit-sweep';
  formatVersion: 1;
  protocol: SweepProtocol;
  /** On the test rows. */
  baseline: Baseline;
  /** What Szymanski et al. found, judged on these points. */
  claims: Claim[];
  /** Which statistics chose δ well here, in a few sentences. */
  advice: string;
}
