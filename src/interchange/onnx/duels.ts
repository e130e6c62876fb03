import { LEAST_PROBABILITY } from '../../model/probability.ts';
import type { Voting } from '../../model/tally.ts';
import { duelOf } from '../libsvm/model-file.ts';
import type { Graph, Value } from './graph.ts';

/** A `Verdict` in a graph: a class index a row; scores [rows] for two classes, else [rows, classes]; probabilities [rows, classes]. */
export interface GraphVerdict {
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

/** What `Tally` does, for duels [rows, pairs]. */
export function addVote(graph: Graph, duels: Value, voting: Voting): GraphVerdict {
  const { classCount, absent, sigmoids, labelsByVote } = voting;
  const half = (start: number): Value => graph.doubles((sigmoids ?? []).filter((_, at) => at % 2 === start));
  const logits = sigmoids && graph.op('Add', [graph.op('Mul', [duels, half(0)]), half(1)]);
  if (classCount === 2) {
    const scores = graph.pick(duels, 1, [0], []);
    const probabilities = logits && logistic(graph, graph.op('Mul', [logits, graph.doubles([-1, 1])]));
    const predicted =
      probabilities && !labelsByVote
        ? graph.firstGreatest(probabilities)
        : graph.cast(graph.op('Greater', [scores, 0]), 'int64');
    return { scores, probabilities, predicted };
  }

  const classes = Array.from({ length: classCount }, (_, index) => index);
  const present = classes.filter((index) => !absent.includes(index));
  const shape = [present.length, present.length];
  const table = (cell: (own: number, rival: number) => number): number[] =>
    present.flatMap((own) => present.map((rival) => cell(own, rival)));
  const places = table((own, rival) => (own === rival ? 0 : duelOf(own, rival, classCount)));
  const signs = graph.doubles(
    table((own, rival) => Math.sign(own - rival)),
    shape,
  );
  /** From one value a duel, which speaks for its second class, to [rows, own class, rival], with `base` added. */
  const byClass = (values: Value, base: (own: number, rival: number) => number): Value =>
    graph.op('Add', [
      graph.op('Mul', [graph.pick(values, 1, places, shape), signs]),
      graph.doubles(table(base), shape),
    ]);
  const withAbsent = (values: Value, filler: number): Value => {
    if (absent.length === 0) return values;
    const spread = graph.pick(
      values,
      1,
      classes.map((index) => Math.max(0, present.indexOf(index))),
    );
    const mask = Uint8Array.from(classes, (index) => Number(present.includes(index)));
    return graph.op('Where', [graph.constant('bool', mask, [classCount]), spread, filler]);
  };

  const sided = byClass(duels, (own, rival) => (own === rival ? Number.MAX_VALUE : 0));
  const scores = withAbsent(graph.op('ReduceMin', [sided], { axes: [2], keepdims: 0 }), -1);
  const winner = (): Value => {
    const won = byClass(graph.cast(graph.op('Greater', [duels, 0]), 'double'), (own, rival) => Number(own < rival));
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
