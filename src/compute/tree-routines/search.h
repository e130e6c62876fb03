// Finds a leaf's best split in its histogram, with a feature in each lane. A side with sums G and H takes the value
// v = -G / (H + l2), within the leaf's bounds, and is worth -(2 G v + (H + l2) v^2): unbounded, G^2 / (H + l2).
#pragma once
#include "leaves.h"

typedef struct {
  ints g, h, count;
} LaneSums;

INLINE LaneSums lanes_of(const Bin *bin, int lane) {
  return (LaneSums){*(const ints *)(bin->g + lane), *(const ints *)(bin->h + lane), *(const ints *)(bin->count + lane)};
}
INLINE LaneSums plus(LaneSums a, LaneSums b) { return (LaneSums){a.g + b.g, a.h + b.h, a.count + b.count}; }
INLINE LaneSums masked(LaneSums a, ints kept) { return (LaneSums){a.g & kept, a.h & kept, a.count & kept}; }

// What a split is worth that has `side` on one side; 0 if it is not allowed.
INLINE vec worth_of(LaneSums side, const Leaf *leaf, float ridge, int minLeaf, vec sign, const int isMonotone) {
  const Sums all = leaf->sums;
  const vec g = floats_of(side.g), h = floats_of(side.h) + ridge;
  const vec otherG = floats_of(all.g - side.g), otherH = floats_of(all.h - side.h) + ridge;
  const mask isLarge = (side.count >= minLeaf) & (side.count <= all.count - minLeaf);
  if (!isMonotone) return (vec)(isLarge & (mask)((g * g * otherH + otherG * otherG * h) / (h * otherH)));
  const vec lowest = splat(leaf->lowest), highest = splat(leaf->highest);
  const vec v = lesser(greater(-g / h, lowest), highest), otherV = lesser(greater(-otherG / otherH, lowest), highest);
  const vec worth = -v * (2 * g + h * v) - otherV * (2 * otherG + otherH * otherV);
  return choose(isLarge & (sign * (otherV - v) >= 0), worth, splat(-INFINITE));
}

// For extra trees: one bin in each lane, drawn from those that leave enough rows on both sides.
INLINE ints random_bins(const Run *run, const Leaf *leaf, const Group *group, const Bin *bins, int lane) {
  const int minLeaf = run->fit->minLeaf;
  const ints gaps = lanes_of(bins, lane).count;
  ints below = {0}, first = {0}, end = {0}, drawn;
  for (int bin = 0; bin < group->bins; bin++) {
    if (bin > 0) below += lanes_of(bins + bin, lane).count;
    first -= below + gaps < minLeaf;
    end -= below <= leaf->sums.count - gaps - minLeaf;
  }
  const uint32_t seed = seed_for(run, 3 + run->state->leafCount * MOST_LEAVES + (leaf - run->state->leaves));
  for (int k = 0; k < LANES; k++) drawn[k] = mixed(seed + group->feature[lane + k]) >> 16;
  return first + (drawn * ((end - first) & (end > first)) >> 16);
}

INLINE void search_lanes(const Run *run, Leaf *leaf, int index, const Bin *bins, int lane, const int hasGaps, const int isMonotone, const int isRandom) {
  const Group *group = OF_FIT(Group, groups) + index;
  const Leaf own = *leaf;
  const float ridge = run->state->ridge;
  const int minLeaf = run->fit->minLeaf, binCount = group->bins;
  const ints ordered = *(const ints *)(group->ordered + lane), drawn = isRandom ? random_bins(run, leaf, group, bins, lane) : (ints){0};
  const vec sign = floats_of(*(const ints *)(group->sign + lane));
  const LaneSums gaps = masked(lanes_of(bins, lane), ordered);
  // The rows up to a bin, without the gaps; for a nominal feature, those in the bin.
  LaneSums side = {{0}, {0}, {0}};
  vec best = splat(-INFINITE);
  ints bestAt = {0};
  for (int bin = !hasGaps; bin < binCount; bin++) {
    if (bin > 0) side = plus(masked(side, ordered), lanes_of(bins + bin, lane));
    UNROLLED for (int gapsMove = 0; gapsMove <= hasGaps; gapsMove++) {
      const vec worth = worth_of(hasGaps && !gapsMove ? plus(side, gaps) : side, &own, ridge, minLeaf, sign, isMonotone);
      mask isBetter = worth > best;
      if (isRandom) isBetter &= (drawn == bin) | ~ordered;
      best = choose(isBetter, worth, best);
      bestAt = (isBetter & (2 * bin + gapsMove)) | (~isBetter & bestAt);
    }
  }
  best = choose(*(const ints *)(group->feature + lane) >= 0, best, splat(-INFINITE));
  const float most = greatest_lane(best);
  if (!(most > leaf->gain)) return;
  int k = 0;
  while (best[k] != most) k++;
  leaf->gain = most;
  leaf->group = index;
  leaf->lane = lane + k;
  leaf->bin = bestAt[k] / 2;
  leaf->gapsMove = bestAt[k] % 2;
}

// Leaves `gain` at 0 where no split gains.
static void search_leaf(const Run *run, int number) {
  const State *state = run->state;
  Leaf *leaf = run->state->leaves + number;
  leaf->gain = 0;
  if (leaf->sums.count < 2 * run->fit->minLeaf) return;
  const float v = newton_step(state, leaf), unsplit = -v * (2.0f * leaf->sums.g + (leaf->sums.h + state->ridge) * v);
  // A smaller gain could be a float's rounding.
  leaf->gain = unsplit + __builtin_fabsf(unsplit) * 1e-6f;
  leaf->group = -1;
  for (int index = 0; index < state->groupCount; index++) {
    const Group *group = OF_FIT(Group, groups) + index;
    const Bin *bins = histogram_of(run, number) + group->first;
    for (int lane = 0; lane < group->width; lane += LANES) {
      if (run->fit->isMonotone) search_lanes(run, leaf, index, bins, lane, 1, 1, run->fit->randomCuts != 0);
      else if (run->fit->randomCuts && group->hasGaps) search_lanes(run, leaf, index, bins, lane, 1, 0, 1);
      else if (run->fit->randomCuts) search_lanes(run, leaf, index, bins, lane, 0, 0, 1);
      else if (group->hasGaps) search_lanes(run, leaf, index, bins, lane, 1, 0, 0);
      else search_lanes(run, leaf, index, bins, lane, 0, 0, 0);
    }
  }
  leaf->gain = leaf->group < 0 ? 0 : leaf->gain - unsplit;
}
