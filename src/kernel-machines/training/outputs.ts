import { optionError } from '../../base/errors.ts';
import { deriveSeed } from '../../base/random.ts';
import { pick, range, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { outputCountOf } from '../../model/decoders/decoder.ts';
import type { TrainOptions } from '../../model/options.ts';
import type { Targets } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { checkWeightCount } from '../decision.ts';
import { formulationOf } from '../formulations/all.ts';
import { kernelOf } from '../gram/of-spec.ts';
import { planTraining } from '../plan/training.ts';
import { hasSquaredLoss, isPlainSoft } from '../solver/problem.ts';
import { QUADPROG_MAX_ROWS, type SolveQP } from '../solver/quadprog.ts';
import type { SolverContext } from '../solver/solution.ts';
import type { FilledMachineSpec } from '../spec.ts';
import { Fits } from './fits.ts';
import { KernelTrainer } from './kernel-trainer.ts';
import { LinearTrainer } from './linear-trainer.ts';
import { landmarkTrainer, streamingTrainer } from './nystrom-trainer.ts';
import { followPath, orderOfSpecs } from './path.ts';
import { sgdTrainer } from './sgd-trainer.ts';
import type { Paths, Trainer } from './trainer.ts';
import { largestProblem, partOf, type Workload, workloadOf } from './workload.ts';

export interface FitOptions extends Pick<TrainOptions, 'seed' | 'memory' | 'kernel'> {
  solveQP?: SolveQP;
  onProgress?: (fraction: number, gap?: number) => void;
}

/** The coefficients that all the fits make room for before they have any. */
const FIRST_TERMS = 2 ** 22;

function* trainerFor(
  context: SolverContext,
  set: TrainingSet<Targets>,
  specs: FilledMachineSpec[],
  workload: Workload,
  options: FitOptions,
): Work<Trainer> {
  const [spec] = specs;
  const { matrix } = set;
  const { groups, pairs, weights } = workload;
  const size = largestProblem(workload);
  if (spec.solver === 'qp' && size > QUADPROG_MAX_ROWS) {
    const where = pairs ? ' for a pair of classes' : '';
    throw optionError(
      `solver qp takes at most ${QUADPROG_MAX_ROWS} rows${where}, but there are ${size}. Use \`solver: 'auto'\`, with a small \`tol\`.`,
    );
  }
  // One row with the weight of a whole problem shows what each spec asks for.
  const row = { targets: Float64Array.of(1), weights: Float64Array.of(sum(weights) * Math.min(1, 2 / groups.length)) };
  const shapes = specs.map((each) => formulationOf(each).problem(each, row));
  const { form, precision } = planTraining({
    ...spec,
    specs: specs.length,
    rows: groups.reduce((count, { length }) => count + length, 0),
    groups: groups.length,
    largestProblem: size,
    valuesPerRow: matrix.data.length / weights.length,
    areSoft: shapes.every(isPlainSoft),
  });
  const constant = Number(spec.intercept === 'penalized');
  if (form === 'stochastic') return sgdTrainer(context, matrix);
  if (form === 'linear-rows')
    return new LinearTrainer(context, matrix, { constant, shiftable: shapes[0].total === 0, specs: specs.length });
  if (form !== 'kernel-matrix') {
    const make = form === 'landmarks' ? landmarkTrainer : streamingTrainer;
    return yield* make(context, matrix, groups, spec, kernelOf(spec, options.kernel));
  }
  return new KernelTrainer(context, set, {
    kernel: kernelOf(spec, options.kernel, constant),
    workload,
    precision,
    specs: specs.length,
    hasSquaredLoss: shapes.some(hasSquaredLoss),
    varianceWeight: Math.min(...shapes.map(({ variance, cost }) => (variance?.strength ?? 0) / (4 * cost))),
    hasMemoryLimit: options.memory !== undefined,
    solveQP: options.solveQP,
  });
}

/** Trains every output, for each of some specs that differ only in their penalties. */
export function* fitOutputs(
  workspace: Workspace,
  set: TrainingSet<Targets>,
  specs: FilledMachineSpec[],
  options: FitOptions,
): Work<Fits[]> {
  const workload = workloadOf(set, specs[0]);
  const { decoding, groups, outputs, pairs, weights } = workload;
  if (specs[0].kernel === 'linear') checkWeightCount(outputCountOf(decoding), set.matrix.shape[1], specs.length);
  const terms = Math.min(Math.floor(FIRST_TERMS / specs.length), weights.length * (groups.length - 1));
  const results = specs.map(() => new Fits(decoding, weights.length, terms, workload.labelScaling));
  if (outputs.length === 0) return results;
  const order = orderOfSpecs(specs, sum(weights));
  const paths: Paths = {
    specs: order.map((index) => specs[index]),
    fits: order.map((index) => results[index]),
    done: new Int32Array(outputs.length),
    ended: 0,
    starts: new Map(),
  };
  let fraction = 0;
  const context: SolverContext = {
    workspace,
    seed: deriveSeed(options.seed ?? 0),
    onShare(share, gap) {
      const within = Math.min(1, Math.max(0, share)) || 0;
      fraction = Math.max(fraction, (paths.ended + within) / (outputs.length * specs.length));
      options.onProgress?.(fraction, gap);
    },
  };
  const trainer = yield* trainerFor(context, set, specs, workload, options);
  if (trainer.solveTogether) yield* trainer.solveTogether(paths);
  if (paths.ended === outputs.length * specs.length) return results;

  function* fitPart(problems: Int32Array): Work {
    const part = partOf(workload, problems[0]);
    const solve = yield* trainer.begin(part);
    const ownWeights = pick(weights, part.rows);
    for (const index of problems)
      yield* followPath(
        paths,
        index,
        outputs[index],
        { targets: workload.targetsOf(index), weights: ownWeights },
        solve,
      );
  }
  const left = range(outputs.length).filter((index) => paths.done[index] < specs.length);
  const step = pairs ? 1 : left.length;
  for (let at = 0; at < left.length; at += step) yield* workspace.scoped(fitPart(left.subarray(at, at + step)));
  return results;
}
