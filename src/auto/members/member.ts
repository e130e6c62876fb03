import type { Work } from '../../compute/job.ts';
import { compute } from '../../compute/pool.ts';
import { computeNow } from '../../compute/resident.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { ColumnShape } from '../../data/preparation/coded.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import type { Views } from '../../data/preparation/views.ts';
import type { Matrix } from '../../data/types.ts';
import type { Evaluator } from '../../kernel-machines/evaluator.ts';
import type { AsyncPredictOptions } from '../../model/model.ts';
import type { StoredModel } from '../../model/stored.ts';

/** What a stored member must fit. */
export interface MemberShape {
  preparation: Preparation;
  /** Those of the coded view, with text as numbers. */
  columns: readonly ColumnShape[];
  /** How many outputs a row has: one for a value or two classes, and else one a class. */
  outputs: number;
}

/** What a trained member of one kind can do. Outputs lie row after row. */
export interface MemberKind<Parameters> {
  /** The view of the rows that it reads. */
  view: 'matrix' | 'coded';
  outputs(parameters: Parameters, rows: Views): Float64Array;
  outputsAsync(parameters: Parameters, rows: Views, options: AsyncPredictOptions): Promise<Float64Array>;
  store(parameters: Parameters): StoredModel;
  restore(stored: StoredModel, shape: MemberShape): Parameters;
}

export function* outputsOf(evaluate: Evaluator, matrix: Matrix, count: number): Work<Float64Array> {
  const outputs = new Float64Array(matrix.shape[0] * count);
  yield* evaluate(matrix, (row, own) => outputs.set(own, row * count));
  return outputs;
}

/** The outputs of a kind that a kernel machine's evaluator works out. */
export function evaluatedBy<Parameters extends { intercepts: Float64Array }>(
  load: (workspace: Workspace, parameters: Parameters) => Evaluator,
): Pick<MemberKind<Parameters>, 'view' | 'outputs' | 'outputsAsync'> {
  return {
    view: 'matrix',
    outputs: (parameters, { matrix }) =>
      computeNow(
        parameters,
        (workspace) => load(workspace, parameters),
        (_, evaluate) => outputsOf(evaluate, matrix, parameters.intercepts.length),
      ),
    outputsAsync: (parameters, { matrix }, { threads, signal }) =>
      compute({ threads, signal }, (workspace) =>
        outputsOf(load(workspace, parameters), matrix, parameters.intercepts.length),
      ),
  };
}
