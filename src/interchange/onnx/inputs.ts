import { InputError } from '../../base/errors.ts';
import { columnArgument, describeColumn, describeValue, listed } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import type { Encoding } from '../../data/encoders/all.ts';
import type { CategoryEncoding } from '../../data/encoders/category.ts';
import { categoryEncoder } from '../../data/encoders/category.ts';
import type { Ranks } from '../../data/preparation/ranks.ts';
import { linesOf } from '../../data/preparation/scaling.ts';
import {
  columnsWithGaps,
  inputName,
  inputWidth,
  type Preparation,
  textEncodings,
} from '../../data/preparation/shape.ts';
import type { Graph, Value } from './graph.ts';
import type { ElementType } from './protobuf.ts';

/** The notice for a model that gives groups offsets. */
export const WITHOUT_GROUPS =
  "The ONNX file has no input for the column of groups, so it answers every row as a new group's.";

/** A ranked column, as a sum of ramps: each rises from one knot's level to the next's. */
function addRanks(graph: Graph, column: Value, { starts, knots, levels }: Ranks, line: number): Value {
  const [own, heights] = [knots, levels].map((values) => values.subarray(starts[line], starts[line + 1]));
  const steps = (values: Float64Array): Float64Array => values.slice(1).map((value, at) => value - values[at]);
  const along = graph.op('Div', [
    graph.op('Sub', [column, graph.doubles(own.slice(0, -1))]),
    graph.doubles(steps(own)),
  ]);
  const ramps = graph.op('Min', [graph.op('Max', [along, 0]), 1]);
  return graph.op('Add', [graph.timesRows(ramps, steps(heights), 1), heights[0]]);
}

/** Its columns are `columns` as scaled, then those of them that are ranked, then one for each with gaps. */
function addNumbers(graph: Graph, preparation: Preparation, columns: number[], type: ElementType): Value[] {
  const { shift, divisor, fill, ranks } = preparation;
  const each = (values?: Float64Array): Value => graph.doubles(columns.map((column) => values?.[column] ?? 0));
  const given = graph.cast(graph.input({ name: 'x', type, shape: [columns.length] }), 'double');
  // Only NaN differs from itself. onnxruntime's IsNaN does not take doubles in every release.
  const isPresent = graph.op('Equal', [given, given]);
  const filled = graph.op('Where', [isPresent, given, each(fill)]);
  const shifted = shift ? graph.op('Sub', [filled, each(shift)]) : filled;
  const placeOf = new Map(columns.map((column, at) => [column, at]));
  const picked = (value: Value, column: number): Value => graph.pick(value, 1, [placeOf.get(column) as number]);
  return [
    divisor ? graph.op('Div', [shifted, each(divisor)]) : shifted,
    ...Array.from(ranks?.columns ?? [], (column, line) =>
      addRanks(graph, picked(filled, column), ranks as Ranks, line),
    ),
    ...columnsWithGaps(preparation).map((column) =>
      graph.op('Sub', [1, graph.cast(picked(isPresent, column), 'double')]),
    ),
  ];
}

/** An empty string is a missing value. A category is known as it is spelt, in lower case, in upper case or with a capital. */
function addCodes(graph: Graph, column: Value, encoding: CategoryEncoding, rareNames: readonly string[] = []): Value {
  const { categories, gap, other, isExact } = encoding;
  const named = [
    ...rareNames.map((text, place) => [text, categoryEncoder.width(encoding) + place] as const),
    ...categories.map((text, code) => [text, code] as const),
  ];
  const variants = (text: string): string[] => [
    text.toLowerCase(),
    text.toUpperCase(),
    text.slice(0, 1).toUpperCase() + text.slice(1).toLowerCase(),
  ];
  const known = new Map([
    ...(isExact ? [] : named).flatMap(([text, code]) => variants(text).map((variant) => [variant, code] as const)),
    ['', gap],
    ...named,
  ]);
  return graph.op('LabelEncoder', [column], {
    keys_strings: [...known.keys()],
    values_int64s: [...known.values()],
    default_int64: other,
  });
}

function addOneHot(graph: Graph, column: Value, encoding: CategoryEncoding): Value {
  const all = graph.integers(range(categoryEncoder.width(encoding)));
  return graph.cast(graph.op('Equal', [addCodes(graph, column, encoding), all]), 'double');
}

/** The model's categories. Any other encoder of text is refused. `withAllNames` adds the `rareNames`. */
export function categoryEncodings(
  preparation: Preparation,
): (CategoryEncoding & Encoding & { rareNames?: string[] })[] {
  if (preparation.used)
    throw new InputError(
      `ONNX takes rows in full, and this model's have ${inputWidth(preparation)} columns. Use \`format: 'libsvm'\`.`,
    );
  return textEncodings(preparation).map((encoding) => {
    if (encoding.kind === 'category') return encoding;
    const name = inputName(preparation, encoding.column);
    throw new InputError(
      `ONNX cannot hold the ${encoding.kind === 'date' ? 'dates' : 'words'} encoder of ${describeColumn(name)}. Predict with marginkit, or train without it: \`ignore: ${columnArgument(name)}\`.`,
    );
  });
}

