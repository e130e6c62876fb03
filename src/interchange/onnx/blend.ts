import type { Blend } from '../../auto/blend.ts';
import type { Member } from '../../auto/members/all.ts';
import type { GraphPredictions } from './decoders.ts';
import { addDecoder } from './decoders.ts';
import type { Graph, Value } from './graph.ts';
import { addKernelSum, addLinear } from './kernel-machine.ts';

const addMember = (graph: Graph, rows: Value, { kind, parameters }: Member): Value =>
  kind === 'linear' ? addLinear(graph, rows, parameters) : addKernelSum(graph, rows, parameters);

export function addBlend(graph: Graph, rows: Value, { members, offsets, decoding }: Blend): GraphPredictions {
  const outputs = members.reduce(
    (total, member) => graph.op('Add', [total, graph.op('Mul', [addMember(graph, rows, member), member.weight])]),
    graph.doubles(offsets),
  );
  return addDecoder(graph, outputs, decoding);
}
