import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Matrix } from '../data/types.ts';
import { BaseModel } from './base-model.ts';
import type { AsyncPredictOptions, PredictOptions } from './model.ts';
import type { Predictions } from './predictions.ts';
import type { TaskName } from './targets.ts';

/** A model that sees its rows as one matrix. */
export abstract class MatrixModel<
  Spec extends { readonly model: string; readonly task?: TaskName },
> extends BaseModel<Spec> {
  protected abstract predictMatrix(matrix: Matrix): Predictions;
  protected abstract predictMatrixAsync(matrix: Matrix, options: AsyncPredictOptions): Promise<Predictions>;

  protected makeView(views: Views): unknown {
    return views.matrix;
  }

  protected override readsCodes(): boolean {
    return false;
  }

  protected matrixOf(x: FeatureInput | DataInput, options?: PredictOptions): Matrix {
    return this.viewsOf(x, options).matrix;
  }

  protected predictViews({ matrix }: Views): Predictions {
    return this.predictMatrix(matrix);
  }

  protected predictViewsAsync({ matrix }: Views, options: AsyncPredictOptions): Promise<Predictions> {
    return this.predictMatrixAsync(matrix, options);
  }
}
