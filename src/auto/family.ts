import * as z from 'zod/mini';
import { shuffled } from '../base/random.ts';
import { largest, range, sum } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Features } from '../data/features.ts';
import { selectFeatureRows } from '../data/features.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import { forEachCell } from '../data/splits/copies.ts';
import { isTable } from '../data/table.ts';
import type { Family, Trial } from '../model/family.ts';
import { internalsOf } from '../model/internals.ts';
import { MONOTONE } from '../model/monotone.ts';
import { CLASSIFIER_OPTIONS, checkOptions, choice, SCALE, TASK, TRANSFORM } from '../model/spec-check.ts';
import type { OptionTable } from '../model/spec-option.ts';
import type { Labelled } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { AutoModel, AutoSpec, FilledAutoSpec } from './spec.ts';
import { WIDEST } from './spec.ts';

const OPTIONS: OptionTable = {
  task: {
    ...TASK,
    schema: z.enum(['classification', 'regression'], "classification or regression (`model: 'odm'` finds anomalies)"),
  },
  effort: { ...choice(['quick', 'normal', 'best'], 'for auto, how much work to spend'), default: 'normal' },
  monotone: MONOTONE,
  transform: TRANSFORM,
  ...CLASSIFIER_OPTIONS,
  scale: SCALE,
};

/** Whether a spec that names no model asks for nothing that `auto` lacks. */
export const suitsAuto = (spec: object): boolean =>
  Object.entries(spec).every(([key, value]) => value === undefined || key === 'chosen' || Object.hasOwn(OPTIONS, key));

const SAMPLED_ROWS = 200;

/** Many number columns of which none stands out, in rows of about one length. Scaling each would only raise the noise in the quiet ones. */
function sharesOneUnit(whole: Features): boolean {
  const [rows, width] = whole.shape;
  if (width < 64 || rows === 0) return false;
  const x = selectFeatureRows(whole, shuffled(rows, 0).subarray(0, SAMPLED_ROWS));
  if (isTable(x) && !x.columns.every((column) => column.kind === 'number')) return false;
  const [byRow, byColumn] = [new Float64Array(x.shape[0]), new Map<number, number>()];
  forEachCell(x, range(x.shape[0]), (row, column, value) => {
    byRow[row] += value * value;
    byColumn.set(column, (byColumn.get(column) ?? 0) + value * value);
  });
  const [usual, longest] = [sum(byRow) / byRow.length, largest(byRow)];
  // A linear model's cost suits rows of about length 1.
  if (width > WIDEST) return longest < 10 && usual > 0.1;
  return largest(Float64Array.from(byColumn.values())) < 0.1 * sum(byRow) && longest < 4 * usual;
}

function scaleOf({ scale }: AutoSpec, { x }: Dataset): Scale {
  return scale ?? (sharesOneUnit(x) ? 'none' : x.shape[1] > WIDEST ? 'robust' : 'blend');
}

function fill(
  { effort = 'normal', monotone = null, classWeight = null, transform = 'auto' }: AutoSpec,
  { task, scale }: TrainingSet<Labelled>,
): FilledAutoSpec {
  return {
    model: 'auto',
    task,
    effort,
    monotone,
    scale,
    ...(task === 'classification' ? { classWeight, probability: true } : { transform }),
  };
}

export const auto: Family<AutoSpec, AutoModel, Labelled> = {
  options: () => OPTIONS,
  tasks: ({ classWeight, probability, transform }) =>
    classWeight || probability
      ? ['classification']
      : transform === 'log'
        ? ['regression']
        : ['classification', 'regression'],
  check: (model, { chosen, ...spec }) => checkOptions(model, OPTIONS, spec) as AutoSpec,
  scale: scaleOf,
  fill,
  defaultGrid: () => ({}),
  sharingKey: (spec) => JSON.stringify(spec),
  train: async (spec, set, options) => (await import('./train.ts')).trainAuto(fill(spec, set), set, options),
  async tryOut(specs, set, heldOut, options) {
    const trials: Trial[] = [];
    for (const spec of specs) {
      const model = await auto.train(spec, set, options);
      trials.push({
        predictions: await internalsOf(model).predictViewsAsync(heldOut, options),
        converged: model.fit.converged,
      });
    }
    return trials;
  },
  load: async (spec, stored) => (await import('./trained-auto.ts')).restoreAuto(spec, stored),
};
