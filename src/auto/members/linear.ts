import { compute } from '../../compute/pool.ts';
import { finish } from '../../compute/steps.ts';
import { outputWidth } from '../../data/preparation/shape.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { LINEAR_KERNEL, loadEvaluator } from '../../kernel-machines/evaluator.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import type { MemberKind } from './member.ts';
import { evaluatedBy } from './member.ts';
import { type PackedWeights, packedOutputs, restorePacked, storePacked } from './packed-weights.ts';

export type Linear = LinearDecision | PackedWeights;

const whole = evaluatedBy<LinearDecision>((workspace, decision) => loadEvaluator(workspace, decision, LINEAR_KERNEL));

/** A weight for every number, category and n-gram. */
export const linearMember: MemberKind<Linear> = {
  view: 'matrix',
  outputs: (own, rows) => ('weights' in own ? whole.outputs(own, rows) : finish(packedOutputs(own, rows.matrix))),
  outputsAsync: (own, rows, options) =>
    'weights' in own
      ? whole.outputsAsync(own, rows, options)
      : compute({ threads: 1, signal: options.signal }, () => packedOutputs(own, rows.matrix)),
  store: (own) => ({ head: {}, arrays: 'weights' in own ? { ...own } : storePacked(own) }),
  restore({ arrays }, { preparation, outputs }) {
    const [read, width] = [new ArrayReader(arrays), outputWidth(preparation)];
    if (arrays.codes) return restorePacked(arrays, width, outputs);
    return { weights: read.numbers('weights', outputs * width), intercepts: read.numbers('intercepts', outputs) };
  },
};
