import { meanOf } from '../../selection/statistics.ts';
import { type AlgorithmFindings, BOUNDS, FIGURES, type RoundFigures, type SetFindings } from './findings.ts';
import type { BoostingResult, BoostingRun } from './task.ts';

function algorithmFindings(runs: BoostingRun[]): AlgorithmFindings {
  const curve = runs[0].curve.map(({ round }, stage) => {
    const means = FIGURES.map((figure) => [figure, meanOf(runs.map((run) => run.curve[stage][figure]))]);
    return { round, ...Object.fromEntries(means) } as RoundFigures;
  });
  const bounds = BOUNDS.map((name) => {
    const values = runs.map((run) => run.bounds[name]).filter((bound) => bound !== null);
    const splits = values.length;
    return [name, splits > 0 ? { mean: meanOf(values), least: Math.min(...values), splits } : null];
  });
  return {
    curve,
    last: curve[curve.length - 1],
    quantiles: runs[0].quantiles.map((_, step) => meanOf(runs.map(({ quantiles }) => quantiles[step]))),
    bounds: Object.fromEntries(bounds),
    endedEarly: runs.filter(({ endedEarly }) => endedEarly).length,
  };
}

/** A run that a perfect tree ended has no later rounds to judge. */
function afterZero(runs: BoostingRun[]): SetFindings['afterZero'] {
  const spans = runs.flatMap(({ curve, endedEarly }) => {
    const [first, last] = [curve.find(({ trainError }) => trainError === 0), curve[curve.length - 1]];
    return first && first !== last && !endedEarly ? [{ first, last }] : [];
  });
  if (spans.length === 0) return null;
  return {
    splits: spans.length,
    round: meanOf(spans.map(({ first }) => first.round)),
    testError: meanOf(spans.map(({ first }) => first.testError)),
    lastTestError: meanOf(spans.map(({ last }) => last.testError)),
  };
}

export function setFindings(name: string, results: BoostingResult[]): SetFindings {
  const [adaboost, arcGv] = [results.map(({ runs }) => runs.adaboost), results.map(({ runs }) => runs['arc-gv'])];
  return {
    name,
    trainingRows: results[0].trainingRows,
    splits: results.length,
    differing: results.filter(({ differ }) => differ).length,
    afterZero: afterZero(adaboost),
    algorithms: { adaboost: algorithmFindings(adaboost), 'arc-gv': algorithmFindings(arcGv) },
  };
}
