import { range } from '../../base/vectors.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { pairOf } from '../../model/pairs.ts';
import { LEAST_PROBABILITY } from '../../model/probability.ts';
import type { Rule } from '../../model/threshold.ts';
import type { Graph, Value } from './graph.ts';

/** A `Predictions` in a graph: a class index a row; scores [rows] for two classes, else [rows, classes]; probabilities [rows, classes]. */
export interface GraphPredictions {
  predicted: Value;
  scores: Value;
  probabilities?: Value;
}

const logistic = (graph: Graph, x: Value): Value =>
  graph.op('Div', [1, graph.op('Add', [graph.op('Exp', [graph.op('Neg', [x])]), 1])]);

/** `couple`, with its equations (Q + 11ᵀ)p = 1 solved by Gauss-Jordan steps. `loses[row, i, j]` is the probability that j beats i. */
function couple(graph: Graph, loses: Value, size: number): Value {
  const identity = graph.doubles(
    Array.from({ length: size * size }, (_, at) => Number(at % (size + 1) === 0)),
    [size, size],
  );
  const diagonal = graph.op('Mul', [graph.sum(graph.op('Mul', [loses, loses]), 2, true), identity]);
  const q = graph.op('Sub', [diagonal, graph.op('Mul', [loses, graph.op('Transpose', [loses], { perm: [0, 2, 1] })])]);
  const zeros = graph.op('Mul', [graph.pick(q, 2, [0]), 0]);
  let system = graph.op('Add', [graph.op('Concat', [q, zeros], { axis: 2 }), 1]);
  // The matrix is positive definite, so no pivot is zero.
  for (let step = 0; step < size; step++) {
    const line = graph.pick(system, 1, [step]);
    const unitLine = graph.op('Div', [line, graph.pick(line, 2, [step])]);
    const factors = graph.op('Sub', [graph.pick(system, 2, [step]), graph.pick(identity, 1, [step])]);
    system = graph.op('Sub', [system, graph.op('Mul', [factors, unitLine])]);
  }
  const shares = graph.op('Max', [graph.pick(system, 2, [size], []), 0]);
  return graph.op('Div', [shares, graph.sum(shares, 1, true)]);
}

/** Keeps the present classes' columns of `values`, [rows, classes], and puts `filler` in the others. */
function masked(graph: Graph, values: Value, { classCount, absent }: Decoding, filler: number): Value {
  if (absent.length === 0) return values;
  const mask = Uint8Array.from({ length: classCount }, (_, index) => Number(!absent.includes(index)));
  return graph.op('Where', [graph.constant('bool', mask, [classCount]), values, filler]);
}

export function addOneVsRest(
  graph: Graph,
  outputs: Value,
  logits: Value | undefined,
  decoding: Decoding,
): GraphPredictions {
  const greatest = (values: Value): Value => graph.op('ReduceMax', [values], { axes: [1], keepdims: 1 });
  const own = masked(graph, outputs, decoding, -Number.MAX_VALUE);
  const winner = graph.firstGreatest(own);
  const isWinner = graph.op('Equal', [graph.reshape(winner, [1]), graph.integers(range(decoding.classCount))]);
  const next = greatest(graph.op('Where', [isWinner, -Number.MAX_VALUE, own]));
  const scores = masked(
    graph,
    graph.op('Sub', [outputs, graph.op('Where', [isWinner, next, greatest(own)])]),
    decoding,
    -1,
  );
  if (!logits) return { scores, predicted: winner };
  // Far below zero every logistic underflows, while their ratios are those of the logits moved up.
  const lift = graph.op('Max', [
    graph.op('Sub', [-100, greatest(masked(graph, logits, decoding, -Number.MAX_VALUE))]),
    0,
  ]);
  const shares = masked(graph, logistic(graph, graph.op('Add', [logits, lift])), decoding, 0);
  const probabilities = graph.op('Div', [shares, graph.sum(shares, 1, true)]);
  return { scores, probabilities, predicted: decoding.labelsByVote ? winner : graph.firstGreatest(probabilities) };
}

