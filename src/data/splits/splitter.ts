/** Row numbers, each list ascending. */
export interface Split {
  train: Int32Array;
  test: Int32Array;
}

/** One way to keep some rows of a data set out of training. */
export interface Splitter {
  /** Every row is tested once. */
  folds(count: number, seed: number): Split[];
  /** Tests about that share of the rows, and at least one. */
  holdOut(testFraction: number, seed: number): Split;
}
