import { MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { encodeLines, TextReader } from './text.ts';

/** What svm-scale does: `features[i]` becomes (value − shift[i]) / divisor[i], and every other feature 0. */
export interface Ranges {
  features: Int32Array;
  shift: Float64Array;
  divisor: Float64Array;
}

/** From svm-scale -y: a label is `shift + factor ×` its scaled value. */
export interface LabelRange {
  shift: number;
  factor: number;
}

function readLimits(text: TextReader): [lower: number, upper: number] {
  text.startLine('the lower and upper limits');
  const [lower, upper] = [text.finite('the lower limit'), text.finite('the upper limit')];
  if (!(upper > lower)) text.damaged('the upper limit is not above the lower');
  text.endLine();
  return [lower, upper];
}

function readLabelRange(text: TextReader): LabelRange {
  const [lower, upper] = readLimits(text);
  text.startLine("the labels' range");
  const [min, max] = [text.finite('the least label'), text.finite('the greatest label')];
  const factor = (max - min) / (upper - lower);
  if (!(factor >= 0 && Number.isFinite(min - lower * factor))) text.damaged(`${min} to ${max} is no usable range`);
  text.endLine();
  return { shift: min - lower * factor, factor };
}

export function readRanges(content: string): Ranges & { labels?: LabelRange } {
  const text: TextReader = new TextReader(new TextEncoder().encode(content), 'the range file, line');
  const heading = (): string => {
    text.startLine('the line x');
    return text.word();
  };
  const first = heading();
  const labels = first === 'y' ? readLabelRange(text) : undefined;
  const start = labels ? heading() : first;
  if (start !== 'x') text.fail(`expected x but found ${describeValue(start)}. Make the file with svm-scale -s.`);
  const [lower, upper] = readLimits(text);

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
  return {
    features: new Int32Array(features),
    shift: new Float64Array(shift),
    divisor: new Float64Array(divisor),
    labels,
  };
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