/** What `thresholded` does. */
export function addThreshold(
  graph: Graph,
  found: GraphPredictions,
  classCount: number,
  { positive, threshold }: Rule,
): Value {
  const [isPair, positiveIndex] = [classCount === 2 && !found.probabilities, graph.integers([positive])];
  const all = graph.cast(found.probabilities ?? found.scores, 'double');
  const evidence = isPair ? graph.op('Mul', [all, 2 * positive - 1]) : graph.pick(all, 1, [positive], []);
  const rivalPastTwo = (): Value => {
    const isOther = graph.constant(
      'bool',
      Uint8Array.from(range(classCount), (index) => Number(index !== positive)),
      [classCount],
    );
    const best = graph.firstGreatest(graph.op('Where', [isOther, all, -Number.MAX_VALUE]));
    return graph.op('Where', [graph.op('Equal', [found.predicted, positiveIndex]), best, found.predicted]);
  };
  const rival = classCount === 2 ? graph.integers([1 - positive]) : rivalPastTwo();
  return graph.op('Where', [graph.op('GreaterOrEqual', [evidence, threshold]), positiveIndex, rival]);
}

/** What `Decoder` does, for outputs [rows, outputs]. */
export function addDecoder(graph: Graph, outputs: Value, decoding: Decoding): GraphPredictions {
  const { task, multiclass, classCount, sigmoids, labelsByVote } = decoding;
  const half = (start: number): Value => graph.doubles((sigmoids ?? []).filter((_, at) => at % 2 === start));
  const logits = sigmoids && graph.op('Add', [graph.op('Mul', [outputs, half(0)]), half(1)]);
  if (classCount <= 2) {
    const scores = graph.pick(outputs, 1, [0], []);
    const probabilities = logits && logistic(graph, graph.op('Mul', [logits, graph.doubles([-1, 1])]));
    const predicted =
      probabilities && !labelsByVote
        ? graph.firstGreatest(probabilities)
        : graph.cast(graph.op(task === 'anomaly' ? 'GreaterOrEqual' : 'Greater', [scores, 0]), 'int64');
    return { scores, probabilities, predicted };
  }
  return (multiclass === 'one-vs-rest' ? addOneVsRest : addOneVsOne)(graph, outputs, logits, decoding);
}

function addOneVsOne(graph: Graph, outputs: Value, logits: Value | undefined, decoding: Decoding): GraphPredictions {
  const { classCount, absent, labelsByVote } = decoding;
  const classes = Array.from({ length: classCount }, (_, index) => index);
  const present = classes.filter((index) => !absent.includes(index));
  const shape = [present.length, present.length];
  const table = (cell: (own: number, rival: number) => number): number[] =>
    present.flatMap((own) => present.map((rival) => cell(own, rival)));
  const places = table((own, rival) => (own === rival ? 0 : pairOf(own, rival, classCount)));
  const signs = graph.doubles(
    table((own, rival) => Math.sign(own - rival)),
    shape,
  );
  /** From one value a pair, which speaks for its second class, to [rows, own class, rival], with `base` added. */
  const byClass = (values: Value, base: (own: number, rival: number) => number): Value =>
    graph.op('Add', [
      graph.op('Mul', [graph.pick(values, 1, places, shape), signs]),
      graph.doubles(table(base), shape),
    ]);
  const columns = classes.map((index) => Math.max(0, present.indexOf(index)));
  const withAbsent = (values: Value, filler: number): Value =>
    masked(graph, absent.length > 0 ? graph.pick(values, 1, columns) : values, decoding, filler);

  const sided = byClass(outputs, (own, rival) => (own === rival ? Number.MAX_VALUE : 0));
  const scores = withAbsent(graph.op('ReduceMin', [sided], { axes: [2], keepdims: 0 }), -1);
  const winner = (): Value => {
    const won = byClass(graph.cast(graph.op('Greater', [outputs, 0]), 'double'), (own, rival) => Number(own < rival));
    return graph.firstGreatest(withAbsent(graph.sum(won, 2), -1));
  };
  if (!logits) return { scores, predicted: winner() };
  const bounded = graph.op('Min', [
    graph.op('Max', [logistic(graph, logits), LEAST_PROBABILITY]),
    1 - LEAST_PROBABILITY,
  ]);
  const loses = byClass(graph.op('Neg', [bounded]), (own, rival) => Number(own > rival));
  const probabilities = withAbsent(couple(graph, loses, present.length), 0);
  return { scores, probabilities, predicted: labelsByVote ? winner() : graph.firstGreatest(probabilities) };
}
