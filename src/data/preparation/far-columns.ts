import { aboutData, describeColumn } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import { pickRows } from '../dataset.ts';
import { isSparse } from '../matrix.ts';
import { columnsOf, isTable } from '../table.ts';
import type { DenseMatrix } from '../types.ts';
import { matchColumns } from './match.ts';
import type { Preparation } from './shape.ts';
import { inputName } from './shape.ts';

/** Fewer rows may all be unusual by chance. */
const LEAST_ROWS = 20;
const MOST_ROWS = 500;
/** The nearest two units in common use, miles and kilometres, differ by 1.6. Prices and the like grow by less. */
const LEAST_UNIT_RATIO = 1.5;
const GROWING_NAME = /(?:^|[^a-z])(?:year|yr|date|time|timestamp|day|week|month|epoch|index|counter|seq)(?:$|[^a-z])/i;

/** Whether later rows can be expected to lie beyond these, as years, timestamps and counters do. */
export function isGrowing(name: string, values: Float64Array, low: number, high: number): boolean {
  let [isWhole, isRising] = [true, true];
  for (let row = 0; row < values.length && isWhole; row++) {
    isWhole = !(values[row] > Math.floor(values[row]));
    isRising &&= row === 0 || !(values[row] <= values[row - 1]);
  }
  if (GROWING_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')) && (isWhole || low > 1e3)) return true;
  if (isWhole && ((low >= 1900 && high <= 2100) || (low > 1e7 && high < 1.5 * low))) return true;
  return isWhole && isRising;
}

/**
 * A sentence on each column that seems to be in another unit: most of its values lie more than the training range's own
 * width outside it, and are of another size or sign than the middle of that range. A `leastRatio` of 1 also finds
 * columns that have only grown.
 */
export function farColumns(preparation: Preparation, data: Dataset, leastRatio = LEAST_UNIT_RATIO): string[] {
  const { low, high, width } = preparation;
  const { x } = data;
  const [rows] = x.shape;
  if (!low || !high || rows < LEAST_ROWS || (!isTable(x) && (isSparse(x) || x.shape[1] !== width))) return [];
  const count = Math.min(rows, MOST_ROWS, Math.max(LEAST_ROWS, Math.floor(1e5 / width)));
  const part = pickRows(
    data,
    range(count).map((at) => Math.floor((at * rows) / count)),
  );
  const columns = isTable(part.x) ? matchColumns(preparation, part.x, part) : columnsOf(part.x as DenseMatrix);
  const brief = (value: number): number => Number(value.toPrecision(4));
  return columns.flatMap((column, at) => {
    const reach = high[at] - low[at];
    if (!(reach > 0) || column.kind !== 'number') return [];
    const isResized = (ratio: number): boolean => !(ratio < leastRatio && ratio > 1 / leastRatio);
    const far = column.values.filter(
      (value) => (value < low[at] - reach || value > high[at] + reach) && isResized(value / (low[at] + reach / 2)),
    );
    if (2 * far.length <= count) return [];
    const problem = `most of ${describeColumn(inputName(preparation, at))} lies far outside its training range, ${brief(low[at])} to ${brief(high[at])}`;
    return aboutData(data, `${problem}. Check its unit, and the order of the columns.`);
  });
}
