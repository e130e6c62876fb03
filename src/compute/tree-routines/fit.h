// One boosting run. It goes through phases: each does some work on ranges of rows, which threads may share,
// and then a step on one thread that chooses the next phase.
#pragma once
#include "split.h"

typedef struct {
  // A byte a row; or, where that is 0, the ascending `rows` that are not in `usualBin`, and their `entryBins`.
  field column, rows, entryBins, entries, usualBin;
  // Bin 0 holds the gaps. A nominal feature's bins have no order. `sign` is 1 or -1 for a monotone feature.
  field bins, hasGaps, isNominal, sign;
} FeatureRecord;

typedef struct {
  // The sparse features come first. `slotStarts` and `slots` list each row's places in their histogram.
  field rows, features, featureCount, sparseCount, slotStarts, slots;
  // Floats. A row that is not trained on has weight 0. `counted` has a byte a row: the rows that it counts as towards `minLeaf`.
  field loss, outputs, targets, weights, counted, scores;
  field leaves, minLeaf, l2, learningRate, sampledFeatures, rowShare, randomCuts, isMonotone;
  field varianceWeight, meanWeight, seed;
  // Sums of floats are kept apart for each `span` of rows, which makes them the same on any number of threads.
  field span, spanSums, spanWidth;
  field state, groups, pairs, leafOf, bag, rowBins, histograms, histogramRows, classGradients, directions;
  // The trees since `firstRound`, with room for `leaves` each; `covers` may be 0. `gains` are summed by feature.
  field firstRound, round, sizes, splits, values, covers, gains;
} FitRecord;

typedef struct {
  // `fits` is a list of records. Each thread has `scratchBytes` of `scratch`, zeros at first.
  field fits, scratch, scratchBytes, histogramRows, threads, chunkRows, endRound;
} BoostJob;

enum { SQUARED, LOGISTIC, SOFTMAX };
enum { STARTING, MARGINS, GRADIENTS, ROOT, SPLITTING, CLASS_SUMS, UPDATING };

// Histograms are laid out bin by bin with this many features side by side, so that a scan takes one in each lane.
enum { GROUP = 16 };
// The most rows whose sums fit in one packed word, and about the most that are listed at once.
enum { BLOCK_ROWS = 1 << 16, LIST_ROWS = 4096 };

typedef struct {
  // Its place in a histogram, in bins.
  int32_t first, bins, width, hasGaps;
  // `feature` is -1 in a lane that this tree does not use. `ordered` is a mask.
  int32_t feature[GROUP], ordered[GROUP], sign[GROUP];
} Group;

// One bin of a group: the gradients, the curvatures and the rows.
typedef struct {
  int32_t g[GROUP], h[GROUP], count[GROUP];
} Bin;

typedef struct {
  int32_t g, h, count;
} Sums;

typedef struct {
  Sums sums;
  // `lowest` and `highest` bound its value, in the units of the sums.
  float lowest, highest, gain;
  int32_t histogram, group, lane, bin, gapsMove;
} Leaf;

typedef struct {
  int32_t phase, leafCount, groupCount, sparseGroups, usedBins;
  // The leaf whose histogram is being filled, or -1; its sibling; and the split that made them.
  int32_t filling, sibling;
  Split split;
  // What 1 stands for in the sums, and l2 in those units.
  float gradientUnit, curvatureUnit, ridge, meanMargin;
  Leaf leaves[MOST_LEAVES];
} State;

typedef struct {
  int32_t isFilled, unused[15];
  int32_t list[LIST_ROWS + 2 * WORD_ROWS];
  uint8_t column[BLOCK_ROWS];
  // A packed word for each lane of each bin, and after those the thread's own histogram.
  uint64_t packed[];
} Scratch;

// src/trees/booster.ts allots these sizes.
_Static_assert(sizeof(State) <= 12288 && sizeof(Group) == 208 && sizeof(Scratch) <= 82560, "booster.ts allots less");

// What every step is given.
typedef struct {
  uintptr_t heap;
  FitRecord *fit;
  State *state;
  Scratch *scratch;
  // Where this thread adds up its rows: null for the leaf's own histogram.
  Bin *partial;
} Run;

#define OF_FIT(type, name) ((type *)(run->heap + (size_t)run->fit->name))

INLINE int padded_rows(const Run *run) { return ((int)run->fit->rows + WORD_ROWS - 1) / WORD_ROWS * WORD_ROWS; }
INLINE int tree_number(const Run *run) { return run->fit->round - run->fit->firstRound; }
INLINE double *span_sums(const Run *run, int row) {
  return OF_FIT(double, spanSums) + (size_t)(row / (int)run->fit->span) * (int)run->fit->spanWidth;
}
INLINE Bin *histogram_of(const Run *run, int leaf) {
  return OF_FIT(Bin, histograms) + (size_t)run->state->leaves[leaf].histogram * (int)run->fit->histogramRows;
}

INLINE uint32_t mixed(uint32_t word) {
  word = (word ^ word >> 16) * 0x85ebca6b;
  word = (word ^ word >> 13) * 0xc2b2ae35;
  return word ^ word >> 16;
}
// A seed for each purpose in each round.
INLINE uint32_t seed_for(const Run *run, uint32_t purpose) {
  return mixed(mixed((uint32_t)run->fit->seed + (uint32_t)run->fit->round * 0x9e3779b9) + purpose);
}

typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
INLINE vec floats_of(ints values) { return __builtin_convertvector(values, vec); }
INLINE vec lesser(vec a, vec b) { return choose(a < b, a, b); }
INLINE double lane_sum(vec values) {
  double total = 0;
  for (int lane = 0; lane < LANES; lane++) total += values[lane];
  return total;
}
