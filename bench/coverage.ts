import { positionsByKey, range } from '../src/base/vectors.ts';
import { classIndices } from '../src/data/classes.ts';
import type { Dataset } from '../src/data/dataset.ts';
import { predict } from '../src/inspection/predict.ts';
import { marginQuantile } from '../src/margin/order.ts';
import type { Model } from '../src/model/model.ts';
import { valuesOf } from '../src/model/targets.ts';
import { meanOf } from '../src/selection/statistics.ts';

/** What a coverage of 0.9 gives on test rows. */
export interface Coverage {
  overall: number;
  /** In each fifth of the predicted values, or in each class that has enough test rows to tell. */
  parts: number[];
  /** The intervals' mean width, over that of the one width that holds as many of these rows. */
  width?: number;
  /** The mean number of classes in a set. */
  size?: number;
}

const FEWEST_OF_A_CLASS = 30;

export async function coverageOf(model: Model, test: Dataset): Promise<Coverage> {
  const { sets, intervals, values } = await predict(model, test, { coverage: 0.9 });
  if (sets) {
    const truth = classIndices(test, model.classes);
    const held = sets.map((set, row) => Number(set.includes(model.classes[truth[row]])));
    const parts = [...positionsByKey(truth)]
      .filter(([index, rows]) => index >= 0 && rows.length >= FEWEST_OF_A_CLASS)
      .map(([, rows]) => meanOf(rows.map((row) => held[row])));
    return { overall: meanOf(held), parts, size: meanOf(sets.map(({ length }) => length)) };
  }
  const [labels, answers, ends] = [valuesOf(test), values ?? [], intervals ?? []];
  const held = ends.map(([low, high], row) => Number(low <= labels[row] && labels[row] <= high));
  const inOrder = Array.from(
    range(held.length).sort((a, b) => answers[a] - answers[b]),
    (row) => held[row],
  );
  const parts = [0, 1, 2, 3, 4].map((at) =>
    meanOf(inOrder.slice((at * held.length) / 5, ((at + 1) * held.length) / 5)),
  );
  const misses = labels.map((label, row) => Math.abs(label - answers[row]));
  const width = meanOf(ends.map(([low, high]) => high - low)) / (2 * marginQuantile(misses, meanOf(held)));
  return { overall: meanOf(held), parts, width };
}
