// Adds the trees' values for binned rows, in double precision and in the trees' order. A chunk is TILE_ROWS rows.
#include "split.h"

typedef struct {
  // A feature's bins lie `stride` after the last one's. Tree t has the splits from `starts[t]` to `starts[t + 1]`.
  field bins, stride, splits, starts, trees, values, outputs, sums;
} SumTreesJob;

enum { TILE_ROWS = 256, TILE_VECTORS = 4 };

ROUTINE(sum_trees, SumTreesJob) {
  const uint8_t *bins = ARRAY(uint8_t, job->bins) + chunk * TILE_ROWS;
  const int32_t *starts = ARRAY(int32_t, job->starts);
  const size_t stride = job->stride, outputs = job->outputs;
  double *restrict sums = ARRAY(double, job->sums) + chunk * TILE_ROWS * outputs;
  for (size_t at = 0; at < TILE_ROWS * outputs; at++) sums[at] = 0;
  for (int tree = 0; tree < job->trees; tree++) {
    const Split *splits = ARRAY(Split, job->splits) + starts[tree];
    const int count = starts[tree + 1] - starts[tree];
    uint8_t leafOf[TILE_ROWS];
    for (int first = 0; first < TILE_ROWS; first += TILE_VECTORS * VECTOR_BYTES) {
      bytes leaves[TILE_VECTORS] = {{0}};
      for (int at = 0; at < count; at++) {
        const bytes *column = (const bytes *)(bins + splits[at].feature * stride + first);
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) leaves[v] = after_split(leaves[v], column[v], splits[at], at + 1);
      }
      UNROLLED for (int v = 0; v < TILE_VECTORS; v++) ((bytes *)(leafOf + first))[v] = leaves[v];
    }
    const float *values = ARRAY(float, job->values) + (size_t)(starts[tree] + tree) * outputs;
    if (outputs == 1) {
      UNROLLED for (int row = 0; row < TILE_ROWS; row++) sums[row] += values[leafOf[row]];
      continue;
    }
    for (int row = 0; row < TILE_ROWS; row++) {
      for (size_t k = 0; k < outputs; k++) sums[row * outputs + k] += values[leafOf[row] * outputs + k];
    }
  }
}
