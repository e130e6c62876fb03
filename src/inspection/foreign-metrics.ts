import { dataError } from '../base/errors.ts';
import { counted } from '../base/messages.ts';
import { range } from '../base/vectors.ts';
import { classIndices, labelsOf } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import { toDataset } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import { sortedClasses } from '../margin/classes.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import { totalsByClass } from '../model/metrics.ts';
import { checkOptionNames } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import type { Quality } from '../model/quality.ts';
import { qualityOf } from '../model/quality.ts';
import type { Errors } from '../model/regression-errors.ts';
import { errorsOf } from '../model/regression-errors.ts';
import { valuesOf } from '../model/targets.ts';

/** Any classifier's answers. */
export interface ClassAnswers {
  /** The order of `scores` and `probabilities`; by default the sorted labels. */
  classes?: readonly Label[];
  /** By default the class with the greatest probability or score. */
  labels?: ArrayLike<Label>;
  /** For two classes one number a row, positive for the second; else one a class. By default the probabilities rank the rows. */
  scores?: ArrayLike<number> | readonly ArrayLike<number>[];
  /** One a class for each row. */
  probabilities?: readonly ArrayLike<number>[] | null;
}

function flattened(
  name: string,
  given: ArrayLike<number> | readonly ArrayLike<number>[],
  rows: number,
  width: number,
): Float64Array {
  const lines = Array.from(given as ArrayLike<number | ArrayLike<number>>, (line) =>
    typeof line === 'number' ? [line] : Array.from(line ?? []),
  );
  if (lines.length === rows && lines.every((line) => line.length === width && line.every(Number.isFinite)))
    return Float64Array.from(lines.flat());
  throw dataError(`${name}: expected ${counted(width, 'finite number')} for each of the ${rows} rows.`);
}

function labelled(y: ArrayLike<Label>, weights?: ArrayLike<number>): Dataset {
  if (!y?.length) throw dataError('There are no labels to measure against.');
  return toDataset({ x: { data: [], shape: [y.length, 0] }, y, weights });
}

/** The metrics of `evaluate`, for the answers of any classifier. Give its scores, its probabilities or both. */
export function classificationMetrics(
  truth: ArrayLike<Label>,
  answers: ClassAnswers,
  options: { positive?: Label; weights?: ArrayLike<number> } = {},
): Quality {
  checkOptionNames('classificationMetrics', options, ['positive', 'weights']);
  const data = labelled(truth, options.weights);
  const classes = answers.classes ?? sortedClasses([...labelsOf(data), ...Array.from(answers.labels ?? [])]);
  const [rows, classCount] = [truth.length, classes.length];
  const probabilities = answers.probabilities
    ? flattened('probabilities', answers.probabilities, rows, classCount)
    : undefined;
  const given = answers.scores && flattened('scores', answers.scores, rows, classCount === 2 ? 1 : classCount);
  const leading = probabilities ?? given;
  if (!leading) throw dataError('The answers need scores or probabilities.');
  if (answers.labels && answers.labels.length !== rows)
    throw dataError(`labels: expected ${rows} but found ${answers.labels.length}.`);
  const predicted = answers.labels
    ? classIndices(labelled(answers.labels), classes)
    : range(rows).map((row) =>
        classCount === 2 && !probabilities
          ? Number(leading[row] > 0)
          : firstGreatest(leading.subarray(row * classCount, (row + 1) * classCount)),
      );
  if (predicted.includes(-1))
    throw dataError(`labels, row ${predicted.indexOf(-1) + 1}: it is not one of the classes.`);
  const outcome = { classCount, truth: classIndices(data, classes), predicted, probabilities, weights: data.weights };
  const totals = totalsByClass(outcome).map(({ actual }) => actual);
  const positive = positiveClass(classes, totals, options.positive);
  // The positive class's probabilities rank the rows untouched: any sum or difference would make the smallest ones tie.
  const ranking = (own: Float64Array): Float64Array =>
    classCount === 2
      ? Float64Array.from(predicted, (_, row) => (positive === 0 ? -own[2 * row] : own[2 * row + 1]))
      : own;
  return qualityOf({ ...outcome, scores: given ?? ranking(leading), positive });
}

/** The metrics of `evaluate`, for the values of any regression. */
export function regressionMetrics(
  truth: ArrayLike<number>,
  values: ArrayLike<number>,
  options: { weights?: ArrayLike<number> } = {},
): Errors {
  checkOptionNames('regressionMetrics', options, ['weights']);
  const data = labelled(truth, options.weights);
  return errorsOf({
    values: valuesOf(data),
    scores: flattened('values', values, truth.length, 1),
    weights: data.weights,
  });
}
