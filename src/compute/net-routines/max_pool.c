// The greatest value under each window. A chunk is a run of images.
#include "window.h"

ROUTINE(max_pool, WindowJob) {
  const Window w = window_of(job);
  const size_t pitch = (size_t)w.width * w.channels;
  FOR_CHUNK(image, w.images) {
    const real *x = ARRAY(real, job->x) + image * w.size;
    real *out = ARRAY(real, job->out) + image * w.out_size, *end = out + w.out_size;
    for (int row = 0; row < w.out_height; row++) {
      for (int column = 0; column < w.out_width; column++, out += w.channels) {
        const Cover cover = cover_of(&w, row, column);
        for (int c = 0; c < w.lanes; c += LANES) {
          vec best = splat(-INFINITE);
          for (int i = cover.top; i < cover.bottom; i++) {
            for (int j = cover.left; j < cover.right; j++) best = greater(best, load(x + i * pitch + j * w.channels + c));
          }
          store_before(out + c, best, end);
        }
      }
    }
  }
}
