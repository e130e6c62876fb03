// Sorts lists of numbers that are not NaN, by their bytes from the last to the first. A chunk is a list.
#include "split.h"

typedef struct {
  // List k has `counts[k]` values from `k * stride` on, and as much room in `spare`.
  field values, spare, counts, stride;
} SortValuesJob;

ROUTINE(sort_values, SortValuesJob) {
  uint64_t *const values = ARRAY(uint64_t, job->values) + (size_t)chunk * (size_t)job->stride;
  uint64_t *from = values, *to = ARRAY(uint64_t, job->spare) + (size_t)chunk * (size_t)job->stride;
  const int count = ARRAY(int32_t, job->counts)[chunk];
  const uint64_t top = 1ull << 63;
  // As integers, doubles are in order once the negative ones are negated and the sign is turned.
  uint64_t any = 0, all = ~any;
  for (int at = 0; at < count; at++) {
    values[at] = values[at] & top ? -values[at] : values[at] | top;
    any |= values[at];
    all &= values[at];
  }
  for (int shift = 0; shift < 64; shift += 8) {
    if (!((any ^ all) >> shift & 255)) continue;
    int32_t starts[256];
    for (int digit = 0; digit < 256; digit++) starts[digit] = 0;
    for (int at = 0; at < count; at++) starts[from[at] >> shift & 255]++;
    for (int digit = 255, end = count; digit >= 0; digit--) starts[digit] = end -= starts[digit];
    for (int at = 0; at < count; at++) to[starts[from[at] >> shift & 255]++] = from[at];
    uint64_t *const sorted = to;
    to = from;
    from = sorted;
  }
  for (int at = 0; at < count; at++) values[at] = from[at] & top ? from[at] ^ top : -from[at];
}
