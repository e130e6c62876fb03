// Products with a symmetric kernel matrix that is cut into square tiles, of which only the lower triangle exists. A sweep
// takes the rows of tiles in some order, a block of them at a time. Each tile between the block and an earlier row
// serves twice: first it pulls that row's changes into the block's scores, and later it pushes the block's changes back.
// A chunk is one row of tiles, up to the block's last.
#include "kernel_strip.h"
#include "row_dot.h"

typedef struct {
  // A KernelBlockJob on the data. For each place along the matrix's side: its data row, and its index in the problem.
  field kernel, rows, indices;
  // The block is `count` entries of `order`, from `first` on.
  field order, first, count, isPush;
  // The first `keptTiles` of the triangle stay in `tiles`, where they already are if `areKept`. Next is room for the
  // block's tiles against `heldRows` earlier rows, until the push, and then for one row's on each thread.
  field tiles, keptTiles, areKept, heldRows, mostCount;
  // Doubles, by index in the problem.
  field changes, scores;
  // The pull writes each earlier row's part of the block's scores to a line of `parts`, and the block's own matrix.
  field parts, matrix;
  // 2 * STRIP * mostCount integers for each thread.
  field scratch;
} TileProductsJob;

enum { TILE = STRIP * STRIP };

INLINE void transpose_tile(real *tile) {
  for (int i = 1; i < STRIP; i++) {
    for (int j = 0; j < i; j++) {
      const real held = tile[i * STRIP + j];
      tile[i * STRIP + j] = tile[j * STRIP + i];
      tile[j * STRIP + i] = held;
    }
  }
}

// sums += tile * x, or its transpose times x.
INLINE void add_tile_product(double *sums, const real *tile, const real *x, int is_transposed) {
  if (!is_transposed) {
    for (int i = 0; i < STRIP; i++) {
      vec products = splat(0);
      UNROLLED for (int v = 0; v < STRIP; v += LANES) products += load(tile + i * STRIP + v) * load(x + v);
      sums[i] += summed_lanes(products);
    }
    return;
  }
  real recent[STRIP] __attribute__((aligned(64)));
  for (int top = 0; top < STRIP; top += RECENT_ROWS) {
    for (int part = 0; part < STRIP; part += SUM_VECTORS * LANES) {
      vec run[SUM_VECTORS];
      UNROLLED for (int v = 0; v < SUM_VECTORS; v++) run[v] = splat(0);
      for (int i = top; i < top + RECENT_ROWS; i++) {
        UNROLLED for (int v = 0; v < SUM_VECTORS; v++) run[v] += x[i] * load(tile + i * STRIP + part + v * LANES);
      }
      UNROLLED for (int v = 0; v < SUM_VECTORS; v++) store(recent + part + v * LANES, run[v]);
    }
    add_scaled_strip(sums, 1, recent);
  }
}

// Where the tile between the chunk's row and the block's `at`-th lies. It says whether that is still to be worked out.
INLINE size_t place_of(uintptr_t heap, const TileProductsJob *job, int chunk, int at, int thread, int *is_missing) {
  const int32_t *order = ARRAY(int32_t, job->order);
  const int one = order[chunk], other = order[(int)job->first + at], low = smaller(one, other), high = one + other - low;
  const double index = (double)high * (high + 1) / 2 + low;
  const int is_held = chunk < job->heldRows && chunk < job->first;
  if (index < job->keptTiles) return *is_missing = !job->areKept && !job->isPush, index;
  *is_missing = !is_held || !job->isPush;
  return job->keptTiles + (is_held ? chunk : job->heldRows + thread) * job->mostCount + at;
}

ROUTINE(tile_products, TileProductsJob) {
  ONLY_IN_TRAINING;
  const int first = job->first, count = job->count, from = chunk < first ? 0 : chunk - first;
  const int32_t *order = ARRAY(int32_t, job->order), *rows = ARRAY(int32_t, job->rows), *indices = ARRAY(int32_t, job->indices);
  const int own = order[chunk];
  int32_t *list = ARRAY(int32_t, job->scratch) + (size_t)thread * 2 * STRIP * (int)job->mostCount, *slots = list + STRIP * count;
  real *tiles = ARRAY(real, job->tiles);

  int listed = 0, is_missing;
  for (int at = from; at < count; at++) {
    const size_t place = place_of(heap, job, chunk, at, thread, &is_missing);
    for (int i = 0; is_missing && i < STRIP; i++, listed++) {
      list[listed] = rows[order[first + at] * STRIP + i];
      slots[listed] = place * STRIP + i;
    }
  }
  KernelBlockJob block = *ARRAY(KernelBlockJob, job->kernel);
  block.rowList = (uintptr_t)list - heap, block.rowCount = listed;
  block.columnList = (uintptr_t)(rows + own * STRIP) - heap, block.columnCount = STRIP;
  block.out = job->tiles, block.outStride = STRIP, block.slots = (uintptr_t)slots - heap;
  if (listed) kernel_strip(heap, &block, 0, thread);

  const double *changes = ARRAY(double, job->changes);
  const size_t stride = count * STRIP;
  real x[STRIP] __attribute__((aligned(64)));
  double sums[STRIP] __attribute__((aligned(64)));
  for (int i = 0; i < STRIP; i++) x[i] = changes[indices[own * STRIP + i]], sums[i] = 0;
  for (int at = from; at < count; at++) {
    // A tile's lines belong to the later of its two rows, wherever it lies, so that memory changes no sum.
    const int other = order[first + at], has_own_lines = own > other;
    real *tile = tiles + place_of(heap, job, chunk, at, thread, &is_missing) * TILE;
    if (is_missing && has_own_lines) transpose_tile(tile);
    if (chunk >= first) {
      real *straight = ARRAY(real, job->matrix) + STRIP * (has_own_lines ? from * stride + at : at * stride + from);
      real *mirrored = ARRAY(real, job->matrix) + STRIP * (has_own_lines ? at * stride + from : from * stride + at);
      for (int i = 0; i < STRIP; i++) {
        for (int j = 0; j < STRIP; j++) mirrored[i * stride + j] = tile[j * STRIP + i];
        UNROLLED for (int v = 0; v < STRIP; v += LANES) store(straight + i * stride + v, load(tile + i * STRIP + v));
      }
    } else if (job->isPush) {
      for (int i = 0; i < STRIP; i++) x[i] = changes[indices[other * STRIP + i]];
      add_tile_product(sums, tile, x, !has_own_lines);
    } else {
      double *part = ARRAY(double, job->parts) + chunk * stride + at * STRIP;
      for (int i = 0; i < STRIP; i++) part[i] = 0;
      add_tile_product(part, tile, x, has_own_lines);
    }
  }
  // The places past the last row share one spare index. They lie in the last row of tiles, which is never an earlier one.
  for (int i = 0; job->isPush && i < STRIP; i++) ARRAY(double, job->scores)[indices[own * STRIP + i]] += sums[i];
}
