// A convolution as a product with patches, the pixels under each window. Only a block of them exists at a time.
#pragma once
#include "window.h"

INLINE int taps_of(const Window *w) { return w->window_height * w->window_width * w->channels; }
INLINE int framed_height(const Window *w) { return (w->out_height - 1) * w->stride_height + w->window_height; }
INLINE int framed_width(const Window *w) { return (w->out_width - 1) * w->stride_width + w->window_width; }
INLINE size_t framed_size(const Window *w) { return (size_t)framed_height(w) * framed_width(w) * w->channels; }

// Copies an image into the middle of a frame of zeros, so that no window needs to mind the edges.
static void frame_image(real *framed, const real *image, const Window *w) {
  const int left = larger(w->pad_left, 0), right = smaller(framed_width(w), w->pad_left + w->width);
  const int bottom = smaller(framed_height(w), w->pad_top + w->height), length = (right - left) * w->channels;
  for (int row = larger(w->pad_top, 0); row < bottom; row++) {
    real *to = framed + ((size_t)row * framed_width(w) + left) * w->channels;
    const real *from = image + ((size_t)(row - w->pad_top) * w->width + left - w->pad_left) * w->channels;
    for (int at = 0; at < length; at += LANES) store_before(to + at, load(from + at), to + length);
  }
}

// The patches of `count` output pixels from `first` on, `stride` apart. It may write a vector past the last.
static void gather_patches(real *patches, int stride, const real *framed, const Window *w, int first, int count) {
  const int run = w->window_width * w->channels, lines = w->window_height, out_width = w->out_width;
  const size_t pitch = framed_width(w) * w->channels, down = w->stride_height * pitch, across = w->stride_width * w->channels;
  for (int row = first / out_width, column = first % out_width; count > 0; count--, patches += stride) {
    const real *from = framed + row * down + column * across;
    real *to = patches;
    if (run <= LANES) {
      for (int line = 0; line < lines; line++, from += pitch, to += run) store(to, load(from));
    } else {
      for (int line = 0; line < lines; line++, from += pitch, to += run) copy_vectors(to, from, run);
    }
    if (++column == out_width) column = 0, row++;
  }
}
