import { checkLength, checkNumbers, shown } from './check.ts';
import { type ClassLabel, sortedClasses } from './classes.ts';

/**
 * Turns any classifier's scores into margins, which are positive where it is right.
 *
 * With one score a row there are two classes, the score is positive for the second, and the margin is ±score.
 * With one score a class, the margin is the true class's score minus the best other one.
 *
 * @param labels - Each row's true class.
 * @param scores - One number a row, or one array a row with a number for each class.
 * @param classes - The classes in the order that the scores use. By default the distinct labels, sorted.
 *
 * @example
 * marginsFromScores(['mine', 'rock'], [-2, -0.5]); // [2, -0.5]
 * marginsFromScores(['b'], [[1, 5, 3]], ['a', 'b', 'c']); // [2]
 */
export function marginsFromScores<L extends string | number | boolean>(
  labels: ArrayLike<L>,
  scores: ArrayLike<number> | ArrayLike<ArrayLike<number>>,
  classes?: readonly L[],
): number[] {
  if (!labels?.length) throw new RangeError('labels is empty: expected at least one label.');
  checkLength(scores, 'scores', labels.length);
  const order = classes ?? sortedClasses(labels);
  const truth = classIndices(labels, order);
  if (hasRows(scores)) return truth.map((index, row) => leadOverRivals(scores[row], index, order.length, row));

  checkNumbers(scores, 'scores');
  if (order.length > 2) {
    throw new RangeError(`scores: one number a row serves two classes, not ${order.length}. Give one score a class.`);
  }
  // 0 − score, because −score would turn 0 into −0.
  return truth.map((index, row) => (index === 1 ? scores[row] : 0 - scores[row]));
}

function hasRows(scores: ArrayLike<number> | ArrayLike<ArrayLike<number>>): scores is ArrayLike<ArrayLike<number>> {
  return typeof scores[0] === 'object' && scores[0] !== null;
}

function classIndices(labels: ArrayLike<ClassLabel>, classes: readonly ClassLabel[]): number[] {
  if (classes.length < 2) {
    throw new RangeError(
      `A margin needs at least two classes but found [${classes.map(shown).join(', ')}]. List them all in classes.`,
    );
  }
  const indexOf = new Map(classes.map((label, index) => [label, index]));
  const repeated = classes.findIndex((label, index) => indexOf.get(label) !== index);
  if (repeated >= 0) throw new RangeError(`classes[${repeated}]: ${shown(classes[repeated])} is listed twice.`);
  return Array.from(labels, (label, row) => {
    const index = indexOf.get(label);
    if (index !== undefined) return index;
    throw new RangeError(`labels[${row}]: ${shown(label)} is not among the classes ${classes.map(shown).join(', ')}.`);
  });
}

function leadOverRivals(scores: ArrayLike<number>, truth: number, classCount: number, row: number): number {
  checkNumbers(scores, `scores[${row}]`);
  if (scores.length !== classCount) {
    throw new RangeError(
      `scores[${row}]: expected ${classCount} scores, one a class, but found ${scores.length}. ` +
        'If a class is missing from the labels, list them all in classes.',
    );
  }
  let rival = -Infinity;
  for (let index = 0; index < classCount; index++) {
    if (index !== truth) rival = Math.max(rival, scores[index]);
  }
  return scores[truth] - rival;
}
