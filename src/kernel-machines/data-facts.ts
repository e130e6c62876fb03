import { pick, range, sum } from '../base/vectors.ts';
import { addRow, dotRow, rowNorm } from '../data/matrix.ts';
import { totalDeviation, totalVariance } from '../data/statistics.ts';
import type { Matrix } from '../data/types.ts';
import { weighClasses } from '../model/class-weights.ts';
import type { Targets } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { DataFacts } from './formulations/formulation.ts';
import type { MachineSpec } from './spec.ts';

/** Enough to estimate a mean distance to about 1%. */
const DISTANCE_ROWS = 512;

/** Between two rows drawn by their weights, from evenly spaced ones. */
function meanDistance(matrix: Matrix, weights: Float64Array): number {
  const count = Math.min(DISTANCE_ROWS, weights.length);
  const rows = range(count).map((at) => Math.floor((at * weights.length) / count));
  const norms = Float64Array.from(rows, (row) => rowNorm(matrix, row));
  const line = new Float64Array(matrix.shape[1]);
  let total = 0;
  for (let i = 0; i < count; i++) {
    addRow(line, 1, matrix, rows[i]);
    for (let j = 0; j < i; j++) {
      const squared = norms[i] + norms[j] - 2 * dotRow(matrix, rows[j], line);
      total += weights[rows[i]] * weights[rows[j]] * Math.sqrt(Math.max(0, squared));
    }
    addRow(line, -1, matrix, rows[i]);
  }
  return (2 * total) / sum(pick(weights, rows)) ** 2;
}

/** The mean total weight of the rows in one of a set's problems. */
function problemWeight({ classWeight = null, multiclass }: MachineSpec, set: TrainingSet<Targets>): number {
  if (set.task !== 'classification') return sum(set.weights);
  const { weights, members } = weighClasses(set, classWeight);
  const present = members.filter((rows) => rows.length > 0).length;
  return multiclass === 'one-vs-rest' ? sum(weights) : (2 * sum(weights)) / Math.max(2, present);
}

const orOne = (value: number): number =>
  value > 0 && Number.isFinite(1 / value) && Number.isFinite(value) ? value : 1;

export function factsOf(spec: MachineSpec, set: TrainingSet<Targets>): DataFacts {
  const { matrix, weights } = set;
  return {
    rows: weights.length,
    weight: () => problemWeight(spec, set),
    gamma: (kernel) => 1 / orOne((kernel === 'laplacian' ? totalDeviation : totalVariance)(matrix, weights)),
    meanDistance: () => orOne(meanDistance(matrix, weights)),
  };
}

const unknown = (): number => Number.NaN;

/** For a spec that is filled in already. */
export const UNKNOWN_DATA: DataFacts = { rows: 0, weight: unknown, gamma: unknown, meanDistance: unknown };
