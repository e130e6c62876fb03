import * as z from 'zod/mini';
import { optionError } from '../base/errors.ts';
import { describeValue, optionName } from '../base/messages.ts';
import type { OptionTable, SpecOption } from './spec-option.ts';
import { TASKS } from './targets.ts';

const oneOf = (...names: string[]): z.ZodMiniType => z.enum(names, `one of ${names.join(', ')}`);
export const positive = (expected = 'a positive number'): z.ZodMiniNumber =>
  z.number(expected).check(z.gt(0, expected));
export const nonNegative = (expected = 'a number of 0 or more'): z.ZodMiniNumber =>
  z.number(expected).check(z.gte(0, expected));
export const belowOne = (expected = 'a number of 0 or more, below 1'): z.ZodMiniType =>
  nonNegative(expected).check(z.lt(1, expected));
export const share = (expected = 'a number between 0 and 1'): z.ZodMiniType =>
  positive(expected).check(z.lt(1, expected));
export const wholeUpTo = (most: number, expected = `a whole number from 1 to ${most}`): z.ZodMiniType =>
  z.int(expected).check(z.gte(1, expected), z.lte(most, expected));

const CLASS_WEIGHT = 'balanced, or a weight of 0 or more for each class';

function isClassWeight(value: unknown): boolean {
  if (value === null || value === 'balanced') return true;
  const isPlain = Object.prototype.toString.call(value) === '[object Object]';
  return isPlain && Object.values(value as object).every((weight) => Number.isFinite(weight) && weight >= 0);
}

/** An option that is one of some names, which its help lists. */
export const choice = (names: readonly string[], about?: string): SpecOption => ({
  schema: oneOf(...names),
  takes: 'name',
  help: `${about ? `${about}: ` : ''}${names.slice(0, -1).join(', ')} or ${names.at(-1)}`,
});

export const numeric = (schema: z.ZodMiniType, help: string, byDefault?: number | string): SpecOption => ({
  schema,
  takes: 'number',
  help,
  ...(typeof byDefault === 'string' ? { otherwise: byDefault } : { default: byDefault }),
});

export const count = (most: number, help: string, byDefault: number | string): SpecOption => ({
  ...numeric(wholeUpTo(most), help, byDefault),
  takes: 'n',
});

// The options below mean the same in every family that takes them.

export const TASK: SpecOption = {
  ...choice([...TASKS, 'tags']),
  otherwise: 'regression if the label is a quantity, tags if it is a list, else classification',
};
export const LABELLED_TASK: SpecOption = {
  ...TASK,
  schema: z.enum(['classification', 'regression'], "classification or regression (`model: 'odm'` finds anomalies)"),
};
export const CLASSES_ONLY: SpecOption = {
  ...TASK,
  schema: z.literal('classification', 'classification (only auto, trees, svm, ldm and odm have other tasks)'),
};
export const SCALE: SpecOption = {
  ...choice(['none', 'minmax', 'standard', 'robust', 'blend']),
  default: 'robust',
  otherwise: 'robust; auto chooses',
};
export const TRANSFORM: SpecOption = {
  ...choice(['auto', 'none', 'log'], "for a regression, whether to fit the label's logarithm"),
  default: 'none',
  otherwise: 'auto for auto, else none',
};
export const MULTICLASS: SpecOption = { ...choice(['one-vs-one', 'one-vs-rest']), default: 'one-vs-one' };

export const CLASSIFIER_OPTIONS: OptionTable = {
  classWeight: {
    // A record's schema would copy the weights, and lose that of a class named __proto__.
    schema: z.custom(isClassWeight, CLASS_WEIGHT),
    takes: 'weights',
    help: 'balanced, or weights by class such as yes=2,no=1',
    default: null,
  },
  probability: { schema: z.boolean('true or false'), help: 'also fit calibrated probabilities', default: false },
};

/** The table's options, each as given, else as the caller `found` it, else by its default. One with none is left out. */
export function withDefaults<Filled>(
  options: OptionTable,
  given: object,
  found: Record<string, () => unknown> = {},
): Filled {
  const entries = Object.entries(options).map(([key, option]) => {
    const value = Reflect.get(given, key);
    return [key, value !== undefined ? value : found[key] ? found[key]() : option.default];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Returns a checked copy, without the options that are undefined. */
export function checkOptions(
  model: string,
  options: Readonly<Record<string, Pick<SpecOption, 'schema'>>>,
  given: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const spec: Record<string, unknown> = { model };
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined || key === 'model') continue;
    if (!Object.hasOwn(options, key)) {
      throw optionError(
        `${optionName(key)} is not an option of ${model}. Its options are ${Object.keys(options).join(', ')}.`,
      );
    }
    const result = options[key].schema.safeParse(value);
    if (!result.success) {
      throw optionError(
        `${optionName(key)}: expected ${result.error.issues[0].message} but found ${describeValue(value)}.`,
      );
    }
    spec[key] = typeof value === 'function' ? value : structuredClone(result.data);
  }
  return spec;
}
