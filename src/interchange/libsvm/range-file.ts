import { MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { encodeLines, TextReader } from './text.ts';

/** What svm-scale does: `features[i]` becomes (value − shift[i]) / divisor[i], and every other feature 0. */
export interface Ranges {
  features: Int32Array;
  shift: Float64Array;
  divisor: Float64Array;
}

export function readRanges(content: string): Ranges {
  const text: TextReader = new TextReader(new TextEncoder().encode(content), 'the range file, line');
  text.startLine('the line x');
  const start = text.word();
  if (start === 'y') text.fail('it scales the labels (svm-scale -y), which is for regression. Make it without -y.');
  if (start !== 'x') text.fail(`expected x but found ${describeValue(start)}. Make the file with svm-scale -s.`);
  text.startLine('the lower and upper limits');
  const [lower, upper] = [text.finite('the lower limit'), text.finite('the upper limit')];
  if (!(upper > lower)) text.damaged('the upper limit is not above the lower');
  text.endLine();

  const [features, shift, divisor]: number[][] = [[], [], []];
  for (let previous = -1; text.nextContentLine(); text.endLine()) {
    previous = text.whole('a feature index', previous + 1, MAX_COLUMNS - 1);
    const [min, max] = [text.finite("the feature's least value"), text.finite("the feature's greatest value")];
    if (min === max) continue;
    const step = (max - min) / (upper - lower);
    if (!(step > 0 && Number.isFinite(min - lower * step))) text.damaged(`${min} to ${max} is no usable range`);
    features.push(previous);
    shift.push(min - lower * step);
    divisor.push(step);
  }
  if (features.length === 0) text.damaged('no feature is listed');
  if (!/[\r\n]\s*$/.test(content.slice(-100))) text.damaged('the last line has no line end');
  return { features: new Int32Array(features), shift: new Float64Array(shift), divisor: new Float64Array(divisor) };
}

/**
 * svm-scale maps min..max to 0..1 along a straight line that goes on past both ends, so any shift and divisor can be
 * put as a range. A column that has no say is left out, which sets it to 0.
 */
export function writeRanges(
  firstIndex: number,
  stamp: string,
  divisor: Float64Array,
  shift?: Float64Array,
  used?: Int32Array,
): Uint8Array {
  function* lines(): Iterable<string> {
    yield 'x\n0 1';
    for (let column = 0; column < divisor.length; column++) {
      const min = shift?.[column] ?? 0;
      if (Number.isFinite(divisor[column]))
        yield `${firstIndex + (used?.[column] ?? column)} ${min} ${min + divisor[column]}`;
    }
    yield stamp;
  }
  return encodeLines(lines());
}
