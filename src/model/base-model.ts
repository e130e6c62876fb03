import { InputError } from '../base/errors.ts';
import { classIndices } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FeatureInput } from '../data/features.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { toDense } from '../data/matrix.ts';
import { farColumns } from '../data/preparation/far-columns.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { featureNames } from '../data/preparation/shape.ts';
import { restorePreparation, storePreparation } from '../data/preparation/store.ts';
import { checkStrictly } from '../data/preparation/strict.ts';
import { PreparedRows, type Views } from '../data/preparation/views.ts';
import { withOwnLabels } from '../data/schema/apply.ts';
import type { Schema } from '../data/schema/schema.ts';
import { notForTags } from '../data/tags.ts';
import type { Label } from '../data/types.ts';
import type { Contributions } from './contributions.ts';
import { INTERNALS, internalsOf, type Yardstick } from './internals.ts';
import { contributionsInLabelUnits, inLabelUnits } from './label-scale.ts';
import type { Metadata } from './metadata.ts';
import type { AsyncPredictOptions, Decision, FitSummary, LinearWeights, Model, PredictOptions } from './model.ts';
import { checkOptionNames, PREDICT_OPTIONS } from './options.ts';
import { marginsOf, nested, type Predictions, publicScores, tagsIn } from './predictions.ts';
import { type Reference, storeReference } from './reference.ts';
import { demand, isObject, type StoredModel, toJson, toSafetensors } from './stored.ts';
import { ANOMALY_CLASSES, valuesOf } from './targets.ts';
import { ruled } from './threshold.ts';

/** What every family's model holds. */
export interface ModelCore<Spec> {
  spec: Spec;
  classes: Label[];
  preparation: Preparation;
  fit: FitSummary;
  reference?: Reference;
}

type Rows = FeatureInput | DataInput;

function deepFreeze<Value>(value: Value): Value {
  if (isObject(value)) for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  return value;
}

