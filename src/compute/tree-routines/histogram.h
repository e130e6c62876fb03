// Sums the gradients of a leaf's rows by bin. A row's g, h and count are rounded to integers and packed into one word,
// so a cell costs one addition, and no sum depends on its order. The rounding is at random, and so has no bias.
#pragma once
#include "columns.h"

enum { COUNT_BITS = 17, CURVATURE_BITS = 21, GRADIENT_BITS = 26 };

INLINE float power_of_two_from(double least) {
  float power = 1;
  while (power < least) power *= 2;
  while (power >= 2 * least && power > 0x1p-60f) power /= 2;
  return power;
}

// The finest unit in which each block's sum fits in `bits`, with every row rounded up, and the sum of all in 31.
static float unit_for(const Run *run, int place, int bits) {
  double total = 0, block = 0, most = 0;
  for (int row = 0; row < run->fit->rows; row += (int)run->fit->span) {
    block = (row % BLOCK_ROWS ? block : 0) + span_sums(run, row)[place];
    total += span_sums(run, row)[place];
    if (block > most) most = block;
  }
  const double ofBlock = most / ((1 << bits) - 2 * BLOCK_ROWS), ofAll = total / (1 << 30);
  return power_of_two_from(ofBlock > ofAll ? ofBlock : ofAll);
}

// One bit for each byte of a comparison.
INLINE uint64_t bits_of(bytes where) {
#if defined(__wasm__)
  return __builtin_wasm_bitmask_i8x16((signed char __attribute__((vector_size(16))))where);
#elif defined(__AVX512BW__)
  return _mm512_movepi8_mask((__m512i)where);
#elif defined(__AVX2__)
  return (uint32_t)_mm256_movemask_epi8((__m256i)where);
#else
  const uint64_t __attribute__((vector_size(16))) halves = (__typeof__(halves))where & 0x8040201008040201;
  return (halves[0] * 0x0101010101010101 >> 56) | (halves[1] * 0x0101010101010101 >> 56 << 8);
#endif
}

// Turns the pairs of floats into packed words, draws the rows that the tree sees, and puts every row in leaf 0.
static void pack_gradients(const Run *run, int from, int to) {
  const float perGradient = 1 / run->state->gradientUnit, perCurvature = 1 / run->state->curvatureUnit;
  const uint32_t seed = seed_for(run, 2);
  const int32_t drawnBelow = run->fit->rowShare * 65536;
  for (int first = from; first < to; first += WORD_ROWS) {
    const float *restrict pair = OF_FIT(float, pairs) + 2 * (size_t)first, *restrict weights = OF_FIT(float, weights) + first;
    const uint8_t *restrict counted = OF_FIT(uint8_t, counted) + first;
    uint32_t low[WORD_ROWS], high[WORD_ROWS];
    uint8_t isDrawn[WORD_ROWS];
    for (int at = 0; at < WORD_ROWS; at++) {
      const uint32_t random = mixed(seed + first + at);
      const float gradient = pair[at] * perGradient + ((int32_t)(random & 255) + 0.5f) / 256;
      const int32_t truncated = gradient, g = truncated - (gradient < truncated);
      const int32_t h = pair[WORD_ROWS + at] * perCurvature + ((int32_t)(random >> 8 & 255) + 0.5f) / 256;
      low[at] = (uint32_t)h << COUNT_BITS | counted[at];
      high[at] = (uint32_t)g << (32 - GRADIENT_BITS) | (uint32_t)h >> (32 - COUNT_BITS);
      isDrawn[at] = -((weights[at] > 0) & ((int32_t)(random >> 16) < drawnBelow));
    }
    typedef uint32_t half __attribute__((may_alias));
    half *restrict words = OF_FIT(half, pairs) + 2 * (size_t)first;
    for (int at = 0; at < WORD_ROWS; at++) words[2 * at] = low[at], words[2 * at + 1] = high[at];
    uint64_t bag = 0;
    UNROLLED for (int at = 0; at < WORD_ROWS; at += VECTOR_BYTES) {
      bag |= bits_of(*(bytes *)(isDrawn + at)) << at;
      *(bytes *)(OF_FIT(uint8_t, leafOf) + first + at) = each_byte(0);
    }
    OF_FIT(uint64_t, bag)[first / WORD_ROWS] = bag;
  }
}

// So many rows ahead, a row's bins and word are asked for: the rows of a leaf lie far apart.
enum { AHEAD = 48 };

INLINE void add_rows_of_width(uint64_t *restrict sums, const uint8_t *bins, size_t stride, const uint64_t *words, const int32_t *list, int count, const int width) {
  for (int at = 0; at < count; at++) {
    const size_t row = (uint32_t)list[at];
#ifdef __wasm__
    // There is no prefetch, but loads that no store comes between are all under way at once.
    for (int next = at; at % 64 == 0 && next < smaller(count, at + 64); next++) {
      (void)*(const volatile uint8_t *)(bins + list[next] * stride);
      (void)*(const volatile uint64_t *)(words + list[next]);
    }
#else
    __builtin_prefetch(bins + (uint32_t)list[at + AHEAD] * stride);
    __builtin_prefetch(words + (uint32_t)list[at + AHEAD]);
#endif
    const uint8_t *own = bins + row * stride;
    const uint64_t word = words[row];
    UNROLLED for (int lane = 0; lane < width; lane++) sums[(size_t)own[lane] * GROUP + lane] += word;
  }
}

