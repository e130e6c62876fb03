import { deriveSeed } from '../base/random.ts';
import { concatenatedNumbers, pick } from '../base/vectors.ts';
import type { Family, Trial } from '../model/family.ts';
import { awaitFolds, heldOutRows } from '../model/held-out.ts';
import { remembering } from '../model/internals.ts';
import type { LabelScale } from '../model/label-scale.ts';
import { inLabelUnits, valuesFrom } from '../model/label-scale.ts';
import type { Transform } from '../model/logarithms.ts';
import {
  areAmounts,
  demandAmounts,
  devianceOf,
  leastShift,
  logarithmicScale,
  logarithmsOf,
  withFactor,
} from '../model/logarithms.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Targets, Values } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { splitterOfSet, withValues } from '../model/training-set.ts';

/** As many of so many folds are fitted as hold out this many rows. */
const [FOLDS, ENOUGH_ROWS] = [4, 2000];

/** A linear model is meant to carry growth on, here to about twenty times the greatest label. */
const LINEAR_HEADROOM = 3;

interface Transformable {
  model?: string;
  kernel?: string;
  transform?: Transform;
}

/** Gives a family's regressions the option `transform`. The family itself only ever sees other labels. */
export function withTransform<Spec extends Transformable, Trained extends Model, Given extends Targets>(
  plain: Family<Spec, Trained, Given>,
): Family<Spec, Trained, Targets> {
  const family = plain as Family<Spec, Trained, Targets>;

  /** For each spec, the way back from its fit of the logarithms; nothing where it is to fit the labels themselves. */
  async function scalesOf(
    specs: Spec[],
    set: TrainingSet<Values>,
    logs: TrainingSet<Values>,
    scale: LabelScale,
    options: TrainOptions,
  ): Promise<(LabelScale | undefined)[]> {
    const [splitter, isOpen] = [splitterOfSet(set), specs[0].transform === 'auto'];
    const count = Math.min(FOLDS, splitter.mostFolds);
    const folds = (count < 2 ? [] : splitter.folds(count, deriveSeed(options.seed ?? 0, FOLDS, 2)))
      .filter(({ train }) => train.length > 1)
      .slice(-Math.ceil((count * ENOUGH_ROWS) / set.values.length));
    if (folds.length === 0) return specs.map(() => (isOpen ? undefined : scale));
    const rows = heldOutRows(folds);
    const truth = { values: pick(set.values, rows), weights: pick(set.weights, rows) };
    const quiet = { ...options, onProgress: undefined };
    const heldOutOn = async (labels: TrainingSet<Values>): Promise<(Float64Array | undefined)[]> => {
      const trials = await awaitFolds(labels, folds, ({ part, heldOut }) => family.tryOut(specs, part, heldOut, quiet));
      return specs.map((_, at) => {
        const own = trials.flatMap((each) => ('predictions' in each[at] ? [each[at].predictions.scores] : []));
        return own.length === folds.length ? concatenatedNumbers(own) : undefined;
      });
    };
    const [ofLogs, ofLabels] = [await heldOutOn(logs), isOpen ? await heldOutOn(set) : []];
    return ofLogs.map((outputs, at) => {
      if (!outputs) return isOpen ? undefined : scale;
      const [own, rival] = [withFactor(scale, outputs, truth), ofLabels[at]];
      return rival && devianceOf(rival, truth) <= devianceOf(valuesFrom(own, outputs), truth) ? undefined : own;
    });
  }

  /** The specs share their `transform`. */
  async function planned(
    specs: Spec[],
    set: TrainingSet<Targets>,
    options: TrainOptions,
  ): Promise<{ logs: TrainingSet<Targets>; scales: (LabelScale | undefined)[] }> {
    const { transform = 'none' } = specs[0];
    if (set.task !== 'regression' || transform === 'none' || (transform === 'auto' && !areAmounts(set.values)))
      return { logs: set, scales: [] };
    demandAmounts(set.values);
    const shift = leastShift(set.values);
    const logs = withValues(set, logarithmsOf(set.values, shift));
    const scale = logarithmicScale(logs.values, shift, specs[0].kernel === 'linear' ? LINEAR_HEADROOM : undefined);
    return { logs, scales: await scalesOf(specs, set, logs, scale, options) };
  }

  return {
    ...family,
    async train(spec, set, options) {
      const {
        logs,
        scales: [scale],
      } = await planned([spec], set, options);
      const model = await family.train(
        scale ? { ...spec, transform: 'log' } : withoutChoice(spec),
        scale ? logs : set,
        options,
      );
      return scale ? remembering(model, { labelScale: scale }) : model;
    },
    async tryOut(specs, set, heldOut, options) {
      const { logs, scales } = await planned(specs, set, options);
      const ofLogs = scales.some(Boolean) ? await family.tryOut(specs, logs, heldOut, options) : [];
      const ofLabels = specs.every((_, at) => scales[at]) ? [] : await family.tryOut(specs, set, heldOut, options);
      return specs.map((_, at): Trial => {
        const trial = scales[at] ? ofLogs[at] : ofLabels[at];
        return 'failure' in trial
          ? trial
          : { ...trial, predictions: inLabelUnits(scales[at], trial.predictions, heldOut) };
      });
    },
  };
}

/** A trained model's spec says what was chosen. */
const withoutChoice = <Spec extends Transformable>(spec: Spec): Spec =>
  spec.transform === 'auto' ? { ...spec, transform: 'none' } : spec;
