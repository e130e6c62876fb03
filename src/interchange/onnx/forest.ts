import { grown } from '../../base/vectors.ts';
import type { Ensemble } from '../../boosting/forest.ts';
import type { FilledBoostingSpec } from '../../boosting/spec.ts';
import { internalsOf } from '../../model/internals.ts';
import type { Model } from '../../model/model.ts';
import type { Steps } from '../../trees/nodes.ts';
import { addDecoder, type GraphPredictions } from './decoders.ts';
import type { Graph, Value } from './graph.ts';

/**
 * The leaf that each row reaches from each root, as [rows, roots]. All rows walk all trees together, a level at a time.
 * ONNX's own tree operators keep thresholds in single precision.
 */
export function addWalk(
  graph: Graph,
  rows: Value,
  steps: Pick<Steps, 'next' | 'places' | 'thresholds'>,
  roots: Int32Array,
  depth: number,
): Value {
  const [next, column, threshold] = [
    graph.integers(steps.next),
    graph.integers(steps.places),
    graph.doubles(steps.thresholds),
  ];
  let nodes = graph.integers(roots);
  const at = (table: Value): Value => graph.op('Gather', [table, nodes]);
  for (let level = 0; level < depth; level++) {
    // At the roots all rows are at the same nodes.
    const value = graph.op(level === 0 ? 'Gather' : 'GatherElements', [rows, at(column)], { axis: 1 });
    nodes = graph.op('Add', [at(next), graph.cast(graph.op('Greater', [value, at(threshold)]), 'int64')]);
  }
  return nodes;
}

export function addForest(graph: Graph, rows: Value, model: Model): GraphPredictions {
  const spec = model.spec as FilledBoostingSpec;
  const { forest, decoding } = internalsOf<Ensemble>(model).parameters;
  const { treeStarts, children, columns, values } = forest;

  // Every output gets as many trees as the longest has. The rest are one more leaf, with a step of 0.
  const outputs = treeStarts.length - 1;
  const rounds = treeStarts.subarray(1).reduce((most, end, output) => Math.max(most, end - treeStarts[output]), 1);
  graph.checkRoom(2 * outputs * rounds + 4 * children.length);
  const roots = new Int32Array(outputs * rounds).fill(children.length);
  const steps = new Float64Array(roots.length);
  const totals = new Float64Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const own = forest.steps.subarray(treeStarts[output], treeStarts[output + 1]);
    roots.set(forest.roots.subarray(treeStarts[output], treeStarts[output + 1]), output * rounds);
    steps.set(own, output * rounds);
    totals[output] = own.reduce((total, step) => total + step, 0) || 1;
  }
  const [links, numbers] = [grown(children, children.length + 1), grown(values, children.length + 1)];
  const walk = {
    next: links.map((child, node) => child || node),
    places: grown(columns, links.length),
    thresholds: numbers.map((value, node) => (links[node] > 0 ? value : Number.POSITIVE_INFINITY)),
  };
  const reached = addWalk(graph, rows, walk, roots, spec.depth);
  const votes = graph.op('Mul', [graph.op('Gather', [graph.doubles(numbers), reached]), graph.doubles(steps)]);
  const sums = graph.sum(graph.reshape(votes, [outputs, rounds]), 2);
  return addDecoder(graph, graph.op('Div', [sums, graph.doubles(totals)]), decoding);
}
