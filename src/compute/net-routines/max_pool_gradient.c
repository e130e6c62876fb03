// Hands each output's gradient to the first pixel of its window that equals the output. A chunk is a run of images.
#include "window.h"

ROUTINE(max_pool_gradient, WindowJob) {
  const Window w = window_of(job);
  const size_t pixels = (size_t)w.height * w.width;
  // Windows may overlap, so the sums gather here, where each pixel has whole vectors.
  real *sums = SCRATCH;
  clear(sums, pixels * w.lanes);
  FOR_CHUNK(image, w.images) {
    const real *x = ARRAY(real, job->x) + image * w.size;
    const real *y = ARRAY(real, job->y) + image * w.out_size, *dy = ARRAY(real, job->dy) + image * w.out_size;
    for (int row = 0; row < w.out_height; row++) {
      for (int column = 0; column < w.out_width; column++, y += w.channels, dy += w.channels) {
        const Cover cover = cover_of(&w, row, column);
        for (int c = 0; c < w.lanes; c += LANES) {
          const vec best = load(y + c);
          vec slope = load(dy + c);
          for (int i = cover.top; i < cover.bottom; i++) {
            for (size_t pixel = i * w.width + cover.left; pixel < i * w.width + cover.right; pixel++) {
              const mask found = load(x + pixel * w.channels + c) == best;
              real *sum = sums + pixel * w.lanes + c;
              store(sum, load(sum) + only(found, slope));
              slope = only(~found, slope);
            }
          }
        }
      }
    }
    real *out = ARRAY(real, job->out) + image * w.size, *end = out + w.size;
    for (real *sum = sums; out < end; out += w.channels) {
      for (int c = 0; c < w.lanes; c += LANES, sum += LANES) {
        store_before(out + c, load(sum), end);
        store(sum, splat(0));
      }
    }
  }
}
