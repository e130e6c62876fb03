import { type Command, Option } from 'commander';
import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { NET_ENGINES } from '../deep/engines/names.ts';
import { familyOf, MODELS } from '../families/registry.ts';
import { choice } from '../model/spec-check.ts';
import type { SpecOption } from '../model/spec-option.ts';
import { toNumber } from './flags.ts';
import { numbers } from './number-list.ts';
import { asFlags, flagOf } from './wording.ts';

const MODEL: SpecOption = {
  ...choice(MODELS),
  otherwise: "auto; ldm in tune or with any kernel machine's option, svm with `nu`, and odm for anomalies",
};

/** Every model's options. One that means different things to different families has each meaning. */
const SPEC_OPTIONS = new Map<string, SpecOption[]>([['model', [MODEL]]]);
for (const model of MODELS) {
  for (const [key, option] of Object.entries(familyOf(model).options(model))) {
    const known = SPEC_OPTIONS.get(key) ?? [];
    if (!option.hasNoFlag && !known.some(({ help }) => help === option.help)) SPEC_OPTIONS.set(key, [...known, option]);
  }
}

function helpOf({
  help,
  takes,
  default: value,
  otherwise = takes && value !== null ? value?.toString() : undefined,
}: SpecOption): string {
  return otherwise === undefined ? help : `${help} (default: ${otherwise})`;
}

export function addSpecFlags(command: Command, heading: string, isWanted = (_key: string): boolean => true): Command {
  command.optionsGroup(heading);
  for (const [key, meanings] of SPEC_OPTIONS) {
    if (!isWanted(key)) continue;
    const [{ takes }] = meanings;
    const [flags, help] = [
      takes ? `${flagOf(key)} <${takes}>` : flagOf(key),
      asFlags(meanings.map(helpOf).join(', or ')),
    ];
    if (takes === 'weights' || takes === 'directions')
      command.option(flags, help, (text, earlier) => (earlier ? `${earlier},${text}` : text));
    else command.option(flags, help);
  }
  if (!isWanted('engine')) return command;
  return command.addOption(new Option('--engine <name>', 'where a net trains (default: auto)').choices(NET_ENGINES));
}

/** Reads `yes=2,no=1`. */
export function numbersByClass(flag: string, text: string, expected: string): Record<string, number> {
  // A label may itself hold commas and equals signs, as in "<=50K=2".
  const entries = [...text.matchAll(/(.+?)=\s*([\d.eE+-]+)\s*(?:,|$)/gy)];
  if (entries.length === 0 || entries.map(([whole]) => whole).join('') !== text)
    throw optionError(`${flag}: expected ${expected} such as yes=2,no=1, but found ${describeValue(text)}.`);
  return Object.fromEntries(entries.map(([, label, weight]) => [label.trim(), toNumber(weight)]));
}

export const costsFrom = ({ cost }: { cost?: string[] }): Record<string, number> | undefined =>
  cost && numbersByClass('--cost', cost.join(','), 'costs');

function classWeights(text: string): unknown {
  if (text === 'balanced' || text === 'none') return text === 'none' ? null : text;
  return numbersByClass('--class-weight', text, 'balanced, or weights');
}

/** Reads `size=increasing,age=decreasing`. A column's name may itself hold commas and equals signs. */
function directions(text: string): unknown {
  const entries = [...text.matchAll(/(.+?)=\s*(increasing|decreasing)\s*(?:,|$)/gy)];
  if (entries.length > 0 && entries.map(([whole]) => whole).join('') === text)
    return Object.fromEntries(entries.map(([, column, way]) => [column.trim(), way]));
  throw optionError(
    `--monotone: expected columns such as size=increasing,age=decreasing, but found ${describeValue(text)}.`,
  );
}

/** The spec flags that were given, each as the list of its values. */
export async function gridFrom(flags: object): Promise<Record<string, unknown[]>> {
  const grid: Record<string, unknown[]> = {};
  for (const [key, [{ takes }]] of SPEC_OPTIONS) {
    const text = (flags as Record<string, string | undefined>)[key];
    if (text === undefined) continue;
    if (takes === undefined) grid[key] = [true];
    else if (takes === 'weights') grid[key] = [classWeights(text)];
    else if (takes === 'directions') grid[key] = [directions(text)];
    else grid[key] = takes === 'name' ? text.split(',').map((word) => word.trim()) : await numbers(flagOf(key), text);
  }
  return grid;
}

export async function specFrom(flags: object): Promise<Record<string, unknown>> {
  const entries = Object.entries(await gridFrom(flags)).map(([key, values]) => {
    if (values.length === 1) return [key, values[0]];
    throw new InputError(
      `${key}: train takes one value, but found ${values.length}. To try several, use "marginkit tune".`,
    );
  });
  return Object.fromEntries(entries);
}
