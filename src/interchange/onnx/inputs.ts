import { describeValue, listed } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import { type Encoding, inputName, type Preparation } from '../../data/preparation/shape.ts';
import type { Graph, Value } from './graph.ts';
import type { ElementType } from './protobuf.ts';

function addNumbers(graph: Graph, preparation: Preparation, columns: number[], type: ElementType): Value {
  const { shift, divisor, fill } = preparation;
  const each = (values?: Float64Array): Value => graph.doubles(columns.map((column) => values?.[column] ?? 0));
  const x = graph.input({ name: 'x', type, shape: [columns.length] });
  const given = graph.cast(x, 'double');
  // Only NaN differs from itself. onnxruntime's IsNaN does not take doubles in every release.
  let value = graph.op('Where', [graph.op('Equal', [given, given]), given, each(fill)]);
  if (shift) value = graph.op('Sub', [value, each(shift)]);
  return divisor ? graph.op('Div', [value, each(divisor)]) : value;
}

/** An empty string is a missing value, and a category that training never saw becomes zeros. */
function addOneHot(graph: Graph, column: Value, { categories, fill }: Encoding): Value {
  const known = new Map([['', fill], ...categories.map((text, code) => [text, code] as const)]);
  const attributes = {
    keys_strings: [...known.keys()],
    values_int64s: [...known.values()],
    default_int64: categories.length,
  };
  const codes = graph.op('LabelEncoder', [column], attributes);
  return graph.cast(graph.op('Equal', [codes, graph.integers(range(categories.length))]), 'double');
}

/** Adds the inputs `x` and `text`, and returns the rows as the model sees them: imputed, encoded and scaled doubles. */
export function addInputs(graph: Graph, preparation: Preparation, type: ElementType, notices: string[]): Value {
  const { width, encodings } = preparation;
  graph.checkRoom(3 * width);
  const encoded = new Map(encodings.map((encoding) => [encoding.column, encoding]));
  const columns = { x: Array.from(range(width)).filter((column) => !encoded.has(column)), text: [...encoded.keys()] };
  for (const [name, list] of Object.entries(columns)) {
    if (list.length === 0 || !(preparation.names || encodings.length > 0)) continue;
    const names = list.map((column) => inputName(preparation, column));
    graph.parts.metadata[name] = JSON.stringify(names);
    notices.push(`Input ${name} has the columns ${listed(names.map(describeValue))}.`);
  }
  const parts = columns.x.length > 0 ? [addNumbers(graph, preparation, columns.x, type)] : [];
  if (encodings.length === 0) return parts[0];

  const text = graph.input({ name: 'text', type: 'string', shape: [encodings.length] });
  parts.push(...encodings.map((encoding, at) => addOneHot(graph, graph.pick(text, 1, [at]), encoding)));
  const order: number[] = [];
  for (let column = 0, number = 0, category = columns.x.length; column < width; column++) {
    const encoding = encoded.get(column);
    if (!encoding) order.push(number++);
    else for (const _ of encoding.categories) order.push(category++);
  }
  return graph.pick(graph.op('Concat', parts, { axis: 1 }), 1, order);
}
