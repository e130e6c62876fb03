// Convolves with a filter from arrange_filter. A chunk is a run of images.
#include "patches.h"
#include "small_product.h"

ROUTINE(patch_convolution, WindowJob) {
  const Window w = window_of(job);
  const int block = job->block, taps = taps_of(&w), pixels = w.out_height * w.out_width, relu = job->relu;
  const real *filter = ARRAY(real, job->filter), *bias = job->bias ? ARRAY(real, job->bias) : NULL;
  real *sums = SCRATCH, *patches = sums + block * w.out_lanes, *framed = patches + (size_t)block * taps + LANES;
  const int finished = !bias && !relu && w.out_lanes == w.out_channels;

  clear(framed, framed_size(&w));
  FOR_CHUNK(image, w.images) {
    real *out = ARRAY(real, job->out) + image * w.out_size, *end = out + w.out_size;
    frame_image(framed, ARRAY(real, job->x) + image * w.size, &w);
    for (int first = 0; first < pixels; first += block) {
      const int count = smaller(block, pixels - first), in_place = finished && count == block;
      real *to = out + (size_t)first * w.out_channels;
      gather_patches(patches, taps, framed, &w, first, count);
      multiply(in_place ? to : sums, patches, taps, filter, count, w.out_lanes, taps);
      for (int pixel = 0; pixel < count && !in_place; pixel++, to += w.out_channels) {
        for (int k = 0; k < w.out_lanes; k += LANES) {
          store_before(to + k, finish(load(sums + pixel * w.out_lanes + k), bias, k, relu), end);
        }
      }
    }
  }
}