// Adds the listed rows, one group at a time, so that the group's sums stay in the nearest cache.
static void add_rows(const Run *run, int count) {
  const State *state = run->state;
  const uint64_t *words = OF_FIT(uint64_t, pairs);
  const int32_t *list = run->scratch->list;
  uint64_t *packed = run->scratch->packed;
  if (state->sparseGroups) {
    const int32_t *starts = OF_FIT(int32_t, slotStarts), *slots = OF_FIT(int32_t, slots);
    for (int at = 0; at < count; at++) {
      __builtin_prefetch(slots + starts[list[smaller(count - 1, at + 16)]]);
      const uint64_t word = words[list[at]];
      const int32_t *slot = slots + starts[list[at]], *end = slots + starts[list[at] + 1];
      // Each row's list is padded to a multiple of 4, with a place that has no use.
      for (; slot < end; slot += 4) {
        const uint32_t four[4] = {slot[0], slot[1], slot[2], slot[3]};
        UNROLLED for (int k = 0; k < 4; k++) packed[four[k]] += word;
      }
    }
  }
  for (int at = state->sparseGroups; at < state->groupCount; at++) {
    const Group *group = OF_FIT(Group, groups) + at;
    const uint8_t *bins = OF_FIT(uint8_t, rowBins) + (at - state->sparseGroups) * GROUP;
#define WIDTH(width) \
  case width: add_rows_of_width(packed + group->first * GROUP, bins, row_stride(state), words, list, count, width); break;
#define WIDTHS(first) WIDTH(first) WIDTH(first + 1) WIDTH(first + 2) WIDTH(first + 3)
    switch (group->width) { WIDTHS(1) WIDTHS(5) WIDTHS(9) WIDTHS(13) }
  }
}

INLINE void unpack_bins(uint64_t *packed, Bin *restrict bins, int count, const int adds) {
  typedef uint32_t half __attribute__((may_alias));
  for (int at = 0; at < count; at++) {
    half *restrict words = (half *)(packed + at * GROUP);
    Bin *restrict bin = bins + at;
    _Pragma("GCC unroll 1") for (int lane = 0; lane < GROUP; lane++) {
      const uint32_t low = words[2 * lane], high = words[2 * lane + 1];
      const int32_t h = low >> COUNT_BITS | high << GRADIENT_BITS >> (GRADIENT_BITS - (32 - COUNT_BITS));
      bin->g[lane] = (adds ? bin->g[lane] : 0) + ((int32_t)high >> (32 - GRADIENT_BITS));
      bin->h[lane] = (adds ? bin->h[lane] : 0) + h;
      bin->count[lane] = (adds ? bin->count[lane] : 0) + (low & ((1 << COUNT_BITS) - 1));
    }
    UNROLLED for (int lane = 0; lane < 2 * GROUP; lane += LANES) *(ints *)(words + lane) = (ints){0};
  }
}

// Moves the packed sums to this thread's histogram, and clears them.
static void unpack(const Run *run) {
  Bin *bins = run->partial ? run->partial : histogram_of(run, run->state->filling);
  if (run->scratch->isFilled) unpack_bins(run->scratch->packed, bins, run->state->usedBins, 1);
  else unpack_bins(run->scratch->packed, bins, run->state->usedBins, 0);
  run->scratch->isFilled = 1;
}

INLINE void add_bins(Bin *to, const Bin *from, int count, const int sign) {
  for (size_t at = 0; at < count * sizeof(Bin) / sizeof(ints); at++) ((ints *)to)[at] += sign * ((const ints *)from)[at];
}

// A sparse feature's usual bin is not listed: it has what its other bins leave of the leaf's sums.
static void add_usual(const Run *run, int leaf) {
  const Sums total = run->state->leaves[leaf].sums;
  for (int at = 0; at < run->state->sparseGroups; at++) {
    const Group *group = OF_FIT(Group, groups) + at;
    Bin *bins = histogram_of(run, leaf) + group->first, listed = bins[0];
    // Bin 0 has taken the padding.
    add_bins(bins, &listed, 1, -1);
    listed = bins[0];
    for (int bin = 1; bin < group->bins; bin++) add_bins(&listed, bins + bin, 1, 1);
    for (int lane = 0; lane < group->width; lane++) {
      Bin *usual = bins + (int)OF_FIT(FeatureRecord, features)[at * GROUP + lane].usualBin;
      usual->g[lane] = total.g - listed.g[lane];
      usual->h[lane] = total.h - listed.h[lane];
      usual->count[lane] = total.count - listed.count[lane];
    }
  }
}