/** The input columns that `x` and `text` hold. The graph and the notices tell their names. */
function listInputs(graph: Graph, preparation: Preparation, notices: string[]): { x: number[]; text: number[] } {
  const text = new Set(categoryEncodings(preparation).map(({ column }) => column));
  graph.checkRoom(3 * preparation.width);
  const columns = { x: Array.from(range(preparation.width)).filter((column) => !text.has(column)), text: [...text] };
  for (const [name, list] of Object.entries(columns)) {
    if (list.length === 0 || !(preparation.names || text.size > 0) || name in graph.parts.metadata) continue;
    const names = list.map((column) => inputName(preparation, column));
    graph.parts.metadata[name] = JSON.stringify(names);
    notices.push(`Input ${name} has the columns ${listed(names.map(describeValue))}.`);
  }
  return columns;
}

/** A coded column, or an entry of sparse rows, as [rows, 1]: doubles with NaN for a gap, or a category's codes as int64. */
export type CodedInputs = (column: number, entry?: number) => Value;

/** Floats as doubles. One that stands for a decimal of up to six digits becomes that decimal, which may be a threshold. */
function addAsWritten(graph: Graph, floats: Value): Value {
  const given = graph.cast(floats, 'double');
  const places = graph.op('Sub', [5.5, graph.op('Div', [graph.op('Log', [graph.op('Abs', [given])]), Math.LN10])]);
  const power = graph.op('Pow', [10, graph.op('Min', [graph.op('Max', [graph.op('Round', [places]), 0]), 22])]);
  const decimal = graph.op('Div', [graph.op('Round', [graph.op('Mul', [given, power])]), power]);
  return graph.op('Where', [graph.op('Equal', [graph.cast(decimal, 'float'), floats]), decimal, given]);
}

/** Adds the inputs `x` and `text`, for a model that takes the coded view. */
export function addCodedInputs(
  graph: Graph,
  preparation: Preparation,
  notices: string[],
  type: ElementType = 'double',
): CodedInputs {
  const [columns, encodings] = [listInputs(graph, preparation, notices), categoryEncodings(preparation)];
  if (columns.x.length > 0) graph.input({ name: 'x', type, shape: [columns.x.length] });
  const x = columns.x.length > 0 && type === 'float' ? addAsWritten(graph, 'x') : 'x';
  if (encodings.length > 0) graph.input({ name: 'text', type: 'string', shape: [encodings.length] });
  const known = new Map<number, Value>();
  return (column, entry) => {
    const input = entry ?? column;
    const at = columns.text.indexOf(input);
    const value =
      known.get(input) ??
      (at < 0
        ? graph.pick(x, 1, [columns.x.indexOf(input)])
        : addCodes(graph, graph.pick('text', 1, [at]), encodings[at], encodings[at].rareNames));
    known.set(input, value);
    return value;
  };
}

/** Adds the inputs `x` and `text`, and returns the rows as the model sees them: imputed, encoded and scaled doubles. */
export function addInputs(graph: Graph, preparation: Preparation, type: ElementType, notices: string[]): Value {
  const { width, ranks } = preparation;
  const [columns, encodings] = [listInputs(graph, preparation, notices), categoryEncodings(preparation)];
  const encoded = new Map(encodings.map((encoding) => [encoding.column, encoding]));
  const parts = columns.x.length > 0 ? addNumbers(graph, preparation, columns.x, type) : [];
  if (encodings.length === 0 && parts.length === 1) return parts[0];
  if (encodings.length > 0) {
    const text = graph.input({ name: 'text', type: 'string', shape: [encodings.length] });
    parts.push(...encodings.map((encoding, at) => addOneHot(graph, graph.pick(text, 1, [at]), encoding)));
  }
  const firstGap = columns.x.length + (ranks?.columns.length ?? 0);
  const gaps = columnsWithGaps(preparation).map((_, at) => firstGap + at);
  const order: number[] = [];
  for (let column = 0, number = 0, category = firstGap + gaps.length; column < width; column++) {
    const encoding = encoded.get(column);
    const line = (ranks && linesOf(ranks)[column]) ?? -1;
    if (encoding) for (let left = categoryEncoder.width(encoding); left > 0; left--) order.push(category++);
    else order.push(line < 0 ? number : columns.x.length + line);
    if (!encoding) number++;
  }
  return graph.pick(graph.op('Concat', parts, { axis: 1 }), 1, [...order, ...gaps]);
}
