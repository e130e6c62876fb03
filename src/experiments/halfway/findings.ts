import { hasStalled } from '../../deep/fit.ts';
import type { LossName } from '../../deep/spec.ts';
import { meanAndStd, meanOf, pairedTTest } from '../../selection/statistics.ts';
import type { NetKind, PaperSet } from './paper.ts';
import type { NetPlan, SetPlan } from './plan.ts';
import type { HalfwayResult } from './task.ts';

/** Over the trials. */
export interface Spread {
  mean: number;
  std: number;
  values: number[];
}

export interface LossFindings {
  test: Spread;
  /** In the best epoch. */
  validation: Spread;
  bestEpoch: Spread;
  outputNmv: Spread;
  /** This loss's test error less Halfway's, and the paired t-test's p, which one trial cannot give. */
  versusHalfway: { difference: number; p: number | null };
  /** The mean validation error of each epoch that every trial ran. */
  curve: number[];
  /** Whether that was still falling when training stopped. */
  isCutShort: boolean;
  /** From the first trial. */
  histogram: HalfwayResult['histogram'];
}

/** One net on one data set. */
export interface NetFindings {
  set: string;
  net: string;
  kind: NetKind;
  /** With a patience, the most that any trial took. */
  epochs: number;
  trials: number;
  rows: HalfwayResult['rows'];
  /** The class whose output the histograms show. */
  firstClass: string;
  paper: PaperSet['errors'][NetKind] | null;
  losses: Record<'softmax' | 'halfway', LossFindings> & Partial<Record<LossName, LossFindings>>;
}

export interface HalfwayFindings {
  engine: string;
  sets: { name: string; image: string | null; batchSize: number; rows: HalfwayResult['rows'] }[];
  nets: NetFindings[];
}

/** The error of the last quarter of the epochs is a twentieth below the quarter's before, or every trial was best in its last tenth. */
export function isStillFalling(curve: number[], bestEpochs: number[]): boolean {
  const quarter = Math.floor(curve.length / 4);
  if (quarter === 0) return true;
  const [before, last] = [curve.slice(-2 * quarter, -quarter), curve.slice(-quarter)].map(meanOf);
  return last < 0.95 * before || (last < before && bestEpochs.every((epoch) => epoch > 0.9 * curve.length));
}

async function lossFindings(
  results: HalfwayResult[],
  halfway: HalfwayResult[],
  patience?: number,
): Promise<LossFindings> {
  const spread = (value: (result: HalfwayResult) => number, of = results): Spread => {
    const values = of.map(value);
    return { ...meanAndStd(values), values };
  };
  const [test, halfwayTest] = [results, halfway].map((of) => spread(({ testError }) => testError, of));
  const { difference, p } = await pairedTTest(test.values, halfwayTest.values);
  const epochs = Math.min(...results.map(({ validationErrors }) => validationErrors.length));
  const curve = Array.from(
    { length: epochs },
    (_, epoch) => spread(({ validationErrors }) => validationErrors[epoch]).mean,
  );
  return {
    test,
    validation: spread(({ validationErrors, bestEpoch }) => validationErrors[bestEpoch - 1]),
    bestEpoch: spread(({ bestEpoch }) => bestEpoch),
    outputNmv: spread(({ outputNmv }) => outputNmv),
    versusHalfway: { difference, p: results.length > 1 ? p : null },
    curve,
    isCutShort: patience
      ? !results.every(({ validationErrors }) => hasStalled(validationErrors, patience))
      : isStillFalling(
          curve,
          results.map(({ bestEpoch }) => bestEpoch),
        ),
    histogram: results[0].histogram,
  };
}

/** `trials` holds each trial's results, in the order of the plan's losses. */
export async function netFindings(set: SetPlan, net: NetPlan, trials: HalfwayResult[][]): Promise<NetFindings> {
  const resultsOf = (loss: LossName): HalfwayResult[] => trials.map((trial) => trial[net.losses.indexOf(loss)]);
  const losses = {} as NetFindings['losses'];
  for (const loss of net.losses)
    losses[loss] = await lossFindings(resultsOf(loss), resultsOf('halfway'), net.spec.patience);
  return {
    set: set.title,
    net: net.title,
    kind: net.kind,
    epochs: net.spec.patience
      ? Math.max(...trials.flat().map(({ validationErrors }) => validationErrors.length))
      : net.spec.epochs,
    trials: net.trials,
    rows: trials[0][0].rows,
    firstClass: String(set.train.classes[0]),
    paper: set.paper?.errors[net.kind] ?? null,
    losses,
  };
}
