import { range } from '../../base/vectors.ts';
import { type Forest, treeCount } from '../../trees/forest.ts';
import { depthsOf, stepsOf } from '../../trees/nodes.ts';
import { addOneVsRest, type GraphPredictions } from './decoders.ts';
import { addWalk } from './forest.ts';
import type { Graph, Value } from './graph.ts';
import type { CodedInputs } from './inputs.ts';

/** The rows as `Steps` lays them out. */
function addComparedRows(graph: Graph, forest: Forest, equalities: Int32Array, columnOf: CodedInputs): Value {
  const features = forest.features.map(({ column, entry, table }) => {
    const value = columnOf(column, entry);
    if (!table) return graph.cast(value, 'double');
    return graph.op('Gather', [graph.doubles(table), graph.op('Add', [value, graph.integers([1])])]);
  });
  const plain = graph.op('Concat', features, { axis: 1 });
  const parts = [plain, graph.op('Where', [graph.op('Equal', [plain, plain]), plain, Number.POSITIVE_INFINITY])];
  if (equalities.length > 0) {
    const asked = graph.pick(
      plain,
      1,
      equalities.map((question) => forest.questions[question] >> 2),
    );
    const codes = graph.doubles(Array.from(equalities, (question) => forest.thresholds[question]));
    parts.push(graph.cast(graph.op('Equal', [asked, codes]), 'double'));
  }
  return graph.op('Concat', parts, { axis: 1 });
}

/** A forest's outputs, as [rows, outputs]. */
export function addTrees(graph: Graph, forest: Forest, columnOf: CodedInputs): Value {
  const [steps, { values, base, unit }] = [stepsOf(forest), forest];
  graph.checkRoom(4 * steps.next.length + values.length);
  // Trees without a split still need a column, which tells how many rows there are.
  const rows =
    forest.splits.length > 0
      ? addComparedRows(graph, forest, steps.equalities, columnOf)
      : graph.cast(columnOf(0, 0), 'double');
  const depth = depthsOf(forest).reduce((most, own) => Math.max(most, own), 1);
  const reached = addWalk(graph, rows, steps, range(treeCount(forest)), depth);
  const leaves = graph.op('Gather', [graph.integers(steps.leaves), reached]);
  const table = graph.constant('float', values, [values.length / base.length, base.length]);
  const sums = graph.sum(graph.cast(graph.op('Gather', [table, leaves]), 'double'), 1);
  return graph.op('Add', [graph.op('Mul', [sums, unit]), graph.doubles(base)]);
}

/** As `predictionsOf` of the trees. */
export function addTreeAnswers(graph: Graph, outputs: Value, factors: readonly number[]): GraphPredictions {
  const classCount = factors.length;
  const first = graph.pick(outputs, 1, [0], []);
  const isSecond = graph.cast(graph.op('Greater', [first, 0]), 'int64');
  if (classCount === 0) return { predicted: isSecond, scores: first };
  const logits = classCount > 2 ? outputs : graph.op('Mul', [outputs, graph.doubles([0, 1])]);
  const shifts = graph.doubles(factors.map((factor) => (factor > 0 ? -Math.log(factor) : -1e4)));
  const probabilities = graph.op('Softmax', [graph.op('Add', [logits, shifts])], { axis: 1 });
  if (classCount === 2) return { predicted: isSecond, scores: first, probabilities };
  const absent = [...factors.keys()].filter((index) => factors[index] === 0);
  const decoding = { task: 'classification', multiclass: 'one-vs-rest', classCount, absent } as const;
  return { ...addOneVsRest(graph, outputs, undefined, decoding), probabilities };
}
