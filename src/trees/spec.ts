import type { MarginsByRoundOptions } from '../boosting/boosted-model.ts';
import type { DataInput } from '../data/input.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import type { Transform } from '../model/logarithms.ts';
import type { Model } from '../model/model.ts';

/** Gradient-boosted decision trees, for classes or a quantity. */
export interface TreesSpec {
  model: 'trees';
  /** By default a regression if the label is a quantity. */
  task?: 'classification' | 'regression';
  /** For a regression: `log` fits the label's logarithm, and `auto` does so if that is better on held-out rows. Answers stay in the label's units. By default `none`. */
  transform?: Transform;
  /** Exactly so many trees, grown on all the rows. By default held-out rows choose the number. */
  rounds?: number;
  /** The share of each tree's step that is taken, up to 1. */
  learningRate?: number;
  /** The most leaves of a tree, from 2 to 256. By default 31 with `rounds`; otherwise held-out rows choose. */
  leaves?: number;
  /** The fewest different rows in a leaf. Under 5, the model no longer keeps the rule of five rows. */
  minLeaf?: number;
  /** Added to each leaf's curvature, which shrinks the values of small leaves. */
  l2?: number;
  /** The share of the columns that each tree may split on. */
  columnShare?: number;
  /** The share of the rows that each tree is grown on. */
  rowShare?: number;
  /** The most intervals that a column is cut into, up to 255. */
  bins?: number;
  /** Columns of numbers along which the answer may only rise, or only fall. For a quantity or two classes. */
  monotone?: Readonly<Record<string, 'increasing' | 'decreasing'>> | null;
  /** For classes: how hard to pull the margins together, as in LDM; 0 by default. */
  varianceWeight?: number;
  /** For classes: how hard to raise the mean margin, as in LDM; 0 by default. */
  meanWeight?: number;
  /** Makes each row of a class count this many times. `balanced` gives every class the same total. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** A classifier has probabilities in any case. */
  probability?: boolean;
  /** Always `none`: trees take their columns as they are. */
  scale?: Scale;
}

type OfOneTask = 'transform' | 'varianceWeight' | 'meanWeight' | 'classWeight' | 'probability';

export type FilledTreesSpec = Required<Omit<TreesSpec, OfOneTask>> & Pick<TreesSpec, OfOneTask>;

/** With every default, but for those that held-out rows are to choose. */
export type PlannedSpec = Omit<FilledTreesSpec, 'rounds' | 'leaves'> & Pick<TreesSpec, 'rounds' | 'leaves'>;

/** Trained trees. With two classes, a score is the logarithm of the second's odds. */
export interface TreesModel extends Model<FilledTreesSpec> {
  /** For each round, the `margins` that the trees up to it give. */
  marginsByRound(data: DataInput, options?: MarginsByRoundOptions): number[][];
}
