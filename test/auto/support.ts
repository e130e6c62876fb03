import { ONE_OUTPUT_A_CLASS } from '../../src/auto/blend.ts';
import { BUDGETS } from '../../src/auto/effort.ts';
import { stagesOf } from '../../src/auto/plan.ts';
import { standardised } from '../../src/auto/rows.ts';
import { TrainedAuto } from '../../src/auto/trained-auto.ts';
import { additiveTrainer } from '../../src/auto/trainers/additive.ts';
import { kernelTrainer } from '../../src/auto/trainers/kernel.ts';
import { linearTrainer } from '../../src/auto/trainers/linear.ts';
import { learnTexts } from '../../src/auto/trainers/text.ts';
import { treesTrainer } from '../../src/auto/trainers/trees.ts';
import { toDataset } from '../../src/data/input.ts';
import { targetsFor } from '../../src/families/registry.ts';
import { decodingOf } from '../../src/model/decoders/decoder.ts';
import { classesOf } from '../../src/model/targets.ts';
import { changedSet, prepareTraining } from '../../src/model/training-set.ts';
import { randomNumbers } from '../support/data.ts';

const WORDS = 'parcel door late early box item thanks please call sent left order about again back new old'.split(' ');

export const chance = (seed: number) => {
  const uniform = randomNumbers(seed);
  const among = (items) => items[Math.floor(uniform() * items.length)];
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  const below = (count: number) => Math.floor(uniform() * count);
  const sentence = () => Array.from({ length: 4 + below(5) }, () => among(WORDS)).join(' ');
  return { uniform, among, normal, below, sentence };
};

/** Rows that `make` gives as [record, label]. */
export function tableOf(rows: number, seed: number, make) {
  const random = chance(seed);
  const made = Array.from({ length: rows }, (_, row) => make(random, row));
  return { x: made.map(([record]) => record), y: made.map(([, label]) => label) };
}

/** Numbers with gaps and zeros, and categories. `classes` of 0 gives a quantity. */
export const mixedTable = (rows: number, classes: number, { seed = 1, hasText = false } = {}) =>
  tableOf(rows, seed, ({ normal, below, uniform, sentence }) => {
    const [width, depth, colour, size, isBroken] = [
      Number((3 + normal()).toFixed(2)),
      below(4),
      below(5),
      below(3),
      hasText && below(2) > 0,
    ];
    const value = width / (1 + depth) + Math.sin(colour * (size + 1)) + 2 * Number(isBroken) + 0.2 * normal();
    const note = hasText && { note: `${sentence()} ${isBroken ? 'broken' : 'fine'}` };
    return [
      { width: uniform() < 0.05 ? null : width, colour: `c${colour}`, depth, size: `s${size}`, ...note },
      classes === 0 ? value : `k${Math.max(0, Math.min(classes - 1, Math.floor(value / (classes === 2 ? 1.7 : 1))))}`,
    ];
  });

export const TRAINERS = {
  trees: treesTrainer,
  kernel: kernelTrainer,
  additive: additiveTrainer,
  linear: linearTrainer,
};

export async function lessonOf(data, task?) {
  const whole = targetsFor([{ model: 'auto', task }], toDataset(data));
  const { set } = standardised(prepareTraining(whole.data, 'blend', whole));
  const classes = classesOf(set);
  const outputs = classes.length > 2 ? classes.length : 1;
  const lesson = { set, outputs, monotone: new Map(), effort: 'normal', budget: BUDGETS.normal, seed: 0, options: {} };
  const { texts, views } = await learnTexts(lesson, () => {});
  return { ...lesson, texts, set: changedSet(set, { views }) };
}

/** A blend of those kinds, whether or not they would earn weight. */
export async function blendOf(data, kinds = Object.keys(TRAINERS)) {
  const lesson = await lessonOf(data);
  const { set, texts, outputs } = lesson;
  const members = [];
  for (const kind of kinds) {
    const trainer = TRAINERS[kind](lesson);
    const shares = new Float64Array(trainer.styles).fill(1 / trainer.styles);
    await trainer.tryOn(stagesOf(set, lesson.budget, 0, false)[0].slice(0, 1), [...shares.keys()], () => {});
    members.push({ ...(await trainer.finish(shares, () => {})).fitted, weight: 1 / kinds.length });
  }
  const chosen = { members: members.map(({ kind, weight }) => ({ kind, weight })) };
  const spec = { model: 'auto', task: set.task, effort: 'normal', scale: 'blend', chosen };
  const fit = { objective: null, gap: null, supportVectors: null, converged: true, warnings: [], notices: [] };
  const classes = classesOf(set);
  const decoding = decodingOf({ task: set.task, ...ONE_OUTPUT_A_CLASS }, classes.length);
  const offsets = new Float64Array(outputs).map((_, output) => 0.1 * (1 + output));
  return new TrainedAuto({ spec, classes, preparation: set.preparation, fit }, { members, texts, offsets, decoding });
}
