import { addScaled, concatenatedNumbers, largest, pick, range, scaled, sum } from '../base/vectors.ts';
import type { Split } from '../data/splits/splitter.ts';
import { weightByClass } from '../model/class-weights.ts';
import { heldOutRows } from '../model/held-out.ts';
import { blended } from './blend.ts';
import type { Logits } from './logits.ts';
import { fitLogits, priorOf } from './logits.ts';
import type { Lesson, MemberTrainer, OnShare } from './trainers/member-trainer.ts';
import type { Truth, Weighing } from './weights.ts';
import { weigh } from './weights.ts';

/** One style of a trainer, with its outputs for the rows that have been held out so far. */
interface Candidate {
  trainer: MemberTrainer;
  style: number;
  outputs: Float64Array;
}

export interface Winner extends Omit<Candidate, 'outputs'> {
  /** What its outputs are multiplied by in the blend. */
  weight: number;
  /** That weight once the outputs are logits, as a share of all. */
  share: number;
}

export interface Outcome {
  winners: Winner[];
  /** What the blend adds to their weighted outputs. */
  offsets: Float64Array;
  /** The held-out rows, and the blend's outputs for each by weights that were fitted without it. */
  rows: Int32Array;
  outputs: Float64Array;
  /** Their outputs by the blend's own weights. */
  plainOutputs: Float64Array;
}

/** The held-out rows are dealt into so many parts, and each is answered by the others' weights. */
const PARTS = 4;
/** Even on noise, the blend keeps the order of a member's scores. */
const LEAST_WEIGHT = 0.02;

/** An audition is judged on about this many rows, and must lower their loss by that share. */
const [AUDITION_ROWS, LEAST_GAIN] = [200, 0.01];

/** Judges candidates on the rows that some splits hold out. */
class Jury {
  readonly rows: Int32Array;
  readonly #truth: Truth;
  readonly #shares: Float64Array | undefined;
  /** The prior, with 0 for a class without rows. */
  readonly #origin: Float64Array;
  readonly #known = new Map<Candidate, { units: Logits; logits: Float64Array }>();

  constructor({ set }: Lesson, splits: readonly Split[]) {
    const rows = heldOutRows(splits);
    const [isRegression, prior] = [set.task === 'regression', priorOf(set, set.weights)];
    const targets = set.task === 'regression' ? pick(set.values, rows) : pick(set.classIndex, rows);
    this.rows = rows;
    this.#truth = { weights: pick(set.weights, rows), targets, prior, isRegression };
    this.#origin = prior.map((output) => (Number.isFinite(output) ? output : 0));
    if (set.task === 'classification')
      this.#shares = scaled(Float64Array.from(weightByClass(set, set.weights)), 1 / sum(set.weights));
  }

