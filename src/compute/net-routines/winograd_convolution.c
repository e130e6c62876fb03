// Convolves with a filter from winograd_filter. A chunk is one block of tiles.
#include "small_product.h"
#include "winograd.h"

ROUTINE(winograd_convolution, WindowJob) {
  const Window w = window_of(job);
  const int block = job->block, first = chunk * block, count = smaller(block, tiles_of(&w) - first), relu = job->relu;
  const size_t stride = point_stride(block, w.lanes), out_stride = point_stride(block, w.out_lanes);
  const size_t filter_stride = point_stride(w.channels, w.out_lanes);
  const real *filter = ARRAY(real, job->filter), *bias = job->bias ? ARRAY(real, job->bias) : NULL;
  real *inputs = SCRATCH, *products = inputs + POINTS * stride;

  spread_tiles(inputs, stride, ARRAY(real, job->x), &w, first, count);
  for (int p = 0; p < POINTS; p++) {
    multiply(products + p * out_stride, inputs + p * stride, w.lanes, filter + p * filter_stride, count, w.out_lanes, w.channels);
  }
  for (int t = 0; t < count; t++) {
    const Tile tile = tile_at(&w, first + t);
    const int rows = smaller(OUT_SIDE, w.out_height - tile.row), columns = smaller(OUT_SIDE, w.out_width - tile.column);
    real *corner = ARRAY(real, job->out) + tile.image * w.out_size + ((size_t)tile.row * w.out_width + tile.column) * w.out_channels;
    for (int k = 0; k < w.out_lanes; k += LANES) {
      vec square[OUT_SIDE * OUT_SIDE];
      collect_square(square, products + t * w.out_lanes + k, out_stride, OUT_SIDE);
      for (int i = 0; i < rows; i++) {
        real *pixel = corner + (size_t)i * w.out_width * w.out_channels;
        for (int j = 0; j < columns; j++, pixel += w.out_channels) {
          store_before(pixel + k, finish(square[i * OUT_SIDE + j], bias, k, relu), pixel + w.out_channels);
        }
      }
    }
  }
}
