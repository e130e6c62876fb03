// Adds up rows. A chunk is one run of `runRows` rows, and writes its sum to a row of `out` of its own.
#include "vectors.h"

typedef struct {
  field x, out, rows, columns, runRows;
} ColumnSumsJob;

ROUTINE(column_sums, ColumnSumsJob) {
  // Few enough rows at a time for the processor to fetch ahead in each.
  enum { TOGETHER = 8 };
  const size_t columns = job->columns, first = chunk * job->runRows;
  const int count = smaller(job->runRows, job->rows - first);
  real *out = ARRAY(real, job->out) + chunk * columns, *end = out + columns;
  const size_t whole = columns / LANES * LANES;
  vec rest = splat(0);
  clear(out, whole);
  for (int r = 0; r < count; r += TOGETHER) {
    const real *x = ARRAY(real, job->x) + (first + r) * columns;
    const int rows = smaller(TOGETHER, count - r);
    for (size_t c = 0; c < columns; c += LANES) {
      vec sum = load(x + c);
      for (int i = 1; i < rows; i++) sum += load(x + i * columns + c);
      if (c < whole) store(out + c, load(out + c) + sum);
      else rest += sum;
    }
  }
  store_before(out + whole, rest, end);
}
