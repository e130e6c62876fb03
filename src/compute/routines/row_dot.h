// One data row times a vector of weights.
#pragma once
#include "simd.h"

INLINE real summed_lanes(vec a) {
#if defined(__AVX512F__) && REAL_BITS == 32
  return _mm512_reduce_add_ps(a);
#elif defined(__AVX512F__)
  return _mm512_reduce_add_pd(a);
#else
  UNROLLED for (int step = LANES / 2; step > 0; step /= 2) {
    vec turned;
    UNROLLED for (int lane = 0; lane < LANES; lane++) turned[lane] = a[lane ^ step];
    a += turned;
  }
  return a[0];
#endif
}

INLINE real dense_dot(const real *row, const real *weights, int width) {
  vec even = splat(0), odd = splat(0);
  int k = 0;
  for (; k + 2 * LANES <= width; k += 2 * LANES) {
    even += load(row + k) * load(weights + k);
    odd += load(row + k + LANES) * load(weights + k + LANES);
  }
  even += odd;
  real sum = 0;
  UNROLLED for (int lane = 0; lane < LANES; lane++) sum += even[lane];
  for (; k < width; k++) sum += row[k] * weights[k];
  return sum;
}

// Four sums, so that an addition need not wait for the one before it.
INLINE real sparse_dot(const real *row, const int32_t *columns, const real *weights, int length) {
  real sums[4] = {0};
  int k = 0;
  for (; k + 4 <= length; k += 4) {
    UNROLLED for (int s = 0; s < 4; s++) sums[s] += row[k + s] * weights[columns[k + s]];
  }
  for (; k < length; k++) sums[0] += row[k] * weights[columns[k]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}
