// Gives each value its bin: 0 for NaN, and otherwise 1 more than the number of cuts below it. A chunk is a column.
#include "split.h"

typedef struct {
  // The cuts are a search tree of `size` - 1 nodes, padded with infinities: node n has the children 2n and 2n + 1.
  field values, cuts, size, bins;
} BinningRecord;

typedef struct {
  // `count` is a multiple of 8. The bins are written from `firstRow` on.
  field columns, count, firstRow;
} BinValuesJob;

// The compiler would otherwise use vector gathers, which are several times slower.
#ifdef __wasm__
#define KEEP_SCALAR(value) (void)0
#else
#define KEEP_SCALAR(value) __asm__("" : "+r"(value))
#endif

ROUTINE(bin_values, BinValuesJob) {
  const BinningRecord *column = ARRAY(BinningRecord, job->columns) + chunk;
  const double *values = ARRAY(double, column->values), *cuts = ARRAY(double, column->cuts);
  uint8_t *restrict bins = ARRAY(uint8_t, column->bins) + (size_t)job->firstRow;
  const size_t count = job->count, size = column->size;
  for (size_t first = 0; first < count; first += 8) {
    // Eight searches at once, without branches.
    size_t node[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (size_t level = 1; level < size; level *= 2) {
      UNROLLED for (int k = 0; k < 8; k++) {
        node[k] = 2 * node[k] + (values[first + k] > cuts[node[k]]);
        KEEP_SCALAR(node[k]);
      }
    }
    UNROLLED for (int k = 0; k < 8; k++) bins[first + k] = (node[k] - size + 1) & -(values[first + k] == values[first + k]);
  }
}
