import { pick, sum } from '../base/vectors.ts';
import { classIndices, labelsOf } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import { pickRows } from '../data/dataset.ts';
import type { FileOptions } from '../data/formats/options.ts';
import type { DataInput, TableInput } from '../data/input.ts';
import { openInput } from '../data/input.ts';
import { fitPreparation } from '../data/preparation/fit.ts';
import { forTraining } from '../data/schema/apply.ts';
import type { Label } from '../data/types.ts';
import type { Spec } from '../families/registry.ts';
import { marginQuantile } from '../margin/order.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { fitSizes } from '../model/error-sizes.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { valuesOf } from '../model/targets.ts';
import { wildAmong } from '../model/wild-labels.ts';
import type { TaskRunner } from '../selection/runner.ts';
import { localRunner } from '../selection/runner.ts';
import { SELECTION_TASKS } from '../selection/tasks.ts';
import type { ValidateOptions } from '../selection/validate.ts';
import { validateOn } from '../selection/validate.ts';

export interface Suspect {
  /** Counted from 1. */
  row: number;
  label: Label;
  /** What a model that had not seen the row prefers. */
  suggested: Label;
  /** Its held-out margin, which is 0 or less. For a regression, 3 less its residual in those that are typical of such a row. */
  margin: number;
}

export interface Suspects {
  /** The worst first. */
  suspects: Suspect[];
  /** How many rows were held out and judged. */
  rows: number;
  warnings: string[];
  notices: string[];
}

/** So many typical residuals make a value suspect. */
const FAR = 3;
/** The median size of a normal variable, in deviations. */
const MEDIAN_SIZE = 0.6745;

/** Each row's error over the size that is usual for such a row, as in a model's intervals. */
function relativeErrors(data: Dataset, rows: number[], values: Float64Array, answers: Float64Array): Float64Array {
  const { coded } = fitPreparation({ ...pickRows(forTraining(data), rows), y: undefined }, 'none');
  const [weights, counts] = [new Float64Array(rows.length).fill(1), new Float64Array(rows.length).fill(1)];
  // A wild label is to be judged by the others' sizes, and must not set them.
  for (const at of wildAmong(values)) weights[at] = 0;
  return fitSizes({ values, answers, weights, counts, coded }).errors;
}

export async function suspectsOn(
  run: TaskRunner,
  input: DataInput | TableInput,
  given: Spec,
  options: Omit<ValidateOptions, 'positive'>,
): Promise<Suspects> {
  checkOptionNames('suspects', options, ['folds', ...RUN_OPTIONS]);
  const [data, spec] = await openInput(input, given);
  const { classes, scores, values, fold, warnings, notices } = await validateOn(run, data, spec, options);
  const labels = labelsOf(data);
  const rows = [...fold.keys()].filter((row) => fold[row] !== null && data.weights?.[row] !== 0);
  let judged: Pick<Suspect, 'suggested' | 'margin'>[];
  if (classes && scores) {
    const truth = classIndices(data, classes);
    judged = rows.map((row) => {
      const score = scores[row] as number | number[];
      const own = Float64Array.from(typeof score === 'number' ? [-score, score] : score);
      const margin = own[truth[row]];
      own[truth[row]] = Number.NEGATIVE_INFINITY;
      return { suggested: classes[firstGreatest(own)], margin };
    });
  } else {
    const [truth, predicted] = [valuesOf(data), values as number[]];
    const sizes = relativeErrors(
      data,
      rows,
      pick(truth, rows),
      Float64Array.from(rows, (row) => predicted[row]),
    ).map(Math.abs);
    const typical = marginQuantile(sizes, 0.5) / MEDIAN_SIZE || sum(sizes) / sizes.length || 1;
    judged = rows.map((row, at) => ({ suggested: predicted[row], margin: FAR - sizes[at] / typical }));
  }
  const all = rows.map((row, at) => ({ row: row + 1, label: labels[row], ...judged[at] }));
  return {
    suspects: all.filter(({ margin }) => margin <= 0).sort((a, b) => a.margin - b.margin),
    rows: rows.length,
    warnings,
    notices,
  };
}

/** Ranks the rows whose labels are probably wrong, by their margins under models that had not seen them. */
export const suspects = (
  data: DataInput | TableInput,
  spec: Spec & FileOptions = {},
  options: Omit<ValidateOptions, 'positive'> = {},
): Promise<Suspects> => suspectsOn(localRunner(SELECTION_TASKS), data, spec, options);
