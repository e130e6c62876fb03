// Winograd's F(4x4, 5x5): a tile of 4x4 outputs takes 64 products for each pair of channels instead of 400.
//   y = A^T [(G f G^T) . (B^T x B)] A          df = G^T [(B^T x B) . (A dy A^T)] G
// A and G evaluate a polynomial at 0, 1, -1, 2, -2, 1/2, -1/2 and infinity, G with a scale for each point, and
// B^T is the transposed interpolation. Vectors run along the channels; each of the 64 points has a matrix of its own.
#pragma once
#include "window.h"

enum { SIDE = 8, POINTS = SIDE * SIDE, OUT_SIDE = 4, FILTER_SIDE = 5 };
static const real POINT_SCALES[SIDE] = {1, -2. / 9, -2. / 9, 1. / 90, 1. / 90, 32. / 45, 32. / 45, 1};

// The distance between the points' matrices. An odd number of cache lines spreads them over all of a cache's sets.
INLINE size_t point_stride(int rows, int lanes) { return round_up(rows * lanes, 32) + 16; }

// to = B^T from
INLINE void spread(real *to, size_t to_step, const real *from, size_t step) {
  vec d[SIDE];
  UNROLLED for (int i = 0; i < SIDE; i++) d[i] = load(from + i * step);
  store(to, d[0] - d[6] + 5.25f * (d[4] - d[2]));
  store(to + 7 * to_step, d[7] - d[1] + 5.25f * (d[3] - d[5]));
  vec even = d[2] + d[6] - 4.25f * d[4], odd = d[1] + d[5] - 4.25f * d[3];
  store(to + to_step, even + odd);
  store(to + 2 * to_step, even - odd);
  even = d[6] + 0.25f * d[2] - 1.25f * d[4], odd = 0.5f * d[1] - 2.5f * d[3] + 2 * d[5];
  store(to + 3 * to_step, even + odd);
  store(to + 4 * to_step, even - odd);
  even = d[6] + 4 * d[2] - 5 * d[4], odd = 2 * d[1] - 2.5f * d[3] + 0.5f * d[5];
  store(to + 5 * to_step, even + odd);
  store(to + 6 * to_step, even - odd);
}

// The values at the points of a polynomial with 4 or 5 `terms`: A, or G without its scales.
INLINE void evaluate(real *to, size_t to_step, const real *from, size_t step, const int terms) {
  vec c[FILTER_SIDE];
  UNROLLED for (int i = 0; i < terms; i++) c[i] = load(from + i * step);
  store(to, c[0]);
  store(to + 7 * to_step, c[terms - 1]);
  UNROLLED for (int pair = 0; pair < 3; pair++) {
    const real p = pair == 0 ? 1 : pair == 1 ? 2 : 0.5f;
    vec even = c[0] + p * p * c[2], odd = p * c[1] + p * p * p * c[3];
    if (terms == 5) even += p * p * p * p * c[4];
    store(to + (2 * pair + 1) * to_step, even + odd);
    store(to + (2 * pair + 2) * to_step, even - odd);
  }
}

// The transpose of `evaluate`.
INLINE void collect(vec *to, int to_step, const real *from, size_t step, const int terms) {
  vec even[3], odd[3];
  UNROLLED for (int pair = 0; pair < 3; pair++) {
    const vec plus = load(from + (2 * pair + 1) * step), minus = load(from + (2 * pair + 2) * step);
    even[pair] = plus + minus, odd[pair] = plus - minus;
  }
  to[0] = load(from) + even[0] + even[1] + even[2];
  to[to_step] = odd[0] + 2 * odd[1] + 0.5f * odd[2];
  to[2 * to_step] = even[0] + 4 * even[1] + 0.25f * even[2];
  to[3 * to_step] = odd[0] + 8 * odd[1] + 0.125f * odd[2];
  if (terms == 5) to[4 * to_step] = even[0] + 16 * even[1] + 0.0625f * even[2];
  to[(terms - 1) * to_step] += load(from + 7 * step);
}

// Both along the rows and along the columns of a square, whose entry (i, j) is at from[i * down + j * across].
INLINE void evaluate_square(real *to, size_t stride, const real *from, size_t down, size_t across, const int terms) {
  real half[SIDE][FILTER_SIDE][LANES] __attribute__((aligned(64)));
  for (int j = 0; j < terms; j++) evaluate(half[0][j], FILTER_SIDE * LANES, from + j * across, down, terms);
  for (int i = 0; i < SIDE; i++) evaluate(to + i * SIDE * stride, stride, half[i][0], LANES, terms);
}

INLINE void collect_square(vec *to, const real *from, size_t stride, const int terms) {
  vec half[FILTER_SIDE][SIDE] __attribute__((aligned(64)));
  for (int j = 0; j < SIDE; j++) collect(&half[0][j], SIDE, from + j * stride, SIDE * stride, terms);
  for (int i = 0; i < terms; i++) collect(to + i * terms, 1, (real *)half[i], LANES, terms);
}

// A tile is known by its first output pixel.
typedef struct {
  int image, row, column;
} Tile;

INLINE int tiles_along(int length) { return (length + OUT_SIDE - 1) / OUT_SIDE; }
INLINE int tiles_of(const Window *w) { return w->images * tiles_along(w->out_height) * tiles_along(w->out_width); }

INLINE Tile tile_at(const Window *w, int index) {
  const int across = tiles_along(w->out_width), down = tiles_along(w->out_height), line = index / across;
  return (Tile){line / down, line % down * OUT_SIDE, index % across * OUT_SIDE};
}

// One vector of channels from a square that reaches over the image's edge, with zeros there.
INLINE void copy_square(vec *to, const real *image, int height, int width, int channels, int top, int left, const int side) {
  for (int row = top; row < top + side; row++, to += side) {
    const unsigned reach = (unsigned)row < (unsigned)height ? width : 0;
    UNROLLED for (int j = 0; j < side; j++) {
      to[j] = (unsigned)(left + j) < reach ? load(image + ((size_t)row * width + left + j) * channels) : splat(0);
    }
  }
}

// B^T x B for `count` tiles, each a row of the points' matrices.
static void spread_tiles(real *points, size_t stride, const real *x, const Window *w, int first, int count) {
  vec square[POINTS] __attribute__((aligned(64))), half[SIDE][SIDE] __attribute__((aligned(64)));
  for (int t = 0; t < count; t++, points += w->lanes) {
    const Tile tile = tile_at(w, first + t);
    const int top = tile.row - w->pad_top, left = tile.column - w->pad_left;
    const int inside = top >= 0 && left >= 0 && top + SIDE <= w->height && left + SIDE <= w->width;
    const size_t across = inside ? w->channels : LANES, down = across * (inside ? w->width : SIDE);
    for (int c = 0; c < w->lanes; c += LANES) {
      const real *image = x + tile.image * w->size + c;
      if (!inside) copy_square(square, image, w->height, w->width, w->channels, top, left, SIDE);
      const real *from = inside ? image + top * down + left * across : (real *)square;
      for (int j = 0; j < SIDE; j++) spread((real *)&half[0][j], SIDE * LANES, from + j * across, down);
      for (int i = 0; i < SIDE; i++) spread(points + i * SIDE * stride + c, stride, (real *)half[i], LANES);
    }
  }
}
