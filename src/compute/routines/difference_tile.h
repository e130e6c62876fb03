// Distances summed from the rows' differences, in the shape of dense_tile.h. The Laplacian kernel needs them. So do
// rows so far from the origin that |a|^2 + |b|^2 - 2 a . b would cancel. Each result is minus half of the sum, which
// takes the place of a . b in that formula once the norms are left out.
#pragma once
#include "dense_tile.h"
#include "sparse_tile.h"

// A difference needs a register of its own, so the tile is taken in two halves.
#define DIFFERENCE_ROWS (TILE_ROWS / 2)

INLINE vec difference_term(vec difference, int absolute) {
  if (absolute) return magnitude(difference);
  return difference * difference;
}

// Of the absolute differences, or of their squares.
INLINE void difference_tile(real *halves, const real *const *rows, const real *panels, int count, int width, int absolute) {
  for (int top = 0; top < TILE_ROWS; top += DIFFERENCE_ROWS) {
    for (int first = 0; first < count; first += TILE_COLUMNS) {
      const real *panel = panels + (size_t)first * width;
      vec left[DIFFERENCE_ROWS], right[DIFFERENCE_ROWS];
      UNROLLED for (int r = 0; r < DIFFERENCE_ROWS; r++) left[r] = right[r] = splat(0);
      for (int k = 0; k < width; k++, panel += TILE_COLUMNS) {
        vec left_columns = load(panel), right_columns = load(panel + LANES);
        UNROLLED for (int r = 0; r < DIFFERENCE_ROWS; r++) {
          vec value = splat(rows[top + r][k]), to_left = value - left_columns, to_right = value - right_columns;
          left[r] += difference_term(to_left, absolute);
          right[r] += difference_term(to_right, absolute);
        }
      }
      UNROLLED for (int r = 0; r < DIFFERENCE_ROWS; r++) {
        store(halves + (top + r) * STRIP + first, left[r] * (real)-0.5);
        store(halves + (top + r) * STRIP + first + LANES, right[r] * (real)-0.5);
      }
    }
  }
}

// The same for two sparse rows, by merging them. It is slow, and only for rows on which sparse_tile.h would cancel.
INLINE real sparse_difference(SparseRows left, int i, SparseRows right, int j, int absolute) {
  real sum = 0;
  for (int p = left.starts[i], q = right.starts[j]; p < left.starts[i + 1] || q < right.starts[j + 1];) {
    const int32_t one = p < left.starts[i + 1] ? left.features[p] : INT32_MAX;
    const int32_t other = q < right.starts[j + 1] ? right.features[q] : INT32_MAX;
    const real difference = (one <= other ? left.values[p++] : 0) - (other <= one ? right.values[q++] : 0);
    sum += absolute ? (difference < 0 ? -difference : difference) : difference * difference;
  }
  return sum * (real)-0.5;
}
