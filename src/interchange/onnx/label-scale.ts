import { FARTHEST_PERIODS } from '../../data/encoders/date.ts';
import type { LabelScale, Trend } from '../../model/label-scale.ts';
import type { Graph, Value } from './graph.ts';

function addHeights(graph: Graph, { slope, first, last }: Trend, column: Value): Value {
  const [given, reach] = [graph.pick(column, 1, [0], []), FARTHEST_PERIODS * (last - first)];
  const time = graph.op('Where', [graph.op('Equal', [given, given]), given, last]);
  const notLate = graph.op('Where', [graph.op('Greater', [time, last + reach]), last, time]);
  const carried = graph.op('Where', [graph.op('Less', [notLate, first - reach]), first, notLate]);
  return graph.op('Mul', [graph.op('Sub', [carried, (first + last) / 2]), slope]);
}

/** A regression's outputs in the label's units. `timeAt` gives a coded column. */
export function addLabelScale(
  graph: Graph,
  outputs: Value,
  { trend, logarithm, isAmount }: LabelScale,
  timeAt: (column: number) => Value,
): Value {
  let value = logarithm ? graph.op('Min', [outputs, logarithm.ceiling]) : outputs;
  if (trend) value = graph.op('Add', [value, addHeights(graph, trend, timeAt(trend.column))]);
  if (logarithm)
    value = graph.op('Mul', [graph.op('Sub', [graph.op('Exp', [value]), logarithm.shift]), logarithm.factor]);
  return isAmount ? graph.op('Max', [value, 0]) : value;
}
