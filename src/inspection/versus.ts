import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { range, sum } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import { independentBlocks, relationsOf } from '../data/splits/relations.ts';
import type { Metric, Outcome } from '../model/metrics.ts';
import { METRIC_NAMES, METRICS, metricValue } from '../model/metrics.ts';
import type { ValueOutcome } from '../model/regression-errors.ts';
import { meanCost } from '../model/threshold.ts';
import { criticalT, SIGNIFICANCE } from '../selection/statistics.ts';

/** How a model compares with another on the same rows. */
export interface Versus {
  /** `cost` is the mean cost of a row. */
  metric: Metric | 'cost';
  /** This model's figure less the other's, and its 95% interval. */
  difference: number;
  low: number;
  high: number;
  /** A tie says only that the interval holds 0. */
  verdict: 'better' | 'worse' | 'tie';
}

/** A model's answers, and what missing each of its classes costs. */
export type Measured = (Outcome & { costs?: readonly number[] }) | ValueOutcome;

/** Under 5%, since the t-distribution is a little too narrow for differences with a long tail. */
const LEVEL = 0.04;
const MOST_BLOCKS = 100;
/** The metric is worked out once a block, over about this many rows in all. */
const MOST_WORK = 4e6;

function checkedMetric(given: Metric | undefined, ours: Measured): Versus['metric'] {
  const task = 'truth' in ours ? 'classification' : 'regression';
  const names = METRIC_NAMES.filter((name) => METRICS[name].task === task);
  if (given === undefined) return 'costs' in ours && ours.costs ? 'cost' : names[0];
  if (names.includes(given)) return given;
  throw optionError(`\`metric\`: expected one of ${names.join(', ')} but found ${describeValue(given)}.`);
}

/**
 * The paired difference, with a delete-a-block jackknife's interval. A group, or a run of time, stays in one block.
 * Where the models differ on a few blocks only, those few are the t-distribution's degrees of freedom.
 */
export async function versus(ours: Measured, theirs: Measured, data: Dataset, given?: Metric): Promise<Versus> {
  const [metric, [rows]] = [checkedMetric(given, ours), data.x.shape];
  const measure = (outcome: Measured, weights?: Float64Array): number =>
    metric === 'cost' && 'truth' in outcome
      ? meanCost({ ...outcome, weights }, outcome.predicted, outcome.costs ?? [])
      : metricValue(metric as Metric, { ...outcome, weights });
  const differenceAt = (weights?: Float64Array): number => measure(ours, weights) - measure(theirs, weights);
  const difference = differenceAt(data.weights);
  const most = Math.round(Math.min(MOST_BLOCKS, Math.max(MOST_BLOCKS / 4, MOST_WORK / rows)));
  const { blockOf, blocks } = independentBlocks(rows, relationsOf(data), most, 0);
  if (blocks < 2) throw optionError('`versus` needs rows of at least two groups.');
  const without = Float64Array.from(range(blocks), (block) =>
    differenceAt(Float64Array.from(blockOf, (own, row) => (own === block ? 0 : (data.weights?.[row] ?? 1)))),
  );
  const mean = sum(without) / blocks;
  const squares = without.map((value) => (value - mean) ** 2);
  const spread = sum(squares);
  const freedom = Math.min(blocks - 1, 1 / sum(squares.map((square) => (square / spread) ** 2)));
  const reach = spread > 0 ? (await criticalT(LEVEL, freedom)) * Math.sqrt((spread * (blocks - 1)) / blocks) : 0;
  const lead = difference * (metric === 'cost' ? -1 : METRICS[metric].sign);
  // Equal results reached by different sums differ in their last bits. Under six blocks, even all of them could agree by chance.
  const isTie =
    Math.abs(lead) <= reach + 1e-12 * Math.abs(measure(ours, data.weights)) || 2 ** (1 - blocks) > SIGNIFICANCE;
  const verdict = isTie ? 'tie' : lead > 0 ? 'better' : 'worse';
  return { metric, difference, low: difference - reach, high: difference + reach, verdict };
}
