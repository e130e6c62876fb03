// Drives the boosting routines: one or more fits, a few rounds at a time.
import type { Heap } from '../compute/heap.ts';
import type { Work } from '../compute/job.ts';
import type { TreeRecord } from '../compute/tree-job.ts';
import { FIT_FIELDS, paddedRows, storeTreeRecords, treeJob } from '../compute/tree-job.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { BinnedFeature } from './bins/binned.ts';
import { binCount, questionOf } from './bins/binned.ts';
import { GROUP, histogramRows, slotsOf } from './bins/vectors.ts';
import type { ForestBuilder } from './forest.ts';
import type { Goal } from './goal.ts';
import type { TreeSettings } from './settings.ts';

/** As in fit.h. */
const [STATE_BYTES, GROUP_BYTES, SCRATCH_BYTES, BLOCK_ROWS] = [12288, 208, 82560, 2 ** 16];
const [BIN_BYTES, PACKED_BYTES] = [12 * GROUP, 8 * GROUP];
const [FIRST_ROUND, ROUND] = [FIT_FIELDS.indexOf('firstRound'), FIT_FIELDS.indexOf('round')];

/** The most rounds that `boost` takes at once. */
export const MOST_STEP = 25;
/** In cells added to histograms: about 20 ms. A chunk is kept under it, so that a fit can be cancelled. */
const CELLS_A_CHUNK = 6e7;
/**
 * Threads share a tree's rows where filling a leaf's histogram takes so many times as long as its size, since one
 * thread has to fetch the others' histograms; and where it takes so many cells, which pays for handing it out.
 */
const [FILLINGS_TO_SHARE, CELLS_TO_SHARE] = [8, 12_000];
/** What a cell costs, in the workspace's multiply-adds. */
const CELL_COST = 10;

/** What all the fits have in common. */
export interface Boosting {
  goal: Goal;
  rows: number;
  counted: Uint8Array;
  settings: TreeSettings;
  /** The same for every fit. */
  sparse: readonly BinnedFeature[];
  keepsTrees: boolean;
}

export interface FitRows {
  dense: readonly BinnedFeature[];
  /** In the heap. */
  weights: Float32Array;
  seed: number;
}

interface Fit {
  features: BinnedFeature[];
  start: Float64Array;
  scores: Float32Array;
  gains: Float64Array;
  sizes: Int32Array;
  splits: Int32Array;
  values: Float32Array;
  covers: Float32Array | undefined;
}

/** Features with as many bins lie side by side. */
const byBins = (features: readonly BinnedFeature[]): BinnedFeature[] =>
  features.toSorted((a, b) => binCount(b) - binCount(a));

function featureRecord(binned: BinnedFeature, { monotone }: TreeSettings): TreeRecord<'FeatureRecord'> {
  const { feature, column, sparse, hasGaps, isNominal } = binned;
  return {
    column,
    rows: sparse?.rows,
    entryBins: sparse?.bins,
    entries: sparse?.rows.length,
    usualBin: sparse?.usualBin,
    bins: binCount(binned),
    hasGaps,
    isNominal,
    sign: monotone?.(feature.column, feature.entry),
  };
}

export class Booster {
  readonly fits: Fit[] = [];
  round = 0;
  readonly #boosting: Boosting;
  readonly #workspace: Workspace;
  readonly #records: Float64Array;
  readonly #directions: Float32Array;
  readonly #scratch: { scratch: Uint8Array; scratchBytes: number; histogramRows: number; threads: number };
  readonly #span: number;
  /** For one tree of one fit: the cells that are added to histograms, and all its work in that unit. */
  #filled = 0;
  readonly #cells: number;
  #histogramRows = 0;

