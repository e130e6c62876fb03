import { addScaled, dot } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { addRow, dotRow, rowNorm } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { SolverStop } from '../../model/model.ts';
import { ColumnSlopes } from './column-slopes.ts';

/** Some rows of a two-class problem, in random order. */
export interface Batch {
  matrix: Matrix;
  rows: Int32Array;
  /** One for each of `rows`. */
  y: Float64Array;
  weights: Float64Array;
}

export interface Iterate {
  weights: Float64Array;
  intercept: number;
  objective: number;
  normSquared: number;
}

/** Of ½‖w‖² + 2λ₁·(the margins' variance) − λ₂·(their mean) + C Σ max(0, 1 − γᵢ). */
export interface HingePenalties {
  C: number;
  lambda1: number;
  lambda2: number;
}

export interface SgdSetup extends HingePenalties {
  width: number;
  rows: number;
  totalWeight: number;
  /** Whether there is a constant feature of 1, penalized or free. */
  constant: boolean;
  freeIntercept: boolean;
  tol: number;
  epochs: number;
}

const STEPS_BETWEEN_PAUSES = 2000;
/** The rate starts at 1 / the rows' mean squared length, and falls as 1/√(1 + steps / this). */
const SLOW_DOWN_STEPS = 4000;
/** The objective of a random iterate also rises by chance, so one poor pass does not end training. */
const QUIET_PASSES = 3;
/** Where one column promises this share of the objective, the steps have not arrived, but have become too short for it. */
const PROMISING_GAIN = 0.01;

/**
 * Averaged stochastic gradient descent for the linear kernel, on the objective divided by C·m. A step draws two
 * rows, since (γᵢ − γⱼ)² is an unbiased estimate of twice the margins' variance. Each pass averages its own iterates
 * and measures the average of the pass before; the best average is kept. Memory is O(columns).
 */
export class AveragedSgd {
  best: Iterate | undefined;
  readonly #setup: SgdSetup;
  // The weights are scale · v, and their sum over this pass is scaleSum · v − lag, so a step costs O(non-zeros).
  readonly #v: Float64Array;
  readonly #lag: Float64Array;
  #scale = 1;
  #scaleSum = 0;
  #intercept = 0;
  #interceptSum = 0;
  #steps = 0;
  #stepsInPass = 0;
  #normSum = 0;
  #passes = 0;
  #quietPasses = 0;
  #meanMargin = 0;
  /** Gathered in the pass that may be the last. */
  #slopes: ColumnSlopes | undefined;
  #isStuck = false;
  #average: Pick<Iterate, 'weights' | 'intercept'> | undefined;
  /** Weighted sums over this pass of the last average's hinge loss, margin and squared margin. */
  readonly #sums: Float64Array = new Float64Array(3);

  constructor(setup: SgdSetup) {
    this.#setup = setup;
    this.#v = new Float64Array(setup.width);
    this.#lag = new Float64Array(setup.width);
  }

