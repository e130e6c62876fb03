// The gradient of a filter. A chunk is a run of blocks of tiles, and writes their sum to a row of `out` of its own.
#include "small_product.h"
#include "winograd.h"

// A dy A^T for `count` tiles, each a row of the points' matrices.
static void evaluate_tiles(real *points, size_t stride, const real *dy, const Window *w, int first, int count) {
  vec square[OUT_SIDE * OUT_SIDE];
  for (int t = 0; t < count; t++, points += w->out_lanes) {
    const Tile tile = tile_at(w, first + t);
    for (int k = 0; k < w->out_lanes; k += LANES) {
      const real *image = dy + tile.image * w->out_size + k;
      copy_square(square, image, w->out_height, w->out_width, w->out_channels, tile.row, tile.column, OUT_SIDE);
      evaluate_square(points + k, stride, (real *)square, OUT_SIDE * LANES, LANES, OUT_SIDE);
    }
  }
}

ROUTINE(winograd_gradient, WindowJob) {
  const Window w = window_of(job);
  const int block = job->block, tiles = tiles_of(&w);
  const size_t stride = point_stride(block, w.lanes), out_stride = point_stride(block, w.out_lanes);
  const size_t sums_stride = point_stride(round_up(w.channels, TILE_ROWS), w.out_lanes);
  real *inputs = SCRATCH, *slopes = inputs + POINTS * stride, *sums = slopes + POINTS * out_stride;

  clear(sums, POINTS * sums_stride);
  FOR_CHUNK(index, round_up(tiles, block) / block) {
    const int first = index * block, count = smaller(block, tiles - first);
    spread_tiles(inputs, stride, ARRAY(real, job->x), &w, first, count);
    evaluate_tiles(slopes, out_stride, ARRAY(real, job->dy), &w, first, count);
    for (int p = 0; p < POINTS; p++) {
      add_transposed_product(sums + p * sums_stride, inputs + p * stride, w.lanes, slopes + p * out_stride, w.channels, w.out_lanes, count);
    }
  }

  enum { POSITIONS = FILTER_SIDE * FILTER_SIDE };
  const size_t pairs = (size_t)w.channels * w.out_channels;
  for (int c = 0; c < w.channels; c++) {
    for (int k = 0; k < w.out_lanes; k += LANES) {
      vec points[POINTS], square[POSITIONS];
      for (int p = 0; p < POINTS; p++) {
        points[p] = POINT_SCALES[p / SIDE] * POINT_SCALES[p % SIDE] * load(sums + p * sums_stride + c * w.out_lanes + k);
      }
      collect_square(square, (real *)points, LANES, FILTER_SIDE);
      real *line = ARRAY(real, job->out) + chunk * POSITIONS * pairs + c * w.out_channels;
      for (int at = 0; at < POSITIONS; at++, line += pairs) store_before(line + k, square[at], line + w.out_channels);
    }
  }
}
