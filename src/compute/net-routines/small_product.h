// A dense product of blocks that lie in the caches, in register tiles of the shape that dense_tile.h explains.
#pragma once
#include "vectors.h"

#define TILE_ROWS (VECTOR_BYTES == 16 ? 4 : 6)

// Entry (r, k) of the left factor is at[r * row + k * step], so it may be stored either way round.
typedef struct {
  const real *at;
  size_t row, step;
} Factor;

INLINE void product_tile(real *out, Factor left, const real *right, size_t width, int depth, int adding, const int vectors) {
  vec sums[TILE_ROWS][2];
  UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
    UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = splat(0);
  }
  for (; depth > 0; depth--, left.at += left.step, right += width) {
    vec line[2];
    UNROLLED for (int v = 0; v < vectors; v++) line[v] = load(right + v * LANES);
    UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
      const vec value = splat(left.at[r * left.row]);
      UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] += value * line[v];
    }
  }
  UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
    UNROLLED for (int v = 0; v < vectors; v++) {
      real *to = out + r * width + v * LANES;
      if (adding) sums[r][v] += load(to);
      store(to, sums[r][v]);
    }
  }
}

// `out` and `right` have rows of `width`, a whole number of vectors. `rows` is rounded up to whole tiles.
INLINE void small_product(real *out, Factor left, const real *right, int rows, int width, int depth, int adding) {
  for (int r = 0; r < rows; r += TILE_ROWS, left.at += TILE_ROWS * left.row, out += TILE_ROWS * width) {
    int c = 0;
    for (; c + 2 * LANES <= width; c += 2 * LANES) product_tile(out + c, left, right + c, width, depth, adding, 2);
    if (c < width) product_tile(out + c, left, right + c, width, depth, adding, 1);
  }
}

// out = left * right
__attribute__((noinline)) static void multiply(real *out, const real *left, int left_stride, const real *right, int rows, int width, int depth) {
  small_product(out, (Factor){left, left_stride, 1}, right, rows, width, depth, 0);
}

// out += left^T * right
__attribute__((noinline)) static void add_transposed_product(real *out, const real *left, int left_stride, const real *right, int rows, int width, int depth) {
  small_product(out, (Factor){left, 1, left_stride}, right, rows, width, depth, 1);
}
