// Gives each value its bin: 0 for NaN, and otherwise 1 more than the number of cuts below it. A chunk is a column.
#include "split.h"

typedef struct {
  // The cuts ascend, and infinities pad them to `size`, a power of 2. The last is always one of those.
  field values, cuts, size, bins;
} BinningRecord;

typedef struct {
  // `count` is a multiple of 8. The bins are written from `firstRow` on.
  field columns, count, firstRow;
} BinValuesJob;

ROUTINE(bin_values, BinValuesJob) {
  const BinningRecord *column = ARRAY(BinningRecord, job->columns) + chunk;
  const double *values = ARRAY(double, column->values), *cuts = ARRAY(double, column->cuts);
  uint8_t *restrict bins = ARRAY(uint8_t, column->bins) + (size_t)job->firstRow;
  const size_t count = job->count, size = column->size;
  // Eight binary searches at once, without branches.
  for (size_t first = 0; first < count; first += 8) {
    size_t below[8] = {0};
    for (size_t step = size / 2; step > 0; step /= 2) {
      UNROLLED for (int k = 0; k < 8; k++) below[k] += step & -(size_t)(values[first + k] > cuts[below[k] + step - 1]);
    }
    UNROLLED for (int k = 0; k < 8; k++) bins[first + k] = (below[k] + 1) & -(values[first + k] == values[first + k]);
  }
}
