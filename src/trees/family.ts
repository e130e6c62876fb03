import * as z from 'zod/mini';
import { FEWEST_ROWS } from '../data/five-rows/owners.ts';
import type { Family } from '../model/family.ts';
import { MONOTONE } from '../model/monotone.ts';
import {
  CLASSIFIER_OPTIONS,
  checkOptions,
  count,
  LABELLED_TASK,
  nonNegative,
  numeric,
  positive,
  SCALE,
  TRANSFORM,
  withDefaults,
} from '../model/spec-check.ts';
import type { OptionTable } from '../model/spec-option.ts';
import { classesOf, type Labelled } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { binsFor, MOST_LEAVES, USUAL_LEAVES } from './settings.ts';
import type { PlannedSpec, TreesModel, TreesSpec } from './spec.ts';

const upToOne = (expected = 'a number above 0, up to 1'): z.ZodMiniType => positive(expected).check(z.lte(1, expected));
const fromTwoTo = (
  most: number,
  help: string,
  byDefault: number | string,
  expected = `a whole number from 2 to ${most}`,
) => ({
  ...count(most, help, byDefault),
  schema: z.int(expected).check(z.gte(2, expected), z.lte(most, expected)),
});
const upToThousand = (expected = 'a number from 0 to 1000'): z.ZodMiniType =>
  nonNegative(expected).check(z.lte(1000, expected));

const OF_ANY_TASK: OptionTable = {
  task: LABELLED_TASK,
  rounds: count(100_000, 'for trees, exactly how many to grow', 'chosen on held-out rows'),
  learningRate: numeric(
    upToOne(),
    "for trees, the share of each tree's step that is taken",
    '0.03 to 0.2, by the rows and classes',
  ),
  leaves: fromTwoTo(MOST_LEAVES, 'the most leaves of a tree', '8 or 40, chosen on held-out rows; 31 with `rounds`'),
  minLeaf: count(2 ** 25, 'the fewest different rows in a leaf', 5),
  l2: numeric(nonNegative(), "added to a leaf's curvature, to shrink small leaves", '5, or less past five classes'),
  columnShare: numeric(upToOne(), 'the share of the columns that each tree may use', '0.7; 1 with `rounds`'),
  rowShare: numeric(upToOne(), 'the share of the rows that each tree is grown on', '0.8; 1 with `rounds`'),
  bins: fromTwoTo(255, 'the most intervals that trees cut a column into', '63 to 255 by the rows'),
  monotone: MONOTONE,
  scale: SCALE,
};

const OF_CLASSES: OptionTable = {
  varianceWeight: numeric(upToThousand(), "for trees, the weight of the margins' variance in the loss", 0),
  meanWeight: numeric(upToThousand(), "for trees, the weight of the margins' mean in the loss", 0),
  ...CLASSIFIER_OPTIONS,
};

const OF_TASK = {
  classification: { ...OF_ANY_TASK, ...OF_CLASSES },
  regression: { ...OF_ANY_TASK, transform: TRANSFORM },
};
const OPTIONS: OptionTable = { ...OF_TASK.classification, ...OF_TASK.regression };

function fill(spec: TreesSpec, set: TrainingSet<Labelled>): PlannedSpec {
  const [{ task }, rows] = [set, set.views.count];
  // Of many classes, each has little curvature in a leaf, and little say in a tree.
  const crowding = Math.max(1, classesOf(set).length / 5);
  const brief = (value: number): number => Number(value.toPrecision(2));
  const isStopped = spec.rounds === undefined;
  const filled = withDefaults<Omit<PlannedSpec, 'model'>>(OF_TASK[task], spec, {
    learningRate: () =>
      brief(Math.min(0.2, crowding * (!isStopped || rows >= 100_000 ? 0.1 : rows < 10_000 ? 0.03 : 0.05))),
    l2: () => brief(Math.max(0.2, 5 / crowding ** 2)),
    leaves: () => (isStopped ? undefined : USUAL_LEAVES),
    minLeaf: () => (rows < FEWEST_ROWS ? 1 : 5),
    columnShare: () => (isStopped ? 0.7 : 1),
    rowShare: () => (isStopped && rows >= 10 * FEWEST_ROWS ? 0.8 : 1),
    bins: () => binsFor(rows),
  });
  return { model: 'trees', ...filled, task, scale: 'none', ...(task === 'classification' && { probability: true }) };
}

export const trees: Family<TreesSpec, TreesModel, Labelled> = {
  view: 'coded',
  options: () => OPTIONS,
  tasks: (spec) =>
    Object.keys(OF_CLASSES).some((key) => Reflect.get(spec, key))
      ? ['classification']
      : spec.transform === 'log'
        ? ['regression']
        : ['classification', 'regression'],
  check: (model, spec) => checkOptions(model, OPTIONS, spec) as unknown as TreesSpec,
  scale: () => 'none',
  fill,
  defaultGrid: () => ({ leaves: [4, 12, 40], minLeaf: [30, 5] }),
  sharingKey: ({ rounds, ...shared }) => JSON.stringify([rounds === undefined, shared]),
  train: async (spec, set, options) => (await import('./train.ts')).trainTrees(fill(spec, set), set, options),
  tryOut: async (specs, set, heldOut, options) =>
    (await import('./train.ts')).tryTrees(
      specs.map((spec) => fill(spec, set)),
      set,
      heldOut,
      options,
    ),
  async load(spec, stored) {
    const options = OF_TASK[spec.task ?? 'classification'];
    return (await import('./trained-trees.ts')).restoreTrees(spec, Object.keys(options), stored);
  },
};
