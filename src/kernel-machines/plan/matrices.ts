import { MEGABYTE } from '../../compute/heap.ts';
import { padded, STRIP } from '../../compute/job.ts';
import { triangleBytes } from '../gram/tiled.ts';
import { DIRECT_MAX_ROWS, directBytes } from './methods.ts';

/** What decides how the kernel matrices of a training set are held. Costs are in multiply-adds. */
export interface MatrixFacts {
  specs: number;
  /** The rows of each group, such as a class. */
  groupSizes: readonly number[];
  /** Whether each problem has a pair of groups of its own. Otherwise all have the same rows. */
  arePairs: boolean;
  problems: number;
  largestProblem: number;
  /** Whether any spec has a squared loss, which makes nearly every row a support vector. */
  hasSquaredLoss: boolean;
  /** The least of the specs' variance weights; 0 if one has no such term, or a hard margin. */
  varianceWeight: number;
  /** Whether the user asked for an active-set method. */
  activeSet: boolean;
  values: 'built-in' | 'custom' | 'precomputed';
  entryCost: number;
  entryBytes: number;
  /** The rows' width, where a single row of the matrix can be worked out quickly. */
  packedWidth?: number;
  /** What the rows take of the heap, and what is left. */
  dataBytes: number;
  availableBytes: number;
  /** Whether the user named a limit, all of which a cache may then use. */
  hasMemoryLimit: boolean;
}

/** A matrix is kept whole, or by tiles of its lower triangle, or by its most recent rows, or not at all. */
export type Holding = 'whole' | 'tiles' | 'rows' | 'streamed';

export interface MatrixPlan {
  holdingOf(rows: number): Holding;
  /** For tiles: the rows that are solved together. */
  blockRowsOf(rows: number): number;
  cacheBytes: number;
  /** How many rows each group's cache holds; 0 where no problem is held by its rows. */
  cachedRows: number;
}

const DEFAULT_CACHE_BYTES = 1024 * MEGABYTE;
/** Up to this many rows, choosing blocks costs more than the kernel rows that it saves. */
const ALWAYS_WHOLE_ROWS = 400;
/** An entry that costs less than this is quicker to work out again, for the active rows alone, than to keep. */
const CACHED_FROM_COST = 150;
/** Below these weights a problem is nearly an SVM, whose few hard rows need more visits than the others. */
const SWEPT_FROM_WEIGHT = { whereKept: 1 / 256, elsewhere: 1 / 32 };

/** The limit on memory has no part in whether tiles are used, since that would change the result. */
export function planMatrices(facts: MatrixFacts): MatrixPlan {
  const { specs, groupSizes, arePairs, largestProblem, hasSquaredLoss, entryCost, entryBytes, availableBytes } = facts;
  // Room is left for the solver's own arrays, and for a second try in double precision.
  const spare =
    2 * facts.dataBytes + 10 * MEGABYTE + 100 * largestProblem + directBytes(Math.min(largestProblem, DIRECT_MAX_ROWS));
  const cacheBytes = Math.min(
    facts.hasMemoryLimit ? availableBytes : DEFAULT_CACHE_BYTES,
    Math.max(availableBytes - spare, availableBytes / 4),
  );
  const lineBytes = entryBytes * groupSizes.reduce((total, size) => total + padded(size), 0);
  const lines = Math.max(STRIP, Math.floor(cacheBytes / lineBytes));
  const isCostly = entryCost >= CACHED_FROM_COST;
  const isKept = (rows: number): boolean => triangleBytes(rows, entryBytes) < 0.95 * DEFAULT_CACHE_BYTES;
  const isSwept = (rows: number): boolean =>
    facts.values === 'built-in' &&
    rows > DIRECT_MAX_ROWS &&
    (isKept(rows) || isCostly) &&
    facts.varianceWeight >= SWEPT_FROM_WEIGHT[isKept(rows) ? 'whereKept' : 'elsewhere'];
  const isReadAgain = hasSquaredLoss || (!arePairs && facts.problems > 1);
  const mayCache =
    facts.values !== 'precomputed' &&
    !isSwept(largestProblem) &&
    (isCostly || (isReadAgain && lines >= largestProblem && largestProblem > DIRECT_MAX_ROWS));

  function holdingOf(rows: number): Holding {
    if (rows <= ALWAYS_WHOLE_ROWS || facts.activeSet) return 'whole';
    // Symmetry halves a whole matrix's cost, while blocks pay off only where many pairs share a cache or need few rows.
    const paysWhole = specs > 1 || !arePairs || (hasSquaredLoss && !mayCache);
    if (paysWhole && rows <= DIRECT_MAX_ROWS && directBytes(rows) < availableBytes) return 'whole';
    return isSwept(rows) ? 'tiles' : mayCache ? 'rows' : 'streamed';
  }
  return {
    holdingOf,
    // A larger block saves sweeps, but is solved on one thread.
    blockRowsOf: (rows) => (isKept(rows) ? 1024 : 2048),
    cacheBytes,
    cachedRows: holdingOf(largestProblem) === 'rows' ? Math.min(lines, largestProblem) : 0,
  };
}

export interface BatchPlan {
  /** Whether the problem on groups of these sizes is solved with the other small ones. The second may be 0. */
  takes(first: number, second: number): boolean;
  /** Whether the groups' own matrices are stored. Otherwise a pair's rows are worked out as they are used. */
  storesGroups: boolean;
}

/** Up to this many columns, a single row of a kernel matrix costs little more than its share of a block. */
const WIDEST_UNSTORED = 64;
/** A pair's matrix is worked out without a pause, so it may cost no more multiply-adds than this. */
const MOST_MATRIX_COST = 5e9;

export function planBatch(facts: MatrixFacts): BatchPlan {
  const { arePairs, entryCost, packedWidth = Number.POSITIVE_INFINITY } = facts;
  const isPossible = !facts.activeSet && (!arePairs || facts.values === 'built-in');
  return {
    takes: (first, second) =>
      isPossible && first + second <= DIRECT_MAX_ROWS && first * second * entryCost <= MOST_MATRIX_COST,
    storesGroups: !arePairs || facts.hasSquaredLoss || packedWidth > WIDEST_UNSTORED,
  };
}