/** The part of a model that is the same in every family: from rows to views, and from predictions to labels. */
export abstract class BaseModel<Spec extends { readonly model: string; readonly task?: Model['task'] }>
  implements Model<Spec>
{
  readonly spec: Readonly<Spec>;
  readonly task: Model['task'];
  readonly classes: readonly Label[];
  readonly fit: FitSummary;
  readonly #preparation: Preparation;
  readonly #reference: Reference;

  /** A family's class passes on all that its own constructor was given, so that a copy can be made. */
  constructor(core: ModelCore<Spec>, parameters: unknown, ...rest: unknown[]) {
    const { spec, classes, preparation, fit, reference = {} } = core;
    this.#reference = reference;
    this.spec = deepFreeze(structuredClone(spec));
    this.task = spec.task ?? 'classification';
    this.classes = Object.freeze([...classes]);
    this.fit = deepFreeze(fit);
    this.#preparation = preparation;
    Object.freeze(this);
    INTERNALS.set(this, {
      preparation,
      parameters,
      reference,
      remembering: (more) =>
        Reflect.construct(this.constructor, [{ ...core, reference: { ...reference, ...more } }, parameters, ...rest]),
      viewsOf: (x, options) => this.viewsOf(x, options),
      readsCodes: () => this.readsCodes(),
      predictViews: (views) => this.#answer(views),
      predictViewsAsync: (views, options) => this.#answerAsync(views, options),
      contributions: (views, yardstick) => {
        const [own, { labelScale }] = [this.contributions?.(views, yardstick), this.#reference];
        return own && labelScale ? contributionsInLabelUnits(labelScale, own, views) : own;
      },
      predictions: async (x, options = {}) => {
        const views = this.viewsOf(x, options);
        return { ...(await this.#answerAsync(views, options)), views };
      },
    });
  }

  get weightNorm(): number | null {
    return null;
  }

  get linearWeights(): LinearWeights[] | null {
    return null;
  }

  /** Asks for the view that the model takes, so that bad rows are refused, and notices given, before it predicts. */
  protected abstract makeView(views: Views): unknown;
  protected abstract predictViews(views: Views): Predictions;
  protected abstract predictViewsAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions>;
  protected contributions?(views: Views, yardstick: Yardstick): ((row: number) => Contributions) | undefined;
  /** The family's own part of the stored form. */
  protected abstract storeParameters(): StoredModel;

  get metadata(): Metadata {
    return deepFreeze(internalsOf(this).reference.metadata ?? {});
  }

  get decision(): Decision | null {
    const [{ rule }, { classes }] = [this.#reference, this];
    if (!rule) return null;
    const cost = Object.fromEntries(classes.map((label, index) => [label, rule.costs[index]]));
    return { positive: classes[rule.positive], threshold: rule.threshold, cost };
  }

  get schema(): Schema {
    return deepFreeze(this.#preparation.schema ?? []);
  }

  get featureNames(): readonly string[] {
    return featureNames(this.#preparation);
  }

  prepare(x: Rows, options?: PredictOptions): number[][] {
    const { data, shape } = toDense(this.#inputOf(x, options).matrix);
    return nested(data, shape[1]);
  }

  predict(x: Rows, options?: PredictOptions): Label[] {
    return this.#labels(this.#answer(this.#inputOf(x, options)));
  }

  scores<Score extends number | number[] = number>(x: Rows, options?: PredictOptions): Score[] {
    return publicScores(this.#answer(this.#inputOf(x, options)), this.classes.length, this.task) as Score[];
  }

  margins(input: Rows, options?: PredictOptions): number[] {
    if (this.task === 'tags') throw notForTags('Measuring margins');
    const data = decoded(toDataset(input), this.#preparation);
    if (this.task === 'regression') {
      const { scores } = this.#answer(this.#inputOf(data, options));
      return Array.from(valuesOf(data), (value, row) => value - scores[row]);
    }
    const truth = truthOf(data, this.classes, options);
    return Array.from(marginsOf(this.#answer(this.#inputOf(data, options)), truth, this.classes.length));
  }

  probabilities(x: Rows, options?: PredictOptions): number[][] {
    const { probabilities } = this.#answer(this.#inputOf(x, options));
    if (probabilities) return nested(probabilities, this.classes.length);
    if (this.task !== 'classification') throw new InputError('Only a classifier has probabilities.');
    throw new InputError('This model has no probabilities. Train it with `probability: true`.');
  }

  async predictAsync(x: Rows, options?: AsyncPredictOptions): Promise<Label[]> {
    return this.#labels(await this.#answerAsync(this.#inputOf(x, options), options ?? {}));
  }

  async scoresAsync<Score extends number | number[] = number>(
    x: Rows,
    options?: AsyncPredictOptions,
  ): Promise<Score[]> {
    return publicScores(
      await this.#answerAsync(this.#inputOf(x, options), options ?? {}),
      this.classes.length,
      this.task,
    ) as Score[];
  }

  toJSON(): object {
    return toJson(this.#stored());
  }

  toBytes(): Uint8Array {
    return toSafetensors(this.#stored());
  }

  /** `viewsOf`, for a caller's options. */
  #inputOf(x: Rows, options?: PredictOptions): Views {
    checkOptionNames('Predicting', options, PREDICT_OPTIONS);
    return this.viewsOf(x, options);
  }

  protected viewsOf(x: Rows, options?: PredictOptions): Views {
    const data = toDataset(x);
    const views = new PreparedRows(this.#preparation, data);
    this.makeView(views);
    if (options?.strict) checkStrictly(this.#preparation, data, this.readsCodes());
    const { notices } = views;
    if (options?.onNotice && this.task !== 'anomaly') notices.push(...farColumns(this.#preparation, data, 1));
    for (const notice of notices) options?.onNotice?.(notice);
    return views;
  }

  protected readsCodes(): boolean {
    return true;
  }

  #answer(views: Views): Predictions {
    return this.#settled(this.predictViews(views), views);
  }

  async #answerAsync(views: Views, options: AsyncPredictOptions): Promise<Predictions> {
    return this.#settled(await this.predictViewsAsync(views, options), views);
  }

  /** A family's own predictions, in the label's units and by the model's threshold. */
  #settled(found: Predictions, views: Views): Predictions {
    const { labelScale, rule } = this.#reference;
    return ruled(inLabelUnits(labelScale, found, views), this.classes.length, rule);
  }

  #labels({ predicted, scores }: Predictions): Label[] {
    // `Tagger` gives these their type.
    if (this.task === 'tags') return tagsIn(scores, this.classes) as unknown as Label[];
    return this.task === 'regression' ? Array.from(scores) : Array.from(predicted, (index) => this.classes[index]);
  }

  #stored(): StoredModel {
    const preparation = storePreparation(this.#preparation, { keepsRare: this.readsCodes() });
    const parameters = this.storeParameters();
    const reference = storeReference(internalsOf(this).reference);
    const { metadata } = internalsOf(this).reference;
    const { spec, classes, fit } = this;
    return {
      head: {
        spec,
        classes,
        fit,
        preparation: preparation.head,
        parameters: parameters.head,
        reference: reference.head,
        ...(metadata && { metadata }),
      },
      arrays: { ...preparation.arrays, ...parameters.arrays, ...reference.arrays },
      isNarrow: parameters.isNarrow,
    };
  }
}

/** Rows with their labels as the model knows them: taken from the records' own key, or the classes that LIBSVM's numbers stand for. */
export function decoded(given: Dataset, preparation: Preparation): Dataset {
  const [data, { labelCodes }] = [withOwnLabels(given, preparation), preparation];
  if (!labelCodes || !data.y) return data;
  const classes = new Set(labelCodes.values());
  const areCodes = data.y.every((label) => labelCodes.has(label)) && !data.y.every((label) => classes.has(label));
  return areCodes ? { ...data, y: data.y.map((label) => labelCodes.get(label) as Label) } : data;
}

/** Each row's index among a model's classes, or −1, with a notice, for a label that is not there. */
export function truthOf(data: Dataset, classes: readonly Label[], options?: PredictOptions): Int32Array {
  const truth = classIndices(data, classes);
  const unknown = truth.indexOf(-1);
  if (unknown < 0) return truth;
  const count = truth.filter((index) => index < 0).length;
  const rows = count === 1 ? '1 row has a label' : `${count} rows have labels`;
  options?.onNotice?.(
    `${rows} that training never saw, such as ${JSON.stringify(data.y?.[unknown])}; each counts as an error.`,
  );
  return truth;
}

/** Reads back what `BaseModel` stored, around a spec that the family has checked. */
export function restoreCore<Spec extends { model: string; task?: Model['task'] }>(
  { head, arrays }: StoredModel,
  spec: Spec,
  leastClasses = 2,
): ModelCore<Spec> {
  const { classes, fit } = head;
  const isLabel = (label: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof label);
  const { task = 'classification' } = spec;
  demand(Array.isArray(classes) && classes.every(isLabel), 'it has no list of classes');
  demand(
    task === 'classification' || task === 'tags'
      ? classes.length >= leastClasses
      : `${classes}` === `${task === 'anomaly' ? ANOMALY_CLASSES : []}`,
    'it has no list of classes',
  );
  demand(
    classes.every((label, at) => at === 0 || (typeof label === typeof classes[0] && classes[at - 1] < label)),
    'its classes are repeated or out of order',
  );
  const isTexts = (list: unknown): boolean => Array.isArray(list) && list.every((text) => typeof text === 'string');
  demand(
    isObject(fit) &&
      typeof fit.converged === 'boolean' &&
      [fit.objective, fit.gap, fit.supportVectors].every((value) => value === null || typeof value === 'number') &&
      [fit.warnings, fit.notices].every(isTexts),
    'it does not say how its training ended',
  );
  return {
    spec,
    classes,
    fit: fit as unknown as FitSummary,
    preparation: restorePreparation(head.preparation, arrays),
  };
}
