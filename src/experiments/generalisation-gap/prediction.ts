import { dot } from '../../base/vectors.ts';
import { factorSmall, solveLower, solveUpper } from '../../compute/cholesky.ts';
import { ranks } from '../../selection/rank-correlation.ts';
import { meanAndStd } from '../../selection/statistics.ts';
import type { GapResult } from './task.ts';

/** One model of a population. */
export type Member = Omit<GapResult, 'warnings'> & { group: number };

export const PREDICTORS = ['trainError', 'min', 'mean', 'variance', 'meanAndVariance', 'nmv', 'layers'] as const;
export type Predictor = (typeof PREDICTORS)[number];

/** What is known before the statistic: nothing; the group; or the group and the training error. */
export const CONTROLS = ['overall', 'withinGroups', 'beyondTrainError'] as const;
export type Control = (typeof CONTROLS)[number];

export const gapOf = ({ testError, trainError }: Member): number => testError - trainError;

/** A number for each member. */
type Column = number[];

const RIDGE = 1;

function standardised(column: Column): Column {
  const { mean, std } = meanAndStd(column);
  return column.map((value) => (std > 0 ? (value - mean) / std : 0));
}

/** A parabola in the ranks follows any trend with one bend, whatever the statistic's units. */
function curveIn(values: Column): Column[] {
  const line = standardised(ranks(values));
  return [line, standardised(line.map((rank) => rank * rank))];
}

function columnsOf(predictor: Predictor, members: readonly Member[]): Column[] {
  if (predictor === 'meanAndVariance') return [...columnsOf('mean', members), ...columnsOf('variance', members)];
  if (predictor === 'layers') {
    const logarithms = members.map(({ layers }) => layers.flat().map(Math.log));
    return logarithms[0].map((_, at) => standardised(logarithms.map((own) => own[at])));
  }
  const values = members.map((member) => member[predictor]);
  // The gap is the test error less this one, so it enters as it is too.
  return [...curveIn(values), ...(predictor === 'trainError' ? [standardised(values)] : [])];
}

/** Each target's prediction by a ridge regression on all the others, with an intercept for each of their `groups`. */
export function leaveOneOut(
  columns: readonly Column[],
  groups: readonly number[],
  targets: readonly number[],
): number[] {
  const names = [...new Set(groups)];
  const rows = groups.map((group, at) =>
    Float64Array.of(...columns.map((column) => column[at]), ...names.map((name) => Number(name === group))),
  );
  const size = rows[0].length;
  const normal = { values: new Float64Array(size * size), stride: size };
  const moments = new Float64Array(size);
  for (let j = 0; j < size; j++) {
    normal.values[j * size + j] = j < columns.length ? RIDGE : 1e-6;
    for (const [at, row] of rows.entries()) {
      moments[j] += row[j] * targets[at];
      for (let k = 0; k <= j; k++) normal.values[j * size + k] += row[j] * row[k];
    }
  }
  factorSmall(normal, size);
  const weights = solveUpper(normal, solveLower(normal, moments));
  return rows.map((row, at) => {
    const whitened = solveLower(normal, row.slice());
    return targets[at] - (targets[at] - dot(row, weights)) / (1 - dot(whitened, whitened));
  });
}

/** Each member's gap as the others predict it, from what `control` knows and from the predictor, if there is one. */
export function predictedGaps(members: readonly Member[], control: Control, predictor?: Predictor): number[] {
  const known = new Set<Predictor | undefined>([control === 'beyondTrainError' ? 'trainError' : undefined, predictor]);
  const columns = [...known].flatMap((each) => (each ? columnsOf(each, members) : []));
  const groups = members.map(({ group }) => (control === 'overall' ? 0 : group));
  return leaveOneOut(columns, groups, members.map(gapOf));
}

/** The share of the squared error that the predictor removes, of what `control` leaves: an R² on unseen models. */
export function scoreOf(members: readonly Member[], control: Control, predictor: Predictor): number {
  const [before, after] = [undefined, predictor].map((each) =>
    predictedGaps(members, control, each).reduce((total, gap, at) => total + (gap - gapOf(members[at])) ** 2, 0),
  );
  return before > 1e-12 ? 1 - after / before : 0;
}
