// G f G^T, of a filter from arrange_filter. A chunk is one input channel.
#include "winograd.h"

ROUTINE(winograd_filter, WindowJob) {
  const Window w = window_of(job);
  const size_t across = (size_t)w.channels * w.out_lanes, stride = point_stride(w.channels, w.out_lanes);
  vec points[POINTS];
  for (int at = chunk * w.out_lanes; at < (chunk + 1) * w.out_lanes; at += LANES) {
    evaluate_square((real *)points, LANES, ARRAY(real, job->filter) + at, FILTER_SIDE * across, across, FILTER_SIDE);
    for (int p = 0; p < POINTS; p++) {
      store(ARRAY(real, job->out) + p * stride + at, POINT_SCALES[p / SIDE] * POINT_SCALES[p % SIDE] * points[p]);
    }
  }
}
