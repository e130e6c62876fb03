import { deriveSeed, shuffled } from '../../base/random.ts';
import { concatenated, pick, range } from '../../base/vectors.ts';
import { type JobMaker, jobMaker, padded, type Reals, realsOf, STRIP, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { BuiltInSource } from './built-in.ts';
import { combineRows, type Lines, StreamedGram } from './gram.ts';

const TILE = STRIP * STRIP;

/** Some rows of tiles that are solved together. */
export interface TileBlock {
  /** Where it starts in the sweep's order, and its rows of tiles. */
  first: number;
  count: number;
  members: Int32Array;
}

/** The bytes of a matrix's lower triangle of tiles. */
export function triangleBytes(rows: number, entryBytes: number): number {
  const side = Math.ceil(rows / STRIP);
  return ((side * (side + 1)) / 2) * TILE * entryBytes;
}

/**
 * A kernel matrix for sweeps that move every row. A sweep uses each value for both its row and its column, so it needs
 * only half of them, and keeps as many as `bytes` allow for the next. What is kept changes no result.
 */
export class TiledGram extends StreamedGram {
  readonly blockRows: number;
  readonly #workspace: Workspace;
  readonly #seed: number;
  /** The rows in a random order, so that no tile's are alike. The places past the last have the index `size`. */
  readonly #indices: Int32Array;
  readonly #order: Int32Array;
  readonly #parts: Float64Array;
  readonly #sums: Float64Array;
  readonly #matrix: Reals;
  readonly #job: JobMaker<'tile_products'>;
  #areKept = false;

  constructor(
    workspace: Workspace,
    source: BuiltInSource,
    rows: Int32Array,
    { blockRows, bytes, seed }: { blockRows: number; bytes: number; seed: number },
  ) {
    super(source, rows);
    const { heap, threads } = workspace;
    const [side, mostCount, Values] = [Math.ceil(rows.length / STRIP), blockRows / STRIP, realsOf(source.precision)];
    const before = heap.mark();
    this.blockRows = blockRows;
    this.#workspace = workspace;
    this.#seed = seed;
    this.#indices = heap.reserve(Int32Array, padded(rows.length)).fill(rows.length);
    this.#indices.set(shuffled(rows.length, seed));
    this.#order = heap.reserve(Int32Array, side);
    this.#parts = heap.reserve(Float64Array, side * blockRows);
    this.#sums = heap.reserve(Float64Array, blockRows);
    this.#matrix = heap.reserve<Reals>(Values, blockRows ** 2);

    const room = Math.floor((bytes - heap.mark() + before) / (TILE * Values.BYTES_PER_ELEMENT)) - threads * mostCount;
    const triangle = (side * (side + 1)) / 2;
    // A tile that is held spares its second use in a sweep. One that is kept spares little more, so holding comes first.
    const heldRows = room >= triangle ? 0 : Math.max(0, Math.min(side, Math.floor(room / mostCount)));
    const keptTiles = Math.max(0, Math.min(triangle, room - heldRows * mostCount));
    this.#job = jobMaker('tile_products', source.precision, {
      kernel: source.storeJob(),
      rows: heap.copy(Int32Array, pick(concatenated([rows, rows.subarray(0, 1)]), this.#indices)),
      indices: this.#indices,
      order: this.#order,
      scratch: heap.reserve(Int32Array, threads * 2 * blockRows),
      tiles: heap.reserve<Reals>(Values, (keptTiles + (heldRows + threads) * mostCount) * TILE),
      keptTiles,
      heldRows,
      mostCount,
      parts: this.#parts,
      matrix: this.#matrix,
    });
  }

  /** The blocks of one sweep, each of which must be pulled and then pushed. In a fixed order, sweeps would crawl. */
  *blocks(sweep: number): Iterable<TileBlock> {
    const [order, indices] = [this.#order, this.#indices];
    const side = order.length;
    order.set(range(side));
    if (sweep > 0) order.set(shuffled(side - 1, deriveSeed(this.#seed, sweep)));
    const blocks = Math.ceil((side * STRIP) / this.blockRows);
    for (let block = 0; block < blocks; block++) {
      const [first, end] = [block, block + 1].map((at) => Math.floor((at * side) / blocks));
      const own = Array.from(order.subarray(first, end), (row) =>
        indices.subarray(row * STRIP, Math.min(this.size, (row + 1) * STRIP)),
      );
      yield { first, count: end - first, members: concatenated(own) };
    }
    this.#areKept = true;
  }

  /**
   * Adds to the members' scores what the earlier blocks' changes give them, and returns the members' own matrix. Both
   * arrays lie in the heap, and have a spare place that is 0.
   */
  *pull({ first, count, members }: TileBlock, changes: Float64Array, scores: Float64Array): Work<Lines> {
    const stride = count * STRIP;
    const fields = { first, count, changes, areKept: Number(this.#areKept) };
    yield this.#job(fields, first + count, (first + count) * STRIP * stride * this.entryCost);
    const [parts, ones] = [{ values: this.#parts, stride }, new Float64Array(first).fill(1)];
    yield* combineRows(this.#workspace, parts, range(first), ones, this.#sums.fill(0));
    for (let at = 0; at < members.length; at++) scores[members[at]] += this.#sums[at];
    for (let at = 0; members.length < stride && at < members.length; at++)
      this.#matrix.fill(0, at * stride + members.length, (at + 1) * stride);
    return { values: this.#matrix, stride };
  }

  /** Adds to the earlier blocks' scores what this one's changes give them. */
  *push({ first, count }: TileBlock, changes: Float64Array, scores: Float64Array): Work {
    const fields = { first, count, changes, scores, isPush: 1, areKept: 1 };
    if (first > 0) yield this.#job(fields, first, first * count * TILE * this.entryCost);
  }
}
