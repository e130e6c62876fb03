// A tree is a list of splits. All rows start in leaf 0, and split k moves some rows of one leaf to leaf k + 1.
// With a byte for each row's bin and another for its leaf, that is a few operations for a whole vector of rows.
#pragma once
#include "../routines/simd.h"

// The rows move whose bins are among low to low + span. That range may wrap round to take in bin 0, the gaps.
typedef struct {
  int32_t feature;
  uint8_t leaf, low, span, unused;
} Split;

enum { MOST_LEAVES = 256 };
// Lists of rows are padded to a multiple of this, so that no loop needs a tail.
enum { WORD_ROWS = 64 };

typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

INLINE bytes each_byte(uint8_t value) { return value - (bytes){0}; }

INLINE bytes after_split(bytes leaves, bytes bins, Split split, uint8_t next) {
  const bytes moves = (bytes)((leaves == each_byte(split.leaf)) & (bins - each_byte(split.low) <= each_byte(split.span)));
  return leaves ^ (moves & each_byte(split.leaf ^ next));
}