  /** A candidate's outputs as logits or values, and the way there. */
  calibrated(candidate: Candidate): { units: Logits; logits: Float64Array } {
    const [{ trainer, outputs }, { targets, weights, prior }] = [candidate, this.#truth];
    if (trainer.givesLogits || !this.#shares)
      return { units: { slope: 1, offsets: prior.map(() => 0) }, logits: outputs };
    let known = this.#known.get(candidate);
    if (!known) {
      const units = fitLogits(outputs, targets as Int32Array, weights, this.#shares);
      known = { units, logits: outputs.map((output, at) => units.slope * output + units.offsets[at % prior.length]) };
      this.#known.set(candidate, known);
    }
    return known;
  }

  weigh(candidates: readonly Candidate[], some = range(this.rows.length), from?: Weighing): Weighing {
    // One member whose margins were calibrated on these rows has nothing left to weigh.
    const isSettled = candidates.length === 1 && (!candidates[0].trainer.givesLogits || some.length === 0);
    if (isSettled) return { weights: Float64Array.of(1), lift: 0 };
    return weigh(
      candidates.map((candidate) => this.calibrated(candidate).logits),
      this.#truth,
      some,
      from,
    );
  }

  /** Drops the least of the candidates, until each has earned its share. */
  keep(given: readonly Candidate[], leastShare: number): { candidates: Candidate[]; weighing: Weighing } {
    let [candidates, weighing] = [[...given], this.weigh(given)];
    while (candidates.length > 1) {
      const { weights, lift } = weighing;
      const least = weights.lastIndexOf(-largest(scaled(weights, -1)));
      if (weights[least] > leastShare * sum(weights)) break;
      candidates = candidates.toSpliced(least, 1);
      weighing = this.weigh(candidates, undefined, { weights: weights.filter((_, at) => at !== least), lift });
    }
    if (candidates.length === 1) weighing.weights[0] = Math.max(LEAST_WEIGHT, weighing.weights[0]);
    return { candidates, weighing };
  }

  /** What is added to the candidates' weighted logits. */
  offsetsOf({ weights, lift }: Weighing): Float64Array {
    return scaled(this.#origin, 1 + lift - sum(weights));
  }

  outputsOf(candidates: readonly Candidate[], weighing: Weighing): Float64Array {
    const members = Array.from(weighing.weights, (weight) => ({ weight }));
    return blended(
      { members, offsets: this.offsetsOf(weighing) },
      candidates.map((each) => this.calibrated(each).logits),
    );
  }

  crossFitted(candidates: readonly Candidate[], whole: Weighing): Float64Array {
    const [count, all] = [this.#origin.length, range(this.rows.length)];
    const outputs = new Float64Array(all.length * count);
    for (let part = 0; part < PARTS; part++) {
      // Neighbours stay together, since they may be of one fold, group or time.
      const [first, end] = [part, part + 1].map((edge) => Math.floor((edge * all.length) / PARTS));
      const weighing = this.weigh(
        candidates,
        all.filter((at) => at < first || at >= end),
        whole,
      );
      outputs.set(this.outputsOf(candidates, weighing).subarray(first * count, end * count), first * count);
    }
    return outputs;
  }
}

/** Whether a trainer's cheap fit on the first of the splits lowers the loss of the others, whose outputs start with those rows. */
async function passesAudition(
  lesson: Lesson,
  trainer: MemberTrainer,
  others: readonly Candidate[],
  splits: readonly Split[],
): Promise<boolean> {
  if (!trainer.audition || others.length === 0) return true;
  const some = splits.slice(0, Math.ceil(AUDITION_ROWS / splits[0].test.length));
  const [jury, outputs] = [new Jury(lesson, some), await trainer.audition(some)];
  const rivals = others.map((other) => ({ ...other, outputs: other.outputs.subarray(0, outputs.length) }));
  const [without = 0, within = 0] = [rivals, [...rivals, { trainer, style: 0, outputs }]].map(
    (each) => jury.weigh(each).loss,
  );
  return within < (1 - LEAST_GAIN) * without;
}

/** Tries every style of every trainer on the first stage's splits. Only those that earn weight go on to the next. */
export async function holdContest(
  lesson: Lesson,
  trainers: readonly MemberTrainer[],
  stages: readonly Split[][],
  onShare: OnShare,
): Promise<Outcome> {
  let candidates = trainers.flatMap((trainer) =>
    Array.from(range(trainer.styles), (style): Candidate => ({ trainer, style, outputs: new Float64Array(0) })),
  );
  if (stages.length === 0) candidates = candidates.slice(0, 1);
  const inTurn = trainers.toSorted((a, b) => Number('audition' in a) - Number('audition' in b));
  let [jury, weighing] = [new Jury(lesson, []), { weights: Float64Array.of(1), lift: 0 } as Weighing];
  for (const [stage, splits] of stages.entries()) {
    const [total, tried] = [candidates.length, [] as Candidate[]];
    for (const trainer of inTurn) {
      const own = candidates.filter((candidate) => candidate.trainer === trainer);
      if (own.length === 0 || (stage === 0 && !(await passesAudition(lesson, trainer, tried, splits)))) continue;
      const progress = (share: number): void =>
        onShare((stage + (tried.length + share * own.length) / total) / stages.length);
      const outputs = await trainer.tryOn(
        splits,
        own.map(({ style }) => style),
        progress,
      );
      tried.push(...own.map((each, at) => ({ ...each, outputs: concatenatedNumbers([each.outputs, outputs[at]]) })));
    }
    jury = new Jury(lesson, stages.slice(0, stage + 1).flat());
    ({ candidates, weighing } = jury.keep(tried, lesson.budget.leastShare));
  }
  const [{ weights }, offsets] = [weighing, jury.offsetsOf(weighing)];
  const winners = candidates.map((candidate, at): Winner => {
    const { units } = jury.calibrated(candidate);
    addScaled(offsets, weights[at], units.offsets);
    const { trainer, style } = candidate;
    return { trainer, style, weight: weights[at] * units.slope, share: weights[at] / sum(weights) };
  });
  return {
    winners,
    offsets,
    rows: jury.rows,
    outputs: jury.crossFitted(candidates, weighing),
    plainOutputs: jury.outputsOf(candidates, weighing),
  };
}
