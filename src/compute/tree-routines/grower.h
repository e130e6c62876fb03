// Grows a tree by splitting the leaf that gains most. Only the smaller side's histogram is filled; the other's is
// what remains of the parent's.
#pragma once
#include "partition.h"
#include "search.h"

INLINE Sums sums_in(const Bin *bin, int lane) { return (Sums){bin->g[lane], bin->h[lane], bin->count[lane]}; }
INLINE Sums added(Sums a, int sign, Sums b) { return (Sums){a.g + sign * b.g, a.h + sign * b.h, a.count + sign * b.count}; }
INLINE int is_empty(Sums sums) { return !(sums.g | sums.h | sums.count); }

// The leaf's best split, and the sums of the rows that it moves.
static Split best_split(const Run *run, int number, Sums *moved) {
  const Leaf *leaf = run->state->leaves + number;
  const Group *group = OF_FIT(Group, groups) + leaf->group;
  const Bin *bins = histogram_of(run, number) + group->first;
  const int lane = leaf->lane, feature = group->feature[lane];
  if (!group->ordered[lane]) {
    *moved = sums_in(bins + leaf->bin, lane);
    return (Split){feature, number, leaf->bin, 0};
  }
  *moved = (Sums){0};
  for (int bin = leaf->bin + 1; bin < group->bins; bin++) *moved = added(*moved, 1, sums_in(bins + bin, lane));
  const Sums gaps = sums_in(bins, lane);
  // Where the leaf has no gaps to learn from, they go with most of its rows.
  const int gapsMove = is_empty(gaps) ? 2 * moved->count > leaf->sums.count : leaf->gapsMove;
  if (gapsMove) *moved = added(*moved, 1, gaps);
  // The threshold goes in the middle of the bins that the leaf has no rows in.
  int next = leaf->bin + 1;
  while (next < group->bins && is_empty(sums_in(bins + next, lane))) next++;
  if (next == group->bins) return *moved = added(leaf->sums, -1, gaps), (Split){feature, number, 1, 254};
  const int low = leaf->bin == 0 ? 1 : (leaf->bin + 1 + next) / 2;
  return (Split){feature, number, low, 255 - low + gapsMove};
}

// False if no leaf gains by a split.
static int split_best_leaf(const Run *run) {
  State *state = run->state;
  int number = 0;
  for (int leaf = 1; leaf < state->leafCount; leaf++) {
    if (state->leaves[leaf].gain > state->leaves[number].gain) number = leaf;
  }
  Leaf *stays = state->leaves + number, *moves = state->leaves + state->leafCount;
  if (!(stays->gain > 0)) return 0;
  *moves = *stays;
  const Split split = state->split = best_split(run, number, &moves->sums);
  stays->sums = added(stays->sums, -1, moves->sums);
  OF_FIT(Split, splits)[tree_number(run) * (int)run->fit->leaves + state->leafCount - 1] = split;
  OF_FIT(double, gains)[split.feature] += (double)stays->gain * state->gradientUnit * state->gradientUnit / state->curvatureUnit;

  // All that is below a monotone split stays on its own side of the two values' midpoint. Gaps have no order.
  const int sign = OF_FIT(FeatureRecord, features)[split.feature].sign;
  if (sign && split.low > 1) {
    const float middle = (newton_step(state, stays) + newton_step(state, moves)) / 2;
    (sign > 0 ? stays : moves)->highest = (sign > 0 ? moves : stays)->lowest = middle;
  }
  const int next = state->leafCount++, movesFewer = moves->sums.count <= stays->sums.count;
  state->filling = movesFewer ? next : number;
  state->sibling = movesFewer ? number : next;
  state->leaves[state->filling].histogram = next;
  stays->gain = moves->gain = 0;
  if (state->leafCount == run->fit->leaves || state->leaves[state->sibling].sums.count < 2 * run->fit->minLeaf) state->filling = -1;
  return 1;
}

// Once a leaf's histogram is filled.
static void search_new_leaves(const Run *run) {
  State *state = run->state;
  add_usual(run, state->filling);
  search_leaf(run, state->filling);
  if (state->phase == ROOT) return;
  add_bins(histogram_of(run, state->sibling), histogram_of(run, state->filling), state->usedBins, -1);
  search_leaf(run, state->sibling);
}
