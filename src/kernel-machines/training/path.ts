import type { Work } from '../../compute/job.ts';
import { formulationOf } from '../formulations/all.ts';
import type { ProblemRows } from '../formulations/formulation.ts';
import { feasibleStart, uniform, warmStart } from '../solver/problem.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { Paths, Solve } from './trainer.ts';

/** The specs' positions, in the order in which to solve them. */
export function orderOfSpecs(specs: FilledMachineSpec[], totalWeight: number): number[] {
  const places = specs.map((spec) => formulationOf(spec).path?.(spec, totalWeight) ?? []);
  return [...specs.keys()].sort((i, j) => places[i].map((value, at) => value - places[j][at]).find(Boolean) ?? 0);
}

/** Solves what is left of one problem's path. */
export function* followPath(paths: Paths, index: number, output: number, rows: ProblemRows, solve: Solve): Work {
  let last = paths.starts.get(index);
  paths.starts.delete(index);
  for (; paths.done[index] < paths.specs.length; paths.done[index]++, paths.ended++) {
    const [spec, fits] = [paths.specs[paths.done[index]], paths.fits[paths.done[index]]];
    const formulation = formulationOf(spec);
    const reason = formulation.refusal?.(spec, rows);
    if (reason !== undefined) {
      fits.refusal ??= { output, reason };
      continue;
    }
    const problem = uniform(formulation.problem(spec, rows));
    const start = last ? warmStart(last.problem, last.point, problem) : feasibleStart(problem);
    const { point, ...fit } = yield* solve(problem, start, spec);
    fits.add(output, fit);
    last = fit.stop === 'converged' ? { problem, point } : undefined;
  }
}
