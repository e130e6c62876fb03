import { errorInData, optionError } from '../../base/errors.ts';
import { positionalName } from '../../base/messages.ts';
import { dot, scaled } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { compute } from '../../compute/pool.ts';
import { computeNow } from '../../compute/resident.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { FeatureInput } from '../../data/features.ts';
import { type DataInput, toDataset } from '../../data/input.ts';
import { isSparse, toSparse } from '../../data/matrix.ts';
import { applyPreparation } from '../../data/preparation/apply.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import { type Views, viewsOfMatrix } from '../../data/preparation/views.ts';
import { isTable } from '../../data/table.ts';
import type { Label, Matrix } from '../../data/types.ts';
import { isLinear } from '../../kernel-machines/decision.ts';
import { type Evaluator, loadEvaluator, type Visitor } from '../../kernel-machines/evaluator.ts';
import { storeParameters } from '../../kernel-machines/parameters.ts';
import { Decoder, decodingOf } from '../../model/decoders/decoder.ts';
import { internalsOf } from '../../model/internals.ts';
import { MatrixModel } from '../../model/matrix-model.ts';
import type { AsyncPredictOptions, LinearWeights, PredictOptions } from '../../model/model.ts';
import { classPairs, pairOf } from '../../model/pairs.ts';
import type { Predictions } from '../../model/predictions.ts';
import { emptyPredictions } from '../../model/predictions.ts';
import type { Reference } from '../../model/reference.ts';
import type { StoredModel } from '../../model/stored.ts';
import { ANOMALY_CLASSES, VALUE_SIDES } from '../../model/targets.ts';
import type { ImportedSpec, ModelFile } from '../libsvm/model-file.ts';
import type { Ranges } from '../libsvm/range-file.ts';
import { project, rescale } from './columns.ts';
import { ruleOnClasses, ruleOnPairs } from './rules.ts';

export const ascending = (labels: readonly number[]): number[] => labels.toSorted((a, b) => a - b);

/** The least that the training data can have had: a file names only the features that it uses. */
function preparationOf({ features, labels }: ModelFile, classes: Label[], ranges?: Ranges): Preparation {
  const lists = [features, ranges?.features ?? features];
  const firstIndex = lists.some((list) => list[0] === 0) ? 0 : 1;
  const width = Math.max(...lists.map((list) => list[list.length - 1])) + 1 - firstIndex;
  const codes = ascending(labels);
  const labelCodes = codes.some((code, at) => code !== classes[at])
    ? new Map(codes.map((code, at) => [code, classes[at]]))
    : undefined;
  return { layout: 'sparse', width, encodings: [], firstIndex, labelCodes };
}

/** A model of LIBSVM's or LIBLINEAR's, which answers as they do. */
export class ImportedModel extends MatrixModel<ImportedSpec> {
  readonly #file: ModelFile;
  readonly #ranges: Ranges | undefined;
  /** Each class's place in the file. */
  readonly #places: number[];
  #weightNorm: number | null | undefined;

  /** `classes` are what the file's labels stand for, in their ascending order. */
  constructor(
    file: ModelFile,
    ranges?: Ranges,
    classes: Label[] = file.spec.task === 'anomaly' ? [...ANOMALY_CLASSES] : ascending(file.labels),
    reference?: Reference,
  ) {
    const { supportVectors } = file;
    const fit = { objective: null, gap: null, converged: true, supportVectors, warnings: [], notices: [] };
    super({ spec: file.spec, classes, preparation: preparationOf(file, classes, ranges), fit, reference }, file);
    this.#file = file;
    this.#ranges = ranges;
    this.#places = ascending(file.labels).map((label) => file.labels.indexOf(label));
  }

