import * as z from 'zod/mini';
import { optionError } from '../base/errors.ts';
import { describeColumn, describeValue, listed } from '../base/messages.ts';
import { findNames } from '../data/preparation/match.ts';
import { inputName, textEncodings } from '../data/preparation/shape.ts';
import type { SpecOption } from './spec-option.ts';
import type { Labelled } from './targets.ts';
import type { TrainingSet } from './training-set.ts';

export type Monotone = Readonly<Record<string, 'increasing' | 'decreasing'>> | null;

const isMonotone = (value: unknown): boolean =>
  value === null ||
  (Object.prototype.toString.call(value) === '[object Object]' &&
    Object.values(value as object).every((way) => way === 'increasing' || way === 'decreasing'));

export const MONOTONE: SpecOption = {
  schema: z.custom(isMonotone, 'increasing or decreasing for each of some columns'),
  takes: 'directions',
  help: 'columns along which the answer may only rise or fall, such as size=increasing,age=decreasing',
  default: null,
};

/** 1 or −1 for each input column that is named. A column without a name goes by its number, from 1. */
export function monotoneSigns(monotone: Monotone | undefined, set: TrainingSet<Labelled>): Map<number, number> {
  const wanted = Object.keys(monotone ?? {});
  if (!monotone || wanted.length === 0) return new Map();
  if (set.task === 'classification' && set.classes.length > 2)
    throw optionError(`\`monotone\` needs a quantity or two classes, but the label has ${set.classes.length} classes.`);
  const { preparation } = set;
  const names = Array.from({ length: preparation.width }, (_, column) => inputName(preparation, column));
  const asked = wanted.map((name) => (!preparation.names && /^\d+$/.test(name) ? `column ${name}` : name));
  return new Map(
    findNames(asked, names).map((column, at) => {
      if (column < 0) {
        const known = listed(names.map(describeValue));
        throw optionError(
          `\`monotone\`: ${describeValue(wanted[at])} is not one of the model's columns, which are ${known}.`,
        );
      }
      if (textEncodings(preparation).some((encoding) => encoding.column === column))
        throw optionError(
          `\`monotone\`: ${describeColumn(names[column])} does not hold numbers, so it has no direction.`,
        );
      return [column, monotone[wanted[at]] === 'increasing' ? 1 : -1];
    }),
  );
}
