import { deriveSeed, shuffled } from '../../base/random.ts';
import { pick, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Matrix } from '../../data/types.ts';
import { formulationOf } from '../formulations/all.ts';
import type { HingePenalties } from '../solver/averaged-sgd.ts';
import { AveragedSgd, type Iterate, type SgdSetup } from '../solver/averaged-sgd.ts';
import type { SolverContext } from '../solver/solution.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { OutputFit } from './fits.ts';
import type { Part, Solve, Trainer } from './trainer.ts';

/** `rows` is how many there are in the problem, and `totalWeight` their weight. */
export function startSgd(
  spec: FilledMachineSpec,
  sizes: Pick<SgdSetup, 'width' | 'rows' | 'totalWeight'>,
): AveragedSgd {
  const { intercept, tol, epochs = 1 } = spec;
  const penalties = formulationOf(spec).stochastic?.(spec, sizes.totalWeight) as HingePenalties;
  return new AveragedSgd({
    ...penalties,
    ...sizes,
    constant: intercept !== 'none',
    freeIntercept: intercept === 'free',
    tol,
    epochs,
  });
}

/** A primal method has no dual point, so it has no gap and no support vectors. */
export function sgdFit(sgd: AveragedSgd): OutputFit {
  const { weights, intercept, objective, normSquared } = sgd.best as Iterate;
  const certificate = { objective, normSquared, gap: Number.NaN, dual: Number.NaN, rescale: 1 };
  return {
    boundary: { coefficients: weights, intercept, single: false },
    certificate,
    method: 'averaged-sgd',
    stop: sgd.stop,
  };
}

/** Solves problems by averaged SGD, on rows that are in memory. */
export function sgdTrainer(context: SolverContext, matrix: Matrix): Trainer {
  return {
    *begin({ rows }: Part): Work<Solve> {
      yield;
      return function* (problem, start, spec) {
        const sgd = startSgd(spec, { width: matrix.shape[1], rows: rows.length, totalWeight: sum(problem.weights) });
        for (let pass = 0; !sgd.finished; pass++) {
          const order = shuffled(rows.length, deriveSeed(context.seed, pass));
          yield* sgd.learn({
            matrix,
            rows: pick(rows, order),
            y: pick(problem.floor, order),
            weights: pick(problem.weights, order),
          });
          sgd.endPass();
          context.onShare(pass / (spec.epochs as number));
        }
        return { ...sgdFit(sgd), point: start };
      };
    },
  };
}
