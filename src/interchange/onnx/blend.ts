import type { Blend } from '../../auto/blend.ts';
import type { Additive } from '../../auto/members/additive.ts';
import type { Member } from '../../auto/members/all.ts';
import { unpacked } from '../../auto/members/packed-weights.ts';
import type { Combination, CombinedForest } from '../../auto/members/trees.ts';
import { codedShapes } from '../../data/preparation/coded.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import type { GraphPredictions } from './decoders.ts';
import { addDecoder } from './decoders.ts';
import type { Graph, Value } from './graph.ts';
import type { CodedInputs } from './inputs.ts';
import { addCodedInputs, addInputs, WITHOUT_GROUPS } from './inputs.ts';
import { addKernelSum, addLinear } from './kernel-machine.ts';
import type { ElementType } from './protobuf.ts';
import { addTrees } from './trees.ts';

const OPERATORS = { difference: 'Sub', ratio: 'Div', sum: 'Add', product: 'Mul' };

/** `secondCount` is how many categories the second column of a pair has. */
function addCombination(graph: Graph, combination: Combination, columnOf: CodedInputs, secondCount: number): Value {
  const [first, second] = [columnOf(combination.first), columnOf(combination.second)];
  if (combination.kind !== 'pair') {
    const value = graph.op(OPERATORS[combination.kind], [first, second]);
    return graph.op('Where', [
      graph.op('Less', [graph.op('Abs', [value]), Number.POSITIVE_INFINITY]),
      value,
      Number.NaN,
    ]);
  }
  const key = graph.op('Add', [graph.op('Mul', [first, graph.integers([secondCount])]), second]);
  const isUnknown = graph.op('Less', [second, graph.integers([0])]);
  return graph.op('LabelEncoder', [graph.op('Where', [isUnknown, second, key])], {
    keys_int64s: [...combination.keys],
    values_int64s: [...combination.keys.keys()],
    default_int64: -1,
  });
}

function addCombinedForest(
  graph: Graph,
  { combinations, forest }: CombinedForest,
  columnOf: CodedInputs,
  preparation: Preparation,
): Value {
  const [shapes, known] = [codedShapes(preparation), new Map<Combination, Value>()];
  return addTrees(graph, forest, (column, entry) => {
    const combination = combinations[column - shapes.length];
    if (!combination) return columnOf(column, entry);
    if (!known.has(combination))
      known.set(combination, addCombination(graph, combination, columnOf, shapes[combination.second].size));
    return known.get(combination) as Value;
  });
}

/** A curve is its first knot's effects plus a ramp up to each of the others. */
function addAdditive(graph: Graph, { terms, intercepts }: Additive, columnOf: CodedInputs): Value {
  const width = intercepts.length;
  // Even without a term, the outputs have a line for each row.
  const zeros = graph.cast(
    graph.op('Greater', [graph.cast(columnOf(0), 'double'), Number.POSITIVE_INFINITY]),
    'double',
  );
  return terms.reduce(
    (total, { column, knots, effects }) => {
      const [value, line] = [
        columnOf(column),
        (at: number): Float64Array => effects.slice(at * width, (at + 1) * width),
      ];
      if (knots.length === 0) {
        const place = graph.op('Add', [graph.pick(value, 1, [0], []), graph.integers([1], [])]);
        return graph.op('Add', [
          total,
          graph.op('Gather', [graph.doubles(effects, [effects.length / width, width]), place]),
        ]);
      }
      let curve = graph.doubles(line(1));
      if (knots.length > 1) {
        const lengths = knots.slice(1).map((knot, at) => knot - knots[at]);
        const along = graph.op('Div', [
          graph.op('Sub', [value, graph.doubles(knots.slice(0, -1))]),
          graph.doubles(lengths),
        ]);
        const rises = effects.slice(2 * width).map((effect, at) => effect - effects[width + at]);
        const ramps = graph.op('Min', [graph.op('Max', [along, 0]), 1]);
        curve = graph.op('Add', [curve, graph.op('MatMul', [ramps, graph.doubles(rises, [lengths.length, width])])]);
      }
      return graph.op('Add', [
        total,
        graph.op('Where', [graph.op('Equal', [value, value]), curve, graph.doubles(line(0))]),
      ]);
    },
    graph.op('Add', [zeros, graph.doubles(intercepts)]),
  );
}

/** `type` is that of the input `x`. */
export function addBlend(
  graph: Graph,
  { members, offsets, decoding, groups }: Blend,
  preparation: Preparation,
  type: ElementType,
  notices: string[],
): GraphPredictions {
  if (groups) notices.push(WITHOUT_GROUPS);
  let rows: Value | undefined;
  let columnOf: CodedInputs | undefined;
  function addMember({ kind, parameters }: Member): Value {
    if (kind === 'linear' || kind === 'kernel') {
      rows ??= addInputs(graph, preparation, type, notices);
      return kind === 'linear' ? addLinear(graph, rows, unpacked(parameters)) : addKernelSum(graph, rows, parameters);
    }
    columnOf ??= addCodedInputs(graph, preparation, notices, type);
    return kind === 'trees'
      ? addCombinedForest(graph, parameters, columnOf, preparation)
      : addAdditive(graph, parameters, columnOf);
  }
  const outputs = members.reduce(
    (total, member) => graph.op('Add', [total, graph.op('Mul', [addMember(member), member.weight])]),
    graph.doubles(offsets),
  );
  return addDecoder(graph, outputs, decoding);
}
