// The gradient of a filter. A chunk is a run of images, and writes their sum to a row of `out` of its own.
#include "patches.h"
#include "small_product.h"

ROUTINE(patch_gradient, WindowJob) {
  const Window w = window_of(job);
  const int block = job->block, taps = taps_of(&w), pixels = w.out_height * w.out_width;
  const size_t sums_size = (size_t)round_up(taps, TILE_ROWS) * w.out_lanes;
  real *sums = SCRATCH, *slopes = sums + sums_size, *patches = slopes + block * w.out_lanes;
  real *framed = patches + (size_t)block * taps + LANES;

  clear(sums, sums_size);
  clear(framed, framed_size(&w));
  FOR_CHUNK(image, w.images) {
    frame_image(framed, ARRAY(real, job->x) + image * w.size, &w);
    for (int first = 0; first < pixels; first += block) {
      const int count = smaller(block, pixels - first), whole = w.out_lanes == w.out_channels;
      const real *dy = ARRAY(real, job->dy) + image * w.out_size + (size_t)first * w.out_channels;
      for (int pixel = 0; pixel < count && !whole; pixel++) {
        copy_vectors(slopes + pixel * w.out_lanes, dy + pixel * w.out_channels, w.out_lanes);
      }
      gather_patches(patches, taps, framed, &w, first, count);
      add_transposed_product(sums, patches, taps, whole ? dy : slopes, taps, w.out_lanes, count);
    }
  }
  real *out = ARRAY(real, job->out) + (size_t)chunk * taps * w.out_channels, *end = out + taps * w.out_channels;
  for (int tap = 0; tap < taps; tap++, out += w.out_channels, sums += w.out_lanes) {
    for (int k = 0; k < w.out_lanes; k += LANES) store_before(out + k, load(sums + k), end);
  }
}
