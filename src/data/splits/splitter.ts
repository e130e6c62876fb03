import { range } from '../../base/vectors.ts';

/** Row numbers, each list ascending. */
export interface Split {
  train: Int32Array;
  test: Int32Array;
}

/** One way to keep some rows of a data set out of training. */
export interface Splitter {
  /** The most folds that the rows allow. */
  readonly mostFolds: number;
  /** No row is tested twice. Every row is tested, unless the rows are in order of time. */
  folds(count: number, seed: number): Split[];
  /** Tests about that share of the rows, and at least one. */
  holdOut(testFraction: number, seed: number): Split;
}

/** Row numbers by their side: `testSide`, −1 for neither, and any other for training. */
export function partition(sideOf: Int32Array, testSide: number): Split {
  const rows = range(sideOf.length);
  return {
    train: rows.filter((row) => sideOf[row] !== testSide && sideOf[row] >= 0),
    test: rows.filter((row) => sideOf[row] === testSide),
  };
}
