import { deriveSeed, shuffled } from '../../base/random.ts';
import { range } from '../../base/vectors.ts';
import { classIndices, encodeClasses } from '../../data/classes.ts';
import { pickRows } from '../../data/dataset.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import { stratifiedSplit } from '../../data/splits/stratified.ts';
import { classPairs } from '../../model/pairs.ts';
import type { TaskData } from '../../selection/task.ts';
import type { StudyContext } from '../study.ts';
import { sampleRows } from '../sweep/rows.ts';

/** One pair of classes. */
export interface PairProblem {
  name: string;
  train: TaskData;
  test: TaskData;
  groups?: number[];
}

export interface Sizes {
  /** The most of each: pairs of one set, and rows of one pair. */
  pairs: number;
  rows: number;
  testRows: number;
}

export const OWN_TEST_FRACTION = 0.5;
/** So that five folds have a row each, and each leaves both classes to train on. */
const LEAST_CLASS_ROWS = 3;
const SMALLNORB_CLASSES = ['animal', 'human', 'airplane', 'truck', 'car'];

/** A set's pairs of classes, each with a random sample of its rows. */
export function problemsOf(set: NamedSet, sizes: Sizes, { seed, ownData, warn }: StudyContext): PairProblem[] {
  const { classes, classIndex } = encodeClasses(set.train);
  const testIndex = set.test ? classIndices(set.test, classes) : classIndex;
  const split = set.test
    ? { train: range(classIndex.length), test: range(testIndex.length) }
    : stratifiedSplit(classIndex, OWN_TEST_FRACTION, seed);
  const sides = [
    { data: set.train, index: classIndex, rows: split.train, most: sizes.rows },
    { data: set.test ?? set.train, index: testIndex, rows: split.test, most: sizes.testRows },
  ].map((side) => ({ ...side, rows: side.rows.filter((row) => side.data.weights?.[row] !== 0) }));
  if (testIndex.includes(-1)) warn(`${set.name}: test rows with a label that training never saw were left out.`);

  const pairs = classPairs(classes.length);
  const problems: PairProblem[] = [];
  const positions =
    pairs.length > sizes.pairs ? shuffled(pairs.length, seed).slice(0, sizes.pairs).sort() : range(pairs.length);
  for (const position of positions) {
    const pair = pairs[position];
    const labels = pair.map((own) => (ownData ? classes[own] : SMALLNORB_CLASSES[own]));
    const name = `${ownData ? `${set.name}: ` : ''}${labels.join(' / ')}`;
    const [train, test] = sides.map(({ data, index, rows, most }, side) => {
      const members = rows.filter((row) => pair.includes(index[row]));
      const kept = sampleRows(index, members, most, deriveSeed(seed, position, side));
      const rowsOfPair = {
        data: pickRows(data, kept),
        task: 'classification' as const,
        classes: labels,
        classIndex: kept.map((row) => pair.indexOf(index[row])),
      };
      return { kept, rows: rowsOfPair };
    });
    const fewest = Math.min(...[0, 1].map((own) => train.rows.classIndex.filter((each) => each === own).length));
    if (fewest < LEAST_CLASS_ROWS || test.kept.length === 0) {
      warn(`${name} was left out: it needs ${LEAST_CLASS_ROWS} training rows of each class, and a test row.`);
      continue;
    }
    const { groups } = set;
    problems.push({
      name,
      train: train.rows,
      test: test.rows,
      groups: groups && Array.from(train.kept, (row) => groups[row]),
    });
  }
  return problems;
}
