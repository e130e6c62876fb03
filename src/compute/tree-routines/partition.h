// Makes the newest split on a range of rows, and adds those of the smaller side to its histogram.
#pragma once
#include "histogram.h"

// Appends the rows whose bits are set. It may write up to 16 places beyond them.
INLINE int list_rows(int32_t *list, uint64_t bits, int first, int isDense) {
  const int count = __builtin_popcountll(bits);
#ifdef __AVX512F__
  const ints lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  if (isDense) {
    UNROLLED for (int at = 0; at < WORD_ROWS; at += LANES) {
      const __m512i rows = (__m512i)(lanes + (first + at));
      *(ints *)list = (ints)_mm512_mask_compress_epi32(rows, bits >> at, rows);
      list += __builtin_popcount((uint16_t)(bits >> at));
    }
    return count;
  }
#endif
  // Six at a time, whether or not they are there, is quicker than a loop whose end cannot be foreseen.
  do {
    UNROLLED for (int k = 0; k < 6; k++, bits &= bits - 1) *list++ = first + __builtin_ctzll(bits | 1ull << 63);
  } while (bits);
  return count;
}

// Within one block. At the root there is no split to make.
static void partition_and_fill(const Run *run, int from, int to) {
  const State *state = run->state;
  const int isRoot = state->phase == ROOT, filling = state->filling, next = state->leafCount - 1;
  const Split split = state->split;
  const uint8_t *bins = isRoot ? 0 : bins_from(run, split.feature, from, to);
  const uint64_t *bag = OF_FIT(uint64_t, bag);
  uint8_t *leafOf = OF_FIT(uint8_t, leafOf);
  int32_t *list = run->scratch->list;
  const int isDense = isRoot || (filling >= 0 && state->leaves[filling].sums.count > run->fit->rows / 16);
  int listed = 0;
  for (int first = from; first < to; first += WORD_ROWS) {
    uint64_t chosen = -(uint64_t)isRoot;
    if (!isRoot) {
      UNROLLED for (int at = 0; at < WORD_ROWS; at += VECTOR_BYTES) {
        bytes *leaves = (bytes *)(leafOf + first + at);
        *leaves = after_split(*leaves, *(const bytes *)(bins + first - from + at), split, next);
        chosen |= bits_of((bytes)(*leaves == each_byte(filling))) << at;
      }
    }
    if (filling < 0) continue;
    listed += list_rows(list + listed, chosen & bag[(uint32_t)first / WORD_ROWS], first, isDense);
    if (listed < LIST_ROWS) continue;
    add_rows(run, listed);
    listed = 0;
  }
  if (filling < 0) return;
  add_rows(run, listed);
  unpack(run);
}
