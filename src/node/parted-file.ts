import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { platform } from '#platform';
import { InputError } from '../base/errors.ts';
import { deriveSeed } from '../base/random.ts';
import { range } from '../base/vectors.ts';
import { MEGABYTE } from '../compute/heap.ts';
import { checkClasses, classIndices, labelsOf, withUsualSpellings } from '../data/classes.ts';
import { pickRows } from '../data/dataset.ts';
import type { FileOptions } from '../data/formats/options.ts';
import { parseData } from '../data/formats/parse.ts';
import { applyPreparation } from '../data/preparation/apply.ts';
import { fitPreparation } from '../data/preparation/fit.ts';
import { CategoryTally, widened } from '../data/preparation/in-parts.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { outputWidth } from '../data/preparation/shape.ts';
import type { Label } from '../data/types.ts';
import type { Part, PartedData } from '../kernel-machines/streaming.ts';
import { sortedClasses } from '../margin/classes.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkClassCount, MAX_CLASSES } from '../model/pairs.ts';
import { blocksOf, DealtLines, sizeUp } from './deal-lines.ts';
import { writeInPlace } from './output/temporary.ts';
import { fullPaths } from './read-data.ts';

const PART_BYTES = 16 * MEGABYTE;
/** Parsed, a part takes up to about this many times the room of its text. */
const EXPANSION = 16;

export interface PartedFile extends PartedData {
  rows: number;
}

async function deal(
  path: string,
  folder: string,
  options: FileOptions & TrainOptions,
): Promise<{ dealt: DealtLines; firstIndex?: 0 | 1 }> {
  const { seed = 0, memory = Number.POSITIVE_INFINITY, signal } = options;
  const { gzipped, bytes } = await sizeUp(path);
  const parts = Math.max(
    1,
    Math.ceil(bytes / Math.max(MEGABYTE / 16, Math.min(PART_BYTES, (memory * MEGABYTE) / EXPANSION))),
  );
  const refusal = new InputError(
    `${path} cannot be streamed: that takes LIBSVM, CSV, TSV, JSON lines or ARFF text with rows, and not UTF-16.`,
  );
  let dealt: DealtLines | undefined;
  let done = 0;
  let { firstIndex } = options;
  for await (const block of blocksOf(path, gzipped)) {
    signal?.throwIfAborted();
    if (!dealt) {
      const first = block.subarray(0, 1024).includes(0)
        ? undefined
        : await parseData({ source: basename(path), bytes: block }, options);
      if (!first?.lines || first.lineWord === 'row') throw refusal;
      dealt = new DealtLines(folder, parts, first.lines[0] - 1);
    }
    // One part with a feature 0 settles the numbering of all.
    if (block.includes(' 0:') || block.includes('\t0:')) firstIndex ??= 0;
    dealt.deal(block, deriveSeed(seed, done));
    done += block.length;
    options.onProgress?.({ stage: 'shuffling', fraction: Math.min(1, done / bytes) });
  }
  if (!dealt) throw refusal;
  return { dealt, firstIndex };
}

/**
 * Turns a text file into prepared parts in `folder`, holding one in memory at a time.
 * The preparation is fitted on the first part, which is a random sample of the rows, and completed by the others.
 */
export async function partFile(
  path: string,
  folder: string,
  scale: Scale,
  options: FileOptions & TrainOptions,
): Promise<PartedFile> {
  const { dealt, firstIndex } = await deal(path, folder, options);
  const { parts } = dealt;
  const source = basename(path);
  const partPath = (part: number): string => join(folder, `${part}.part`);
  const found: Label[] = [];
  const [counts, totals]: number[][] = [[], []];
  const notices = new Map<string, string>();
  let preparation: Preparation | undefined;
  let rows = 0;
  async function withAllCategories(first: Preparation): Promise<Preparation> {
    if (parts === 1 || !first.encodings.some(({ kind }) => kind === 'category')) return first;
    const tally = new CategoryTally(first);
    for (let part = 0; part < parts; part++) {
      tally.add(
        await dealt.read(part, (bytes) => parseData({ source, bytes }, { ...options, like: first, labelled: true })),
      );
      await platform.nextTurn();
      options.signal?.throwIfAborted();
    }
    return tally.preparation();
  }

  for (let part = 0; part < parts; part++) {
    await dealt.read(part, async (bytes, renumbered) => {
      const parsed = await parseData({ source, bytes }, { ...options, firstIndex, like: preparation, labelled: true });
      const whole = { ...parsed, files: fullPaths([path]) };
      rows += whole.x.shape[0];
      const data = whole.weights
        ? pickRows(
            whole,
            range(whole.x.shape[0]).filter((row) => whole.weights?.[row] !== 0),
          )
        : whole;
      preparation ??= await withAllCategories(fitPreparation(data, scale, { keepsWidth: true }).preparation);
      preparation = widened(preparation, data, scale);
      const applied = applyPreparation(preparation, data);
      const known = classIndices(data, found);
      for (const label of new Set(withUsualSpellings(labelsOf(data), data).y.filter((_, row) => known[row] < 0)))
        found.push(label);
      if (part === parts - 1 || found.length > MAX_CLASSES) checkClasses(sortedClasses(found), rows, data);
      checkClassCount(found.length);
      const classIndex = classIndices(data, found);
      const weights = data.weights ?? new Float64Array(classIndex.length).fill(1);
      for (let row = 0; row < classIndex.length; row++) {
        counts[classIndex[row]] = (counts[classIndex[row]] ?? 0) + 1;
        totals[classIndex[row]] = (totals[classIndex[row]] ?? 0) + weights[row];
      }
      for (const notice of data.notices.map(renumbered)) notices.set(notice, notice);
      // Notices that differ only in their counts are given once.
      for (const notice of applied.notices)
        notices.set(notice.replace(/\d+/g, ''), `In one of ${parts} parts: ${notice}`);
      writeInPlace(partPath(part), serialize({ matrix: applied.matrix, classIndex, weights } satisfies Part));
    });
    options.onProgress?.({ stage: 'reading', fraction: (part + 1) / parts });
    await platform.nextTurn();
    options.signal?.throwIfAborted();
  }

  const classes = sortedClasses(found);
  const sortedIndex = found.map((label) => classes.indexOf(label));
  const inOrder = (values: number[]): number[] => classes.map((label) => values[found.indexOf(label)]);
  const width = outputWidth(preparation as Preparation);
  const read = (part: number): Part => {
    const { matrix, classIndex, weights }: Part = deserialize(readFileSync(partPath(part)));
    return {
      matrix: { ...matrix, shape: [classIndex.length, width] },
      classIndex: classIndex.map((index) => sortedIndex[index]),
      weights,
    };
  };
  const sums = { counts: inOrder(counts), totals: inOrder(totals) };
  return {
    parts,
    read,
    rows,
    classes,
    ...sums,
    preparation: preparation as Preparation,
    notices: [...notices.values()],
  };
}
