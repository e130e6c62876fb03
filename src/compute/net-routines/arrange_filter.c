// Copies a filter into rows of whole vectors. A chunk is one position of the window.
#include "vectors.h"

typedef struct {
  field filter, out, positions, channels, outChannels;
  // Where set, the window is turned half round and its channels change sides, which gives the input's gradient.
  field reversed;
} ArrangeFilterJob;

ROUTINE(arrange_filter, ArrangeFilterJob) {
  const int channels = job->channels, out_channels = job->outChannels, lanes = round_up(out_channels, LANES);
  const size_t position = job->reversed ? job->positions - 1 - chunk : chunk;
  const int row = job->reversed ? 1 : out_channels, step = job->reversed ? channels : 1;
  const real *from = ARRAY(real, job->filter) + position * channels * out_channels;
  real *to = ARRAY(real, job->out) + (size_t)chunk * channels * lanes;
  for (int c = 0; c < channels; c++) {
    for (int k = 0; k < lanes; k++) *to++ = k < out_channels ? from[c * row + k * step] : 0;
  }
}
