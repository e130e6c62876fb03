/** A row's leaf is one byte. */
export const MOST_LEAVES = 256;
export const USUAL_LEAVES = 31;
/** With more classes than this, a tree or a category's mean is about a random half of them, not about one. */
export const FEW_CLASSES = 10;

/** A small table's time goes to scanning its bins. */
export const binsFor = (rows: number): number => (rows < 2000 ? 63 : rows < 20_000 ? 127 : 255);

/** How one forest is grown. `TreesSpec` explains the options of the same names. */
export interface TreeSettings {
  /** Exactly so many; or, where rows are held out, at most. */
  rounds: number;
  learningRate: number;
  leaves: number;
  minLeaf: number;
  l2: number;
  columnShare: number;
  rowShare: number;
  /** Tries one random threshold for each feature of each leaf, as extra trees do. */
  randomCuts?: boolean;
  varianceWeight?: number;
  meanWeight?: number;
  /** The coded columns to use; all by default. */
  columns?: readonly number[];
  /** By coded column: 1 for increasing, −1 for decreasing, or 0. Only for columns of numbers, and for one output. */
  monotone?: (column: number, entry?: number) => number;
}
