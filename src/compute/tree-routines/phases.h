// A round of boosting, phase by phase.
#pragma once
#include "grower.h"
#include "losses.h"

INLINE Scratch *scratch_of(uintptr_t heap, const BoostJob *job, int thread) {
  return (Scratch *)(ARRAY(uint8_t, job->scratch) + (size_t)thread * (size_t)job->scratchBytes);
}
INLINE Bin *partial_of(Scratch *scratch, const BoostJob *job) { return (Bin *)(scratch->packed + (size_t)job->histogramRows * GROUP); }

INLINE Run run_of(uintptr_t heap, const BoostJob *job, int index, int thread) {
  FitRecord *fit = ARRAY(FitRecord, job->fits) + index;
  return (Run){heap, fit, ARRAY(State, fit->state), scratch_of(heap, job, thread), 0};
}

INLINE int takes_new_features(const Run *run) { return run->fit->round == 0 || run->fit->sampledFeatures < run->fit->featureCount; }

// The sums of the rows that the tree sees.
static void sum_drawn(const Run *run, int from, int to) {
  const uint64_t *words = OF_FIT(uint64_t, pairs), *bag = OF_FIT(uint64_t, bag);
  uint64_t total = 0;
  for (int first = from; first < to; first += WORD_ROWS) {
    const uint64_t drawn = bag[first / WORD_ROWS];
    for (uint64_t at = 0; at < WORD_ROWS; at++) total += words[first + at] & -(drawn >> at & 1);
  }
  double *sums = span_sums(run, from);
  sums[0] = (int64_t)total >> (64 - GRADIENT_BITS);
  sums[1] = total << GRADIENT_BITS >> (64 - CURVATURE_BITS);
  sums[2] = total & ((1 << COUNT_BITS) - 1);
}

// The present phase's work on whole spans of one block.
static void work_on_rows(const Run *run, int from, int to) {
  const int phase = run->state->phase, span = run->fit->span;
  for (int start = from; start < to && phase != SPLITTING; start += span) {
    const int end = smaller(to, start + span);
    if (phase == MARGINS) sum_margins(run, start, end);
    if (phase == GRADIENTS) find_gradients(run, start, end);
    if (phase == ROOT) pack_gradients(run, start, end), sum_drawn(run, start, end);
    if (phase == CLASS_SUMS) sum_classes(run, start, end);
    if (phase == UPDATING) update_scores(run, start, end);
  }
  if (phase == ROOT && takes_new_features(run)) gather_row_bins(run, from, to);
  if (phase == ROOT || phase == SPLITTING) partition_and_fill(run, from, to);
}

static void start_tree(const Run *run) {
  State *state = run->state;
  state->gradientUnit = unit_for(run, 0, GRADIENT_BITS - 1);
  state->curvatureUnit = unit_for(run, 1, CURVATURE_BITS);
  state->ridge = clamped(run->fit->l2 / state->curvatureUnit, 0x1p-4f, 0x1p40f);
  state->leafCount = 1;
  state->filling = state->leaves[0].histogram = 0;
  state->leaves[0].lowest = -INFINITE;
  state->leaves[0].highest = INFINITE;
  if (takes_new_features(run)) lay_out_groups(run);
}

static void end_round(const Run *run) {
  const int leaves = run->state->leafCount;
  OF_FIT(int32_t, sizes)[tree_number(run)] = leaves;
  for (int leaf = 0; leaf < leaves && run->fit->covers; leaf++)
    OF_FIT(float, covers)[tree_number(run) * (int)run->fit->leaves + leaf] = over_spans(run, leaf);
  run->fit->round++;
}

// Ends the present phase, and gives the next.
static int next_phase(const Run *run) {
  State *state = run->state;
  const int first = run->fit->varianceWeight > 0 ? MARGINS : GRADIENTS;
  switch (state->phase) {
    case MARGINS: state->meanMargin = over_spans(run, 0) / over_spans(run, 1); return GRADIENTS;
    case GRADIENTS: start_tree(run); return ROOT;
    case ROOT: state->leaves[0].sums = (Sums){over_spans(run, 0), over_spans(run, 1), over_spans(run, 2)}; break;
    case SPLITTING: break;
    case CLASS_SUMS: set_class_values(run); return UPDATING;
    case UPDATING: end_round(run); return first;
    default: return first;
  }
  run->scratch->isFilled = 0;
  if (state->filling >= 0) search_new_leaves(run);
  if (state->leafCount < run->fit->leaves && split_best_leaf(run)) return SPLITTING;
  if (run->fit->loss == SOFTMAX) return CLASS_SUMS;
  set_values(run);
  return UPDATING;
}
