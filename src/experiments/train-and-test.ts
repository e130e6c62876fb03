import { deriveSeed } from '../base/random.ts';
import { pick } from '../base/vectors.ts';
import { classIndices, encodeClasses } from '../data/classes.ts';
import type { NamedSet } from '../data/named/named-set.ts';
import { stratifiedSplit } from '../data/splits/stratified.ts';
import { requireRows } from '../selection/search.ts';
import { selectTaskRows, splitterOf, type TaskData } from '../selection/task.ts';

/** Rows, with the object that each shows. */
export type ObjectData = TaskData & { groups?: Int32Array };

/** Where a set has no test rows of its own. */
const TEST_FRACTION = 0.2;

export function selectObjectRows(whole: ObjectData, rows: Int32Array): ObjectData {
  return { ...selectTaskRows(whole, rows), groups: whole.groups && pick(whole.groups, rows) };
}

/** Up to `rows` training rows of a set, and the test rows that all of a study's models share. */
export function trainAndTest(
  { train: data, test, groups }: NamedSet,
  rows: number,
  seed: number,
): { train: ObjectData; test: TaskData } {
  let train: ObjectData = { data, ...encodeClasses(data), groups };
  let tested: TaskData;
  if (test)
    tested = { data: test, task: train.task, classes: train.classes, classIndex: classIndices(test, train.classes) };
  else {
    const split = splitterOf(train).holdOut(TEST_FRACTION, deriveSeed(seed, 0));
    [train, tested] = [selectObjectRows(train, split.train), selectObjectRows(train, split.test)];
  }
  const count = train.classIndex.length;
  if (rows < count)
    train = selectObjectRows(train, stratifiedSplit(train.classIndex, 1 - rows / count, deriveSeed(seed, 1)).train);
  requireRows(train, 2, 'validating');
  return { train, test: tested };
}
