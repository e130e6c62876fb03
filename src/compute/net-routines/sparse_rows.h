// A product that skips the zeros of its left factor, which after a ReLU are half of it or more. Each other entry
// scales one row of a panel of the right factor. The panel is eight vectors wide and fits the first-level cache, from
// which a processor loads as fast as it multiplies, so little is lost even where there are no zeros.
#pragma once
#include "vectors.h"

#define PANEL (8 * LANES)
// Rows are compressed in groups of this many, as in product.ts.
#define GROUP 64

// In a list of entries each row starts with one whose `place` is the number that follow.
typedef struct __attribute__((may_alias)) {
  real value;
  // The byte at which the entry's row of the panel starts.
  uint32_t place;
} Entry;

typedef uint32_t value_bits __attribute__((may_alias));

// Adds an entry unless its value is zero, without a branch. `place` is in the upper half. Returns the end of the list.
INLINE Entry *append(Entry *next, uint32_t value, uint64_t place) {
  typedef uint64_t entry_bits __attribute__((may_alias));
  *(entry_bits *)next = place | value;
  return next + (value << 1 != 0);
}

// Lists a row's entries, and returns the end of the list.
INLINE Entry *compress(Entry *list, const real *row, int length) {
  const uint64_t step = (uint64_t)(PANEL * sizeof(real)) << 32;
  Entry *next = list + 1;
  uint64_t place = 0;
  _Pragma("GCC unroll 4") for (int k = 0; k < length; k++, place += step) next = append(next, ((const value_bits *)row)[k], place);
  list->place = next - list - 1;
  return next;
}

// sums[r] += the product of row r of `list` with the panel, of which the first `vectors` are used.
INLINE void add_sparse_rows(real *sums, const Entry *list, int rows, const real *panel, const int vectors) {
  for (; rows > 0; rows--, sums += vectors * LANES) {
    const Entry *end = list + 1 + list->place;
    if (++list == end) continue;
    vec sum[8];
    UNROLLED for (int v = 0; v < vectors; v++) sum[v] = load(sums + v * LANES);
    do {
      const real *line = (const real *)((const char *)panel + list->place);
#ifdef __x86_64__
      // An address in one register keeps each load fused with its multiplication.
      __asm__("" : "+r"(line));
#endif
      const vec value = splat(list->value);
      UNROLLED for (int v = 0; v < vectors / 2; v++) sum[v] += value * load(line + v * LANES);
      SPARE_REGISTERS(vectors == 8 && list->place & 1);
      UNROLLED for (int v = vectors / 2; v < vectors; v++) sum[v] += value * load(line + v * LANES);
    } while (++list != end);
    UNROLLED for (int v = 0; v < vectors; v++) store(sums + v * LANES, sum[v]);
  }
}

// The same for 1, 2, 4 or 8 vectors, each with a loop of its own.
static void add_sparse_product(real *sums, const Entry *list, int rows, const real *panel, int vectors) {
  if (vectors == 8) add_sparse_rows(sums, list, rows, panel, 8);
  else if (vectors == 4) add_sparse_rows(sums, list, rows, panel, 4);
  else if (vectors == 2) add_sparse_rows(sums, list, rows, panel, 2);
  else add_sparse_rows(sums, list, rows, panel, 1);
}

// Where the list of one group of rows and one block of the depth starts.
INLINE size_t list_start(int block, int group, int rows, int block_depth) {
  return ((size_t)block * rows + group * GROUP) * (block_depth + 1);
}
