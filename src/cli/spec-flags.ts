import { type Command, Option } from 'commander';
import { InputError } from '../data/errors.ts';
import { describeValue } from '../data/messages.ts';
import { NET_ENGINES } from '../deep/engines/names.ts';
import { LDM_DEFAULTS, ODM_DEFAULTS } from '../kernel-machines/defaults.ts';
import { toNumber } from './flags.ts';
import { numbers } from './number-list.ts';

type Kind = 'word' | 'number' | 'class weights' | 'switch';

const SPEC_FLAGS: [flags: string, kind: Kind, description: string][] = [
  ['--model <name>', 'word', 'svm, ldm, odm, adaboost, arc-gv or net (default: ldm)'],
  ['--kernel <name>', 'word', 'linear, rbf, exponential, poly, sigmoid or precomputed (default: rbf)'],
  ['--C <number>', 'number', 'the cost of a margin below 1; inf for the hard margin (default: 1)'],
  ['--gamma <number>', 'number', "the kernel's γ (default: 1 / the sum of the scaled columns' variances)"],
  ['--degree <n>', 'number', "the poly kernel's degree (default: 3)"],
  ['--coef0 <number>', 'number', 'the constant of the poly and sigmoid kernels (default: 0)'],
  [
    '--variance-weight <number>',
    'number',
    `how hard LDM pulls the margins together (default: ${LDM_DEFAULTS.varianceWeight})`,
  ],
  ['--mean-weight <number>', 'number', `how hard LDM pushes the mean margin up (default: ${LDM_DEFAULTS.meanWeight})`],
  ['--lambda1 <number>', 'number', "the paper's λ₁, in place of --variance-weight"],
  ['--lambda2 <number>', 'number', "the paper's λ₂, in place of --mean-weight"],
  ['--lambda <number>', 'number', `what straying from ODM's band costs (default: ${ODM_DEFAULTS.lambdaPerRow} × rows)`],
  [
    '--mu <number>',
    'number',
    `the cost of a margin above the band, relative to one below (default: ${ODM_DEFAULTS.mu})`,
  ],
  ['--theta <number>', 'number', `ODM's band is 1 ± θ (default: ${ODM_DEFAULTS.theta})`],
  ['--intercept <kind>', 'word', 'free (SVM only), penalized or none (default: free for SVM, else penalized)'],
  ['--class-weight <weights>', 'class weights', 'balanced, or weights by class such as yes=2,no=1'],
  ['--probability', 'switch', 'also fit calibrated probabilities'],
  ['--scale <kind>', 'word', 'minmax, standard or none (default: minmax)'],
  ['--tol <number>', 'number', 'the relative duality gap at which to stop (default: 0.001)'],
  ['--solver <name>', 'word', 'auto, dcd, qp, or the approximate asgd (linear) and nystrom (default: auto)'],
  ['--epochs <n>', 'number', 'the most passes of asgd (default: 50) or a net (30, more on few rows)'],
  ['--landmarks <n>', 'number', 'how many rows nystrom keeps (default: up to 512)'],
  ['--rounds <n>', 'number', 'the most trees that boosting grows for each pair of classes (default: 200)'],
  ['--depth <n>', 'number', "the depth of boosting's trees; 1 gives stumps (default: 1)"],
  ['--layers <net>', 'word', "a net's hidden widths, or mnist-cnn or cifar-cnn (default: 128-32)"],
  ['--loss <name>', 'word', 'halfway, halfway-one-sided, halfway-unweighted or softmax (default: halfway)'],
  ['--image <shape>', 'word', "a CNN's height, width and channels, such as 32x32x3 (default: detected)"],
  ['--batch-size <n>', 'number', "the most rows in a net's step (default: 500)"],
  ['--learning-rate <number>', 'number', "Adam's rate (default: 0.001)"],
  ['--validation-fraction <number>', 'number', "the share of rows that choose a net's epoch (default: 0.1)"],
];

export function addSpecFlags(command: Command, heading: string, without: string[] = []): Command {
  command.optionsGroup(heading);
  for (const [flags, kind, description] of SPEC_FLAGS) {
    if (without.includes(flags.split(' ')[0])) continue;
    if (kind === 'class weights')
      command.option(flags, description, (text, earlier) => (earlier ? `${earlier},${text}` : text));
    else command.option(flags, description);
  }
  return command.addOption(new Option('--engine <name>', 'where a net trains (default: auto)').choices(NET_ENGINES));
}

function classWeights(text: string): unknown {
  if (text === 'balanced' || text === 'none') return text === 'none' ? null : text;
  // A label may itself hold commas and equals signs, as in "<=50K=2".
  const entries = [...text.matchAll(/(.+?)=\s*([\d.eE+-]+)\s*(?:,|$)/gy)];
  if (entries.length === 0 || entries.map(([whole]) => whole).join('') !== text) {
    throw new InputError(
      `--class-weight: expected balanced, or weights such as yes=2,no=1, but found ${describeValue(text)}.`,
    );
  }
  return Object.fromEntries(entries.map(([, label, weight]) => [label.trim(), toNumber(weight)]));
}

/** The spec flags that were given, each as the list of its values. */
export async function gridFrom(flags: object): Promise<Record<string, unknown[]>> {
  const grid: Record<string, unknown[]> = {};
  for (const [syntax, kind] of SPEC_FLAGS) {
    const option = new Option(syntax);
    const key = option.attributeName();
    const text = (flags as Record<string, string | undefined>)[key];
    if (text === undefined) continue;
    if (kind === 'number') grid[key] = await numbers(`--${option.name()}`, text);
    else if (kind === 'word') grid[key] = text.split(',').map((word) => word.trim());
    else grid[key] = [kind === 'switch' ? true : classWeights(text)];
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
