// The job of every routine that slides a window over images laid out as [image][row][column][channel].
#pragma once
#include "vectors.h"

typedef struct {
  // A gradient's routine reads the gradient of the output from `dy`.
  field x, filter, bias, relu, y, dy, out;
  field images, height, width, channels, outHeight, outWidth, outChannels;
  field windowHeight, windowWidth, strideHeight, strideWidth, padTop, padLeft;
  // The pool that follows a convolution, for pooled_gradient.
  field convolved, pooledHeight, pooledWidth, poolHeight, poolWidth, poolStrideHeight, poolStrideWidth, poolTop, poolLeft;
  // How many pixels or tiles are worked on at a time: a multiple of TILE_ROWS.
  field block;
  field chunks, scratch, scratchBytes;
} WindowJob;

typedef struct {
  int images, height, width, channels, out_height, out_width, out_channels;
  int window_height, window_width, stride_height, stride_width, pad_top, pad_left;
  // The channels rounded up to whole vectors.
  int lanes, out_lanes;
  // The values in one image.
  size_t size, out_size;
} Window;

INLINE Window window_of(const WindowJob *job) {
  return (Window){
      job->images, job->height, job->width, job->channels, job->outHeight, job->outWidth, job->outChannels,
      job->windowHeight, job->windowWidth, job->strideHeight, job->strideWidth, job->padTop, job->padLeft,
      round_up(job->channels, LANES), round_up(job->outChannels, LANES),
      job->height * job->width * job->channels, job->outHeight * job->outWidth * job->outChannels,
  };
}

#define FOR_CHUNK(item, count) \
  for (int item = share(count, chunk, job->chunks), last = share(count, chunk + 1, job->chunks); item < last; item++)

// The rows and columns of the image that the window of one output pixel covers.
typedef struct {
  int top, bottom, left, right;
} Cover;

INLINE Cover cover_of(const Window *w, int row, int column) {
  const int top = row * w->stride_height - w->pad_top, left = column * w->stride_width - w->pad_left;
  return (Cover){larger(top, 0), smaller(top + w->window_height, w->height), larger(left, 0), smaller(left + w->window_width, w->width)};
}
