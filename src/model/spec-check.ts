import * as z from 'zod/mini';
import { InputError } from '../data/errors.ts';
import { describeValue, flagOf } from '../data/messages.ts';

/** A model's options. Each schema's error message completes "expected …". */
export type SpecShape = Record<string, z.ZodMiniType>;

export const oneOf = (...names: string[]): z.ZodMiniType => z.enum(names, `one of ${names.join(', ')}`);
export const positive = (expected = 'a positive number'): z.ZodMiniNumber =>
  z.number(expected).check(z.gt(0, expected));
export const nonNegative = (expected = 'a number of 0 or more'): z.ZodMiniNumber =>
  z.number(expected).check(z.gte(0, expected));
export const wholeUpTo = (most: number, expected = `a whole number from 1 to ${most}`): z.ZodMiniType =>
  z.int(expected).check(z.gte(1, expected), z.lte(most, expected));

const CLASS_WEIGHT = 'balanced, or a weight of 0 or more for each class';

function isClassWeight(value: unknown): boolean {
  if (value === null || value === 'balanced') return true;
  const isPlain = Object.prototype.toString.call(value) === '[object Object]';
  return isPlain && Object.values(value as object).every((weight) => Number.isFinite(weight) && weight >= 0);
}

/** Options that mean the same in every family that takes them. */
export const SHARED_OPTIONS = {
  // A record's schema would copy the weights, and lose that of a class named __proto__.
  classWeight: z.custom(isClassWeight, CLASS_WEIGHT),
  probability: z.boolean('true or false'),
  scale: oneOf('none', 'minmax', 'standard'),
};

/** "gamma", or "varianceWeight (--variance-weight)" where the flag is spelled otherwise. */
export function optionName(key: string): string {
  const flag = flagOf(key);
  return flag === `--${key}` ? key : `${key} (${flag})`;
}

/** Returns a checked copy, without the options that are undefined. */
export function checkOptions(
  model: string,
  shape: SpecShape,
  given: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const spec: Record<string, unknown> = { model };
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(shape, key)) {
      throw new InputError(
        `${optionName(key)} is not an option of ${model}. Its options are ${Object.keys(shape).join(', ')}.`,
      );
    }
    const result = shape[key].safeParse(value);
    if (!result.success) {
      throw new InputError(
        `${optionName(key)}: expected ${result.error.issues[0].message} but found ${describeValue(value)}.`,
      );
    }
    spec[key] = structuredClone(result.data);
  }
  return spec;
}
