// Dense dot products, TILE_ROWS rows by two vectors of columns at a time. The tile's sums stay in
// registers for the whole length of the rows, so each loaded value is used several times. With 16
// registers and no fused multiply-add (WebAssembly) 4 rows fit; with it, 6.
#pragma once
#include "simd.h"

#define TILE_ROWS (VECTOR_BYTES == 16 ? 4 : 6)
#define TILE_COLUMNS (2 * LANES)

// Transposes the vectors that stand for a strip's columns into panels, each TILE_COLUMNS wide and `width` long.
// Places past `count` repeat the last column.
INLINE void pack_panels(real *panels, const real *const *columns, int count, int width) {
  for (int first = 0; first < count; first += TILE_COLUMNS) {
    for (int quad = 0; quad < TILE_COLUMNS; quad += 4) {
      const real *sources[4];
      UNROLLED for (int c = 0; c < 4; c++) sources[c] = columns[smaller(first + quad + c, count - 1)];
      real *target = panels + (size_t)first * width + quad;
      for (int k = 0; k < width; k++, target += TILE_COLUMNS) {
        UNROLLED for (int c = 0; c < 4; c++) target[c] = sources[c][k];
      }
    }
  }
}

// dots[r * STRIP + c] = rows[r] . column c, where the rows start with `zeros` zeros.
INLINE void multiply_tile(real *dots, const real *const *rows, const real *panels, int count, int width, int zeros) {
  for (int first = 0; first < count; first += TILE_COLUMNS) {
    const real *panel = panels + (size_t)first * width + zeros * TILE_COLUMNS;
    vec left[TILE_ROWS], right[TILE_ROWS];
    UNROLLED for (int r = 0; r < TILE_ROWS; r++) left[r] = right[r] = splat(0);
    for (int k = zeros; k < width; k++, panel += TILE_COLUMNS) {
      vec left_columns = load(panel), right_columns = load(panel + LANES);
      UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
        vec value = splat(rows[r][k]);
        left[r] += value * left_columns;
        right[r] += value * right_columns;
      }
    }
    UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
      store(dots + r * STRIP + first, left[r]);
      store(dots + r * STRIP + first + LANES, right[r]);
    }
  }
}