  get stop(): SolverStop {
    if (this.#quietPasses < QUIET_PASSES) return 'slow';
    return this.#isStuck ? 'stalled' : 'converged';
  }

  get finished(): boolean {
    return this.stop !== 'slow' || this.#passes > this.#setup.epochs;
  }

  *learn(batch: Batch): Work {
    for (let first = 0; first < batch.rows.length; first += 2 * STEPS_BETWEEN_PAUSES) {
      const end = Math.min(batch.rows.length, first + 2 * STEPS_BETWEEN_PAUSES);
      for (let at = first; at < end; at++) this.#measure(batch, at);
      for (let at = first; at < end; at += 2) this.#step(batch, at, (at + 1) % batch.rows.length);
      yield;
    }
  }

  /** Call it once every row has been through `learn`. */
  endPass(): void {
    const { C, lambda1, lambda2, totalWeight, freeIntercept, tol } = this.#setup;
    if (this.#average) {
      const { weights, intercept } = this.#average;
      const [hinge, marginSum, squareSum] = this.#sums;
      const mean = marginSum / totalWeight;
      const normSquared = dot(weights, weights) + (freeIntercept ? 0 : intercept ** 2);
      const scale = normSquared / 2 + 2 * lambda1 * (squareSum / totalWeight - mean ** 2) + C * hinge;
      const objective = scale - lambda2 * mean;
      const gain = (this.best?.objective ?? Number.POSITIVE_INFINITY) - objective;
      this.#quietPasses = Math.abs(gain) <= tol * scale ? this.#quietPasses + 1 : 0;
      this.#meanMargin = mean;
      const promised = this.#slopes?.greatestGain(weights, this.#setup.constant) ?? 0;
      this.#isStuck = promised > Math.max(tol, PROMISING_GAIN) * scale;
      this.#slopes = this.#quietPasses === QUIET_PASSES - 1 ? new ColumnSlopes(weights.length) : undefined;
      if (!(gain <= 0)) this.best = { weights, intercept, objective, normSquared };
    }
    this.#foldScale();
    const count = this.#stepsInPass;
    this.#average = { weights: this.#lag.map((value) => -value / count), intercept: this.#interceptSum / count };
    this.#lag.fill(0);
    this.#sums.fill(0);
    this.#interceptSum = 0;
    this.#stepsInPass = 0;
    this.#passes++;
  }

  #measure({ matrix, rows, y, weights }: Batch, at: number): void {
    if (!this.#average) return;
    const margin = y[at] * (dotRow(matrix, rows[at], this.#average.weights) + this.#average.intercept);
    this.#sums[0] += weights[at] * Math.max(0, 1 - margin);
    this.#sums[1] += weights[at] * margin;
    this.#sums[2] += weights[at] * margin * margin;
    if (!this.#slopes) return;
    const { C, lambda1, lambda2, totalWeight } = this.#setup;
    const strength = (4 * lambda1) / totalWeight;
    const slope = strength * (margin - this.#meanMargin) - lambda2 / totalWeight - C * Number(margin < 1);
    this.#slopes.add(matrix, rows[at], weights[at] * y[at] * slope, weights[at] * (C + strength));
  }

  #step({ matrix, rows, y, weights }: Batch, i: number, j: number): void {
    const { C, lambda1, lambda2, totalWeight, constant, freeIntercept } = this.#setup;
    const decay = 1 / (C * totalWeight);
    const weightI = (weights[i] * this.#setup.rows) / totalWeight;
    const weightJ = (weights[j] * this.#setup.rows) / totalWeight;
    const marginI = y[i] * (this.#scale * dotRow(matrix, rows[i], this.#v) + this.#intercept);
    const marginJ = y[j] * (this.#scale * dotRow(matrix, rows[j], this.#v) + this.#intercept);
    const norms = rowNorm(matrix, rows[i]) + rowNorm(matrix, rows[j]) + 2 * Number(constant);
    const stiffness = 2 * lambda1 * decay * weightI * weightJ;
    this.#normSum += norms;
    const steps = ++this.#steps;
    // The last bound keeps a long pair of rows from overshooting in the variance term.
    const rate = Math.min(
      (2 * steps) / this.#normSum / Math.sqrt(1 + steps / SLOW_DOWN_STEPS),
      1 / (decay * (steps + 1)),
      1 / (2 * stiffness * norms),
    );
    const variancePull = stiffness * (marginI - marginJ);
    const pullI = rate * y[i] * ((weightI * (Number(marginI < 1) + lambda2 * decay)) / 2 - variancePull);
    const pullJ = rate * y[j] * ((weightJ * (Number(marginJ < 1) + lambda2 * decay)) / 2 + variancePull);

    this.#scale *= 1 - rate * decay;
    this.#move(matrix, rows[i], pullI / this.#scale);
    this.#move(matrix, rows[j], pullJ / this.#scale);
    if (constant) this.#intercept = this.#intercept * (freeIntercept ? 1 : 1 - rate * decay) + pullI + pullJ;
    this.#scaleSum += this.#scale;
    this.#interceptSum += this.#intercept;
    this.#stepsInPass++;
    if (this.#scale < 1e-4) this.#foldScale();
  }

  #move(matrix: Matrix, row: number, change: number): void {
    if (change === 0) return;
    addRow(this.#v, change, matrix, row);
    addRow(this.#lag, change * this.#scaleSum, matrix, row);
  }

  /** Makes scale 1 and scaleSum 0, changing neither the weights nor their sum. */
  #foldScale(): void {
    addScaled(this.#lag, -this.#scaleSum, this.#v);
    addScaled(this.#v, this.#scale - 1, this.#v);
    this.#scale = 1;
    this.#scaleSum = 0;
  }
}