  constructor(workspace: Workspace, boosting: Boosting, fits: readonly FitRows[]) {
    const { goal, rows, settings } = boosting;
    this.#boosting = { ...boosting, sparse: byBins(boosting.sparse) };
    const { heap, threads } = workspace;
    this.#workspace = workspace;
    this.#span = Math.min(BLOCK_ROWS / 4, Math.max(2048, 2 ** Math.ceil(Math.log2(rows / 32))));
    this.#directions = heap.zeros(Float32Array, MOST_STEP * goal.outputs);
    const slots = slotsOf(heap, this.#boosting.sparse, rows);
    this.#records = storeTreeRecords(
      heap,
      'FitRecord',
      fits.map((fit) => this.#addFit(heap, fit, slots)),
    );
    this.#cells =
      this.#filled +
      rows * (settings.leaves / 4 + 12 * goal.outputs) +
      6 * GROUP * this.#histogramRows * settings.leaves;
    const scratchBytes = SCRATCH_BYTES + this.#histogramRows * (PACKED_BYTES + BIN_BYTES);
    const scratch = heap.zeros(Uint8Array, threads * scratchBytes);
    this.#scratch = { scratch, scratchBytes, histogramRows: this.#histogramRows, threads };
  }

  /** Adds up to `MOST_STEP` trees to every fit. */
  *boost(rounds: number): Work {
    const { goal, rows } = this.#boosting;
    const [records, size, end] = [this.#records, FIT_FIELDS.length, this.round + rounds];
    for (let at = 0; at < rounds && goal.outputs > 1; at++)
      goal.writeDirection(this.round + at, this.#directions.subarray(at * goal.outputs, (at + 1) * goal.outputs));
    for (const fit of this.fits.keys()) records[fit * size + FIRST_ROUND] = this.round;

    const [cells, count, threads] = [this.#cells, this.fits.length, this.#workspace.threads];
    const filling = this.#filled / this.#boosting.settings.leaves;
    const isWorthSharing = filling > Math.max(CELLS_TO_SHARE, FILLINGS_TO_SHARE * GROUP * this.#histogramRows);
    const sharesRows = cells > CELLS_A_CHUNK || (threads >= 2 * count && isWorthSharing && rows > 2 * this.#span);
    if (sharesRows) for (const fit of this.fits.keys()) yield* this.#boostByRows(records.subarray(fit * size), end);
    for (let round = this.round; round < end && !sharesRows; ) {
      const step = Math.min(end - round, Math.floor(CELLS_A_CHUNK / cells));
      round += step;
      yield treeJob(
        'boost_alone',
        { ...this.#scratch, fits: records, endRound: round },
        count,
        CELL_COST * cells * step * count,
      );
    }
    this.round = end;
  }

  /** Hands over the first fit's trees of the last `boost`. `known` remembers the questions from call to call. */
  addTrees(rounds: number, builder: ForestBuilder, known: Map<number, number>): void {
    const { features, sizes, splits, values, covers } = this.fits[0];
    const [{ leaves }, { outputs }] = [this.#boosting.settings, this.#boosting.goal];
    for (let tree = 0; tree < rounds; tree++) {
      const [first, end] = [tree * leaves, tree * leaves + sizes[tree]];
      for (let at = first; at < end - 1; at++) {
        const [feature, word] = [splits[2 * at], splits[2 * at + 1]];
        const key = feature * 2 ** 16 + (word >> 8);
        if (!known.has(key)) {
          const asked = questionOf(features[feature], (word >> 8) & 255, word >> 16);
          known.set(key, builder.question(features[feature].feature, ...asked));
        }
        builder.addSplit(known.get(key) as number, word & 255);
      }
      builder.addLeaves(values.subarray(first * outputs, end * outputs), (covers as Float32Array).subarray(first, end));
    }
  }

  *#boostByRows(record: Float64Array, end: number): Work {
    const { rows, settings } = this.#boosting;
    const perThread = 2 ** Math.ceil(Math.log2(rows / this.#workspace.threads));
    const even = this.#span * Math.ceil(rows / this.#workspace.threads / this.#span);
    const longest = 2 ** Math.floor(Math.log2((rows * CELLS_A_CHUNK) / this.#cells));
    // A chunk never reaches from one block into the next.
    const chunkRows = Math.max(this.#span, Math.min(BLOCK_ROWS, longest, rows <= BLOCK_ROWS ? even : perThread / 4));
    const fields = { ...this.#scratch, fits: record, chunkRows };
    const cost = Math.max(1e6, (CELL_COST * this.#cells) / settings.leaves);
    const [onRows, step] = [
      treeJob('boost_rows', fields, Math.ceil(rows / chunkRows), cost),
      treeJob('boost_step', fields, 1, 0),
    ];
    while (record[ROUND] < end) {
      yield onRows;
      this.#workspace.runAlone(step);
    }
  }

  #addFit(heap: Heap, { weights, seed, ...own }: FitRows, slots: ReturnType<typeof slotsOf>): TreeRecord<'FitRecord'> {
    const { goal, rows, counted, settings, sparse, keepsTrees } = this.#boosting;
    const { leaves, minLeaf, learningRate, rowShare, randomCuts, varianceWeight, meanWeight } = settings;
    const [{ loss, outputs, targets }, padded, dense] = [goal, paddedRows(rows), byBins(own.dense)];
    const features = [...sparse, ...dense];
    const records = features.map((feature) => featureRecord(feature, settings));
    const sampledFeatures = Math.ceil(settings.columnShare * features.length - 1e-9);
    const widest = dense.slice(0, sampledFeatures);
    const ownRows = histogramRows(sparse) + histogramRows(widest);
    this.#histogramRows = Math.max(this.#histogramRows, ownRows);
    this.#filled = Math.max(this.#filled, 3 * (rows * widest.length + slots.slots.length));

    const start = goal.startingScores(weights);
    const scores = heap.reserve(Float32Array, padded * outputs);
    for (const [output, score] of start.entries()) scores.fill(score, output * padded, (output + 1) * padded);
    const found = {
      scores,
      gains: heap.zeros(Float64Array, features.length),
      sizes: heap.reserve(Int32Array, MOST_STEP),
      splits: heap.reserve(Int32Array, 2 * MOST_STEP * leaves),
      values: heap.reserve(Float32Array, MOST_STEP * leaves * outputs),
      covers: keepsTrees ? heap.reserve(Float32Array, MOST_STEP * leaves) : undefined,
    };
    this.fits.push({ features, start, ...found });
    const spanWidth = 8 * Math.ceil((2 * outputs * leaves) / 8);
    return {
      ...found,
      ...slots,
      ...{ rows, loss, outputs, targets, weights, counted, seed, sampledFeatures, spanWidth },
      ...{ leaves, minLeaf, learningRate, rowShare, randomCuts, varianceWeight, meanWeight },
      // Without any, a leaf that has no curvature would divide by zero.
      l2: Math.max(1e-6, settings.l2),
      features: storeTreeRecords(heap, 'FeatureRecord', records),
      featureCount: features.length,
      sparseCount: sparse.length,
      isMonotone: records.some(({ sign }) => sign),
      span: this.#span,
      spanSums: heap.reserve(Float64Array, Math.ceil(rows / this.#span) * spanWidth),
      state: heap.zeros(Uint8Array, STATE_BYTES),
      groups: heap.reserve(Uint8Array, GROUP_BYTES * (Math.ceil(features.length / GROUP) + 1)),
      pairs: heap.reserve(Float64Array, padded),
      leafOf: heap.reserve(Uint8Array, padded),
      bag: heap.reserve(Uint8Array, padded / 8),
      rowBins: heap.reserve(Uint8Array, padded * GROUP * Math.ceil(widest.length / GROUP)),
      histograms: heap.reserve(Uint8Array, leaves * ownRows * BIN_BYTES),
      histogramRows: ownRows,
      classGradients: heap.reserve(Float32Array, outputs > 1 ? 2 * outputs * padded : 0),
      directions: this.#directions,
    };
  }
}
