// What the routines of the nets add to simd.h. They are built in single precision only.
// Any of them may read up to a vector past the end of an array, and ignores those lanes.
#pragma once
#include "routines/simd.h"

#define SCRATCH ARRAY(real, job->scratch + thread * job->scratchBytes)

INLINE int larger(int a, int b) { return a > b ? a : b; }
INLINE int round_up(int length, int multiple) { return (length + multiple - 1) / multiple * multiple; }
INLINE vec only(mask where, vec value) { return (vec)(where & (mask)value); }

// The first of `count` items that belongs to a chunk, when they are shared evenly.
INLINE int share(int count, int chunk, int chunks) { return (int64_t)count * chunk / chunks; }

INLINE void copy_before(real *to, const real *from, const real *end) {
  while (to < end) *to++ = *(const volatile real *)from++;
}

// Stores the lanes that lie before `end`. A routine that writes in ascending order passes the end of its whole chunk:
// what spills from one row is then overwritten by the next.
INLINE void store_before(real *to, vec value, const real *end) {
  if (__builtin_expect(to + LANES <= end, 1)) return store(to, value);
  real lanes[LANES];
  store(lanes, value);
  copy_before(to, lanes, end);
}

INLINE void clear(real *to, size_t length) {
  for (size_t at = 0; at < length; at += LANES) store_before(to + at, splat(0), to + length);
}

// Copies whole vectors, so it may write a little past `length`.
INLINE void copy_vectors(real *to, const real *from, int length) {
  for (int at = 0; at < length; at += LANES) store(to + at, load(from + at));
}

INLINE vec square_root(vec value) {
#if defined(__wasm__)
  return __builtin_wasm_sqrt_f32x4(value);
#elif defined(__x86_64__)
  return X86(sqrt_ps)(value);
#else
  UNROLLED for (int lane = 0; lane < LANES; lane++) value[lane] = __builtin_sqrtf(value[lane]);
  return value;
#endif
}

// The end of a layer: a bias, where there is one, and then ReLU.
INLINE vec finish(vec sum, const real *bias, int column, int relu) {
  if (bias) sum += load(bias + column);
  return greater(sum, splat(relu ? 0 : -INFINITE));
}

typedef real quad __attribute__((vector_size(16), aligned(sizeof(real)), may_alias));
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (int32_t __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

// to[c][r] = from[r][c], in squares of four: `to` needs room for both sizes rounded up to that.
static void transpose(real *to, size_t to_stride, const real *from, size_t from_stride, int rows, int columns) {
  for (int r = 0; r < rows; r += 4) {
    const real *lines[4];
    UNROLLED for (int i = 0; i < 4; i++) lines[i] = from + smaller(r + i, rows - 1) * from_stride;
    real *target = to + r;
    for (int c = 0; c < columns; c += 4, target += 4 * to_stride) {
      quad in[4];
      UNROLLED for (int i = 0; i < 4; i++) in[i] = *(const quad *)(lines[i] + c);
      const quad upper_left = SHUFFLE(in[0], in[1], 0, 4, 1, 5), upper_right = SHUFFLE(in[0], in[1], 2, 6, 3, 7);
      const quad lower_left = SHUFFLE(in[2], in[3], 0, 4, 1, 5), lower_right = SHUFFLE(in[2], in[3], 2, 6, 3, 7);
      *(quad *)target = SHUFFLE(upper_left, lower_left, 0, 1, 4, 5);
      *(quad *)(target + to_stride) = SHUFFLE(upper_left, lower_left, 2, 3, 6, 7);
      *(quad *)(target + 2 * to_stride) = SHUFFLE(upper_right, lower_right, 0, 1, 4, 5);
      *(quad *)(target + 3 * to_stride) = SHUFFLE(upper_right, lower_right, 2, 3, 6, 7);
    }
  }
}
