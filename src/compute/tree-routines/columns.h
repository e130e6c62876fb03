// Chooses a tree's features, and copies their bins so that each row's lie together.
#pragma once
#include "fit.h"

static void lay_out_groups(const Run *run) {
  const FeatureRecord *features = OF_FIT(FeatureRecord, features);
  const int count = run->fit->featureCount, sparseCount = run->fit->sparseCount;
  const uint32_t seed = seed_for(run, 1);
  Group *groups = OF_FIT(Group, groups), *group = 0;
  int wanted = run->fit->sampledFeatures, groupCount = 0, usedBins = 0;
  for (int at = 0; at < count; at++) {
    const int isTaken = (int)((uint64_t)mixed(seed + at) * (count - at) >> 32) < wanted;
    wanted -= isTaken;
    if (at == sparseCount) group = 0;
    // A sparse feature's place is fixed, since the rows list it.
    if (!isTaken && at >= sparseCount) continue;
    if (!group || group->width == GROUP) {
      group = groups + groupCount++;
      group->first = usedBins;
      group->bins = group->width = group->hasGaps = 0;
      for (int lane = 0; lane < GROUP; lane++) group->feature[lane] = -1;
    }
    const int lane = group->width++;
    group->feature[lane] = isTaken ? at : -1;
    group->ordered[lane] = features[at].isNominal ? 0 : -1;
    group->sign[lane] = features[at].sign;
    group->hasGaps |= (int)features[at].hasGaps;
    if (features[at].bins > group->bins) group->bins = features[at].bins;
    usedBins = group->first + group->bins;
  }
  run->state->groupCount = groupCount;
  run->state->sparseGroups = (sparseCount + GROUP - 1) / GROUP;
  run->state->usedBins = usedBins;
}

INLINE size_t row_stride(const State *state) { return (size_t)(state->groupCount - state->sparseGroups) * GROUP; }

typedef uint8_t line __attribute__((vector_size(GROUP), aligned(1), may_alias));
#ifdef __clang__
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...) __builtin_shuffle(a, b, (line){__VA_ARGS__})
#endif

// Four perfect shuffles transpose 16 by 16 bytes.
INLINE void transpose(line *lines) {
  UNROLLED for (int pass = 0; pass < 4; pass++) {
    line next[GROUP];
    UNROLLED for (int k = 0; k < 8; k++) {
      next[2 * k] = SHUFFLED(lines[k], lines[k + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      next[2 * k + 1] = SHUFFLED(lines[k], lines[k + 8], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
    UNROLLED for (int k = 0; k < GROUP; k++) lines[k] = next[k];
  }
}

static void gather_row_bins(const Run *run, int from, int to) {
  const State *state = run->state;
  const size_t stride = row_stride(state);
  for (int start = from; start < to; start += 1024) {
    for (int at = state->sparseGroups; at < state->groupCount; at++) {
      const Group *group = OF_FIT(Group, groups) + at;
      const uint8_t *columns[GROUP];
      for (int lane = 0; lane < GROUP; lane++) {
        const size_t column = OF_FIT(FeatureRecord, features)[group->feature[lane < group->width ? lane : 0]].column;
        columns[lane] = (const uint8_t *)(run->heap + column);
      }
      uint8_t *out = OF_FIT(uint8_t, rowBins) + (at - state->sparseGroups) * GROUP;
      for (int row = start; row < smaller(to, start + 1024); row += GROUP) {
        line lines[GROUP];
        UNROLLED for (int lane = 0; lane < GROUP; lane++) lines[lane] = *(const line *)(columns[lane] + row);
        transpose(lines);
        UNROLLED for (int k = 0; k < GROUP; k++) *(line *)(out + (row + k) * stride) = lines[k];
      }
    }
  }
}

// A feature's bins for the rows from `from` on, within one block.
static const uint8_t *bins_from(const Run *run, int index, int from, int to) {
  const FeatureRecord *feature = OF_FIT(FeatureRecord, features) + index;
  const uintptr_t heap = run->heap;
  if (feature->column) return ARRAY(uint8_t, feature->column) + from;
  uint8_t *column = run->scratch->column;
  for (int at = 0; at < to - from; at += VECTOR_BYTES) *(bytes *)(column + at) = each_byte(feature->usualBin);
  const int32_t *rows = ARRAY(int32_t, feature->rows);
  const uint8_t *bins = ARRAY(uint8_t, feature->entryBins);
  const int entries = feature->entries;
  int first = 0;
  for (int end = entries; first < end;) {
    const int middle = (first + end) / 2;
    if (rows[middle] < from) first = middle + 1;
    else end = middle;
  }
  for (int at = first; at < entries && rows[at] < to; at++) column[rows[at] - from] = bins[at];
  return column;
}