  override get featureNames(): readonly string[] {
    const { firstIndex = 1 } = internalsOf(this).preparation;
    const names = Array.from(this.#file.features, (feature) => positionalName(feature - firstIndex));
    return this.spec.kernel === 'rbf' ? [...names, 'length of the other columns'] : names;
  }

  /** It costs as much as predicting the support vectors, so it waits until it is asked for. */
  override get weightNorm(): number | null {
    if (this.#weightNorm !== undefined) return this.#weightNorm;
    const { decision } = this.#file;
    if (this.#places.length !== 2) return null;
    if (isLinear(decision)) return Math.sqrt(dot(decision.weights, decision.weights));
    if (!decision.basis) return null;
    const { starts, coefficients } = decision.terms;
    let square = 0;
    this.#evaluateNow(decision.basis, (row, [output]) => {
      if (starts[row + 1] > starts[row]) square += coefficients[starts[row]] * (output - decision.intercepts[0]);
    });
    this.#weightNorm = square >= 0 ? Math.sqrt(square) : null;
    return this.#weightNorm;
  }

  override get linearWeights(): LinearWeights[] | null {
    const { decision, features } = this.#file;
    if (!isLinear(decision)) return null;
    const { classes } = this;
    const line = (output: number, sign: number): number[] => [
      ...scaled(decision.weights.subarray(output * features.length, (output + 1) * features.length), sign),
      sign * decision.intercepts[output],
    ];
    if (this.#places.length < 2) {
      const [weights, [first, second = first]] = [line(0, 1), this.task === 'regression' ? VALUE_SIDES : classes];
      return [{ classes: [first, second], intercept: weights.pop() as number, weights }];
    }
    const byClass = this.spec.model === 'liblinear' && classes.length > 2;
    return classPairs(classes.length).map(([first, second]) => {
      const [from, to] = [this.#places[first], this.#places[second]];
      const weights = byClass ? line(to, 1) : line(pairOf(from, to, classes.length), to < from ? 1 : -1);
      if (byClass) for (const [at, value] of line(from, 1).entries()) weights[at] -= value;
      return { classes: [classes[first], classes[second]], intercept: weights.pop() as number, weights };
    });
  }

  protected override viewsOf(x: FeatureInput | DataInput, options?: PredictOptions): Views {
    if (options?.strict)
      throw optionError('`strict` needs to know the training rows, and a model of LIBSVM or LIBLINEAR does not.');
    return viewsOfMatrix(this.#matrixOf(x, options));
  }

  #matrixOf(x: FeatureInput | DataInput, options?: PredictOptions): Matrix {
    const data = toDataset(x);
    const least = internalsOf(this).preparation;
    const given = !isTable(data.x) && isSparse(data.x) ? data.x : undefined;
    let firstIndex: number = given?.firstIndex ?? least.firstIndex ?? 1;
    if (firstIndex === 0 && this.spec.model === 'liblinear') {
      throw errorInData(
        data,
        'the features count from 0, and those of a LIBLINEAR model from 1. Add 1 to every index.',
      );
    }
    let rows = given;
    if (!rows) {
      const width = isTable(data.x) ? least.width : Math.max(least.width, data.x.shape[1]);
      const { matrix, notices } = applyPreparation({ ...least, width }, data);
      for (const notice of notices) options?.onNotice?.(notice);
      rows = toSparse(matrix);
    }
    if (this.#ranges) [rows, firstIndex] = [rescale(rows, firstIndex, this.#ranges), 0];
    return project(rows, firstIndex, this.#file.features, this.spec.kernel === 'rbf');
  }

  protected predictMatrix(matrix: Matrix): Predictions {
    const [predictions, visit] = this.#collect(matrix.shape[0]);
    this.#evaluateNow(matrix, visit);
    return predictions;
  }

  protected async predictMatrixAsync(matrix: Matrix, { threads, signal }: AsyncPredictOptions): Promise<Predictions> {
    const [predictions, visit] = this.#collect(matrix.shape[0]);
    await compute({ threads, signal }, (workspace): Work => this.#load(workspace)(matrix, visit));
    return predictions;
  }

  protected storeParameters(): StoredModel {
    const { labels, features, decision, sigmoids } = this.#file;
    const decoding = { ...decodingOf(this.spec, this.classes.length), sigmoids };
    const { head, arrays } = storeParameters({ decision, decoding, weightNorm: null });
    const ranges = this.#ranges && {
      rangeFeatures: this.#ranges.features,
      rangeShift: this.#ranges.shift,
      rangeDivisor: this.#ranges.divisor,
    };
    return { head: { ...head, labels }, arrays: { ...arrays, features, ...ranges } };
  }

  #collect(rows: number): [Predictions, Visitor] {
    const places = this.#places;
    const size = places.length;
    if (size < 2) {
      const decoder = new Decoder(decodingOf(this.spec, this.classes.length), rows);
      return [decoder.predictions, (row, outputs) => decoder.add(row, outputs)];
    }
    const rule = this.spec.model === 'libsvm' ? ruleOnPairs : ruleOnClasses;
    const predictions = emptyPredictions(rows, size, this.spec.probability);
    const visit: Visitor = (row, outputs) => {
      const { predicted, scores, probabilities } = rule(this.#file, outputs);
      predictions.predicted[row] = places.indexOf(predicted);
      for (let index = 0; index < size; index++) {
        // With two classes the second's score is the one that stays.
        predictions.scores[size === 2 ? row : row * size + index] = scores[places[index]];
        if (predictions.probabilities && probabilities)
          predictions.probabilities[row * size + index] = probabilities[places[index]];
      }
    };
    return [predictions, visit];
  }

  #load(workspace: Workspace): Evaluator {
    const { kernel: kind, gamma = 0, degree = 0, coef0 = 0 } = this.spec;
    return loadEvaluator(workspace, this.#file.decision, { kind, gamma, degree, coef0, offset: 0 });
  }

  #evaluateNow(matrix: Matrix, visit: Visitor): void {
    computeNow(
      this,
      (workspace) => this.#load(workspace),
      (_, evaluate) => evaluate(matrix, visit),
    );
  }
}
