// Turns a strip of dot products into kernel values.
#pragma once
#include "simd.h"

enum { LINEAR, RBF, EXPONENTIAL, POLY, SIGMOID };

typedef struct {
  int kind, degree;
  real gamma, coef0, offset;
} KernelFunction;

#define LOG2_E 1.4426950408889634

// 2^x for x <= 0, as 2^round(x) times a polynomial in the remainder. Tiny results become 0, because
// arithmetic on subnormal numbers is very slow on some processors.
INLINE vec power_of_two(vec x) {
#if REAL_BITS == 32
  enum { MANTISSA_BITS = 23, LOWEST = -100, TERMS = 5 };
  // Minimax on [-1/2, 1/2]: the relative error is under 1e-7.
  const real terms[TERMS] = {0.00132647274f, 0.00967151297f, 0.0555073375f, 0.240222421f, 0.693146978f};
#else
  enum { MANTISSA_BITS = 52, LOWEST = -900, TERMS = 12 };
  // (ln 2)^k / k!, from k = 12 down.
  const real terms[TERMS] = {
      2.5678435993488196e-11, 4.4455382718708101e-10, 7.0549116208011209e-09, 1.0178086009239696e-07,
      1.3215486790144305e-06, 1.5252733804059838e-05, 0.00015403530393381606, 0.0013333558146428441,
      0.0096181291076284769, 0.055504108664821576, 0.24022650695910069, 0.69314718055994529};
#endif
  // Adding 1.5 * 2^MANTISSA_BITS rounds x and leaves the integer in the low bits.
  const real shifter = (real)((int64_t)3 << (MANTISSA_BITS - 1));
  vec shifted = x + shifter;
  vec remainder = x - (shifted - shifter);
  vec polynomial = splat(terms[0]);
  UNROLLED for (int k = 1; k < TERMS; k++) polynomial = polynomial * remainder + terms[k];
  polynomial = polynomial * remainder + 1;
  return (vec)(((mask)polynomial + ((mask)shifted << MANTISSA_BITS)) & (x > (real)LOWEST));
}

INLINE vec distance(vec norms, vec dot) {
  vec squared = norms - (dot + dot);
  // The root would magnify the rounding error between two equal rows, so that error counts as 0.
  squared = choose(squared > norms * (16 * REAL_EPSILON), squared, splat(0));
  UNROLLED for (int lane = 0; lane < LANES; lane++) squared[lane] = __builtin_sqrt(squared[lane]);
  return squared;
}

INLINE vec integer_power(vec base, int degree) {
  vec result = splat(1);
  for (; degree; degree >>= 1, base *= base) {
    if (degree & 1) result *= base;
  }
  return result;
}

INLINE vec hyperbolic_tangent(vec x) {
  vec decay = power_of_two(greater(x, -x) * (real)(-2 * LOG2_E));
  vec size = (1 - decay) / (1 + decay);
  return choose(x < 0, -size, size);
}

INLINE void apply_kernel(KernelFunction kernel, real *values, real row_norm, const real *column_norms, int columns) {
  const real rate = (real)(-LOG2_E * kernel.gamma);
#define MAP_STRIP(expression)                                         \
  for (int at = 0; at < columns; at += 2 * LANES) {                   \
    UNROLLED for (int v = at; v < at + 2 * LANES; v += LANES) {       \
      vec dot = load(values + v);                                     \
      store(values + v, (expression) + kernel.offset);                \
    }                                                                 \
  }                                                                   \
  break
  switch (kernel.kind) {
    case LINEAR: MAP_STRIP(dot);
    case RBF: MAP_STRIP(power_of_two(rate * greater(row_norm + load(column_norms + v) - (dot + dot), splat(0))));
    case EXPONENTIAL: MAP_STRIP(power_of_two(rate * distance(row_norm + load(column_norms + v), dot)));
    case POLY: MAP_STRIP(integer_power(kernel.gamma * dot + kernel.coef0, kernel.degree));
    case SIGMOID: MAP_STRIP(hyperbolic_tangent(kernel.gamma * dot + kernel.coef0));
  }
#undef MAP_STRIP
}
