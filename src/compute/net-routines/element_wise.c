// out = a (operation) b, over rows of `columns`. An operand whose row stride is 0 repeats one row, and one whose step
// is 0 repeats one value along each row. A chunk is a run of the values.
#include "vectors.h"

typedef struct {
  field operation, a, aStride, aStep, b, bStride, bStep, out, size, columns, chunks;
} ElementWiseJob;

// In the order of OPERATIONS in element-wise.ts.
enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, MAXIMUM, MINIMUM, STEP, GATE };

// 1 above zero and `below` elsewhere; a NaN stays.
INLINE vec step(vec x, vec below) { return choose(x > 0, splat(1), choose(x == x, below, x)); }

INLINE vec operate(vec a, vec b, const int operation) {
  switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case MAXIMUM: return choose(b == b, greater(a, b), b);
    case MINIMUM: return choose(b == b, -greater(-a, -b), b);
    case STEP: return step(a, b);
    default: return a * step(b, splat(0));
  }
}

INLINE void operate_on_chunk(uintptr_t heap, const ElementWiseJob *job, int chunk, const int operation) {
  const size_t columns = job->columns, a_stride = job->aStride, b_stride = job->bStride;
  const size_t a_step = job->aStep, b_step = job->bStep, start = share(job->size, chunk, job->chunks);
  const real *a_row = ARRAY(real, job->a) + start / columns * a_stride, *b_row = ARRAY(real, job->b) + start / columns * b_stride;
  real *out = ARRAY(real, job->out) + start, *end = ARRAY(real, job->out) + share(job->size, chunk + 1, job->chunks);
  for (size_t column = start % columns; out < end; column = 0, a_row += a_stride, b_row += b_stride) {
    const real *a = a_row + column * a_step, *b = b_row + column * b_step;
    const vec a_value = splat(*a), b_value = splat(*b);
    const int length = smaller(columns - column, end - out);
    for (int at = 0; at < length; at += LANES) {
      store_before(out + at, operate(a_step ? load(a + at) : a_value, b_step ? load(b + at) : b_value, operation), end);
    }
    out += length;
  }
}

ROUTINE(element_wise, ElementWiseJob) {
  switch ((int)job->operation) {
    case ADD: return operate_on_chunk(heap, job, chunk, ADD);
    case SUBTRACT: return operate_on_chunk(heap, job, chunk, SUBTRACT);
    case MULTIPLY: return operate_on_chunk(heap, job, chunk, MULTIPLY);
    case DIVIDE: return operate_on_chunk(heap, job, chunk, DIVIDE);
    case MAXIMUM: return operate_on_chunk(heap, job, chunk, MAXIMUM);
    case MINIMUM: return operate_on_chunk(heap, job, chunk, MINIMUM);
    case STEP: return operate_on_chunk(heap, job, chunk, STEP);
    default: return operate_on_chunk(heap, job, chunk, GATE);
  }
}
