import { outputWidth } from '../../data/preparation/shape.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { LINEAR_KERNEL, loadEvaluator } from '../../kernel-machines/evaluator.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import type { MemberKind } from './member.ts';
import { evaluatedBy } from './member.ts';

/** A weight for every number, category and n-gram. */
export const linearMember: MemberKind<LinearDecision> = {
  ...evaluatedBy<LinearDecision>((workspace, decision) => loadEvaluator(workspace, decision, LINEAR_KERNEL)),
  store: ({ weights, intercepts }) => ({ head: {}, arrays: { weights, intercepts } }),
  restore({ arrays }, { preparation, outputs }) {
    const read = new ArrayReader(arrays);
    return {
      weights: read.numbers('weights', outputs * outputWidth(preparation)),
      intercepts: read.numbers('intercepts', outputs),
    };
  },
};
