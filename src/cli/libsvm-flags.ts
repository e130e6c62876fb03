import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { parsePlainNumber } from '../data/cells/plain.ts';

/** The kernels that -t numbers. */
export const KERNEL_CODES = ['linear', 'poly', 'rbf', 'sigmoid', 'precomputed'] as const;

/** A flag's meaning: what it expects, and the test of that. */
type Rule = [expected: string, holds: (value: number) => boolean];

const ANY: Rule = ['a number', () => true];
const SWITCH: Rule = ['0 or 1', (value) => value === 0 || value === 1];
const POSITIVE: Rule = ['a positive number', (value) => value > 0];
const NOT_NEGATIVE: Rule = ['a number of 0 or more', (value) => value >= 0];
const wholeNumber = (least: number, most: number): Rule => [
  `a whole number from ${least} to ${most}`,
  (value) => Number.isInteger(value) && value >= least && value <= most,
];

const TRAIN_RULES = {
  s: wholeNumber(0, 4),
  t: wholeNumber(0, KERNEL_CODES.length - 1),
  d: wholeNumber(0, 2 ** 31 - 1),
  g: NOT_NEGATIVE,
  r: ANY,
  c: ANY,
  n: ANY,
  p: ANY,
  m: POSITIVE,
  e: POSITIVE,
  h: SWITCH,
  b: SWITCH,
  v: ['a whole number of 2 or more', (value) => Number.isInteger(value) && value >= 2],
} satisfies Record<string, Rule>;

export interface LibsvmFlags {
  values: { [letter in keyof typeof TRAIN_RULES]?: number };
  /** The factors of -wi, by label. */
  weights: Map<number, number>;
  quiet: boolean;
  files: string[];
}

/** As in LIBSVM, flags come before the files, and each but -q takes the next word. */
function parseFlags(
  command: string,
  words: readonly string[],
  rules: Record<string, Rule>,
  weighted: boolean,
): LibsvmFlags {
  const flags: LibsvmFlags = { values: {}, weights: new Map(), quiet: false, files: [] };
  const isFlag = (word: string): boolean => /^-./.test(word);
  let at = 0;
  while (at < words.length && isFlag(words[at])) {
    const flag = words[at++];
    if (flag === '-q') {
      flags.quiet = true;
      continue;
    }
    const isWeight = weighted && /^-w[+-]?\d+$/.test(flag);
    if (!isWeight && !Object.hasOwn(rules, flag.slice(1))) {
      const known = [...Object.keys(rules), ...(weighted ? ['wi'] : []), 'q'].map((name) => `-${name}`).join(' ');
      throw optionError(`${command} does not take ${flag}. It takes ${known}.`);
    }
    const [expected, holds] = isWeight ? NOT_NEGATIVE : rules[flag.slice(1)];
    const word = words[at++];
    const value = parsePlainNumber(word ?? '');
    if (!Number.isFinite(value) || !holds(value))
      throw optionError(`${flag} ${word === undefined ? 'has no value' : `cannot be ${word}`}. Give ${expected}.`);
    if (isWeight) flags.weights.set(Number(flag.slice(2)), value * (flags.weights.get(Number(flag.slice(2))) ?? 1));
    else Object.assign(flags.values, { [flag.slice(1)]: value });
  }
  flags.files = words.slice(at);
  const late = flags.files.find(isFlag);
  if (late) throw optionError(`${describeValue(late)} follows a file name. Put the flags before the files.`);
  return flags;
}

/** As in LIBSVM, these are checked only where the type or the kernel uses them. */
function checkUsed({ s = 0, t = 2, c, n, p, d }: LibsvmFlags['values']): void {
  const used: [flag: string, value: number | undefined, rule: Rule, isUsed: boolean][] = [
    ['-c', c, POSITIVE, s === 0 || s >= 3],
    ['-n', n, ['a number above 0, and at most 1', (value) => value > 0 && value <= 1], [1, 2, 4].includes(s)],
    ['-p', p, NOT_NEGATIVE, s === 3],
    ['-d', d, wholeNumber(1, 100), t === 1],
  ];
  for (const [flag, value, [expected, holds], isUsed] of used) {
    if (isUsed && value !== undefined && !holds(value))
      throw optionError(`${flag} cannot be ${value}. Give ${expected}.`);
  }
}

export function parseTrainFlags(words: readonly string[]): LibsvmFlags {
  const flags = parseFlags('svm-train', words, TRAIN_RULES, true);
  checkUsed(flags.values);
  if (flags.files.length === 1 || flags.files.length === 2) return flags;
  throw optionError('Usage: marginkit svm-train [flags] training_file [model_file]');
}

export function parsePredictFlags(words: readonly string[]): LibsvmFlags {
  const flags = parseFlags('svm-predict', words, { b: SWITCH }, false);
  if (flags.files.length === 3) return flags;
  throw optionError('Usage: marginkit svm-predict [flags] test_file model_file output_file');
}

/** C's %g, in which LIBSVM prints. */
export function sixDigits(value: number): string {
  const [digits, power] = value.toExponential(5).split('e');
  if (Number(power) >= -4 && Number(power) < 6) return String(Number(value.toPrecision(6)));
  return `${Number(digits)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}
