// The values of a grown tree's leaves, and what they add to the scores.
#pragma once
#include "fit.h"

// In logits. Where a leaf's rows have next to no curvature, Newton's step would be far too long.
#define LONGEST_STEP 8

INLINE float clamped(float value, float lowest, float highest) { return value < lowest ? lowest : value > highest ? highest : value; }
INLINE float *values_of_tree(const Run *run) {
  return OF_FIT(float, values) + (size_t)tree_number(run) * (int)run->fit->leaves * (int)run->fit->outputs;
}

// In the units of the sums.
INLINE float newton_step(const State *state, const Leaf *leaf) {
  return clamped(-(float)leaf->sums.g / (leaf->sums.h + state->ridge), leaf->lowest, leaf->highest);
}

static void set_values(const Run *run) {
  const State *state = run->state;
  for (int leaf = 0; leaf < state->leafCount; leaf++) {
    float step = newton_step(state, state->leaves + leaf) * (state->gradientUnit / state->curvatureUnit);
    if (run->fit->loss == LOGISTIC) step = clamped(step, -LONGEST_STEP, LONGEST_STEP);
    values_of_tree(run)[leaf] = run->fit->learningRate * step;
  }
}

// Each leaf's sum of `values` over a span. Four sets of sums keep the rows of one leaf from waiting for each other.
INLINE void sum_by_leaf(const Run *run, const float *values, int from, int to, double *out) {
  const uint8_t *leafOf = OF_FIT(uint8_t, leafOf);
  const int leaves = run->state->leafCount;
  float sums[4][MOST_LEAVES];
  for (int leaf = 0; leaf < leaves; leaf++) sums[0][leaf] = sums[1][leaf] = sums[2][leaf] = sums[3][leaf] = 0;
  for (int row = from; row < to; row += 4) {
    UNROLLED for (int k = 0; k < 4; k++) sums[k][leafOf[row + k]] += values[row + k];
  }
  for (int leaf = 0; leaf < leaves; leaf++) out[leaf] = (double)sums[0][leaf] + sums[1][leaf] + sums[2][leaf] + sums[3][leaf];
}

static void sum_classes(const Run *run, int from, int to) {
  for (int line = 0; line < 2 * (int)run->fit->outputs; line++) {
    const float *values = OF_FIT(float, classGradients) + (size_t)line * padded_rows(run);
    sum_by_leaf(run, values, from, to, span_sums(run, from) + line * run->state->leafCount);
  }
}

INLINE double over_spans(const Run *run, int place) {
  double total = 0;
  for (int row = 0; row < run->fit->rows; row += (int)run->fit->span) total += span_sums(run, row)[place];
  return total;
}

static void set_class_values(const Run *run) {
  const int classes = run->fit->outputs, leaves = run->state->leafCount;
  for (int leaf = 0; leaf < leaves; leaf++) {
    for (int k = 0; k < classes; k++) {
      const double step = -over_spans(run, k * leaves + leaf) / (over_spans(run, (classes + k) * leaves + leaf) + run->fit->l2);
      values_of_tree(run)[leaf * classes + k] = run->fit->learningRate * clamped(step, -LONGEST_STEP, LONGEST_STEP);
    }
  }
}

static void update_scores(const Run *run, int from, int to) {
  const uint8_t *leafOf = OF_FIT(uint8_t, leafOf);
  const int outputs = run->fit->outputs, leaves = run->state->leafCount;
  float values[MOST_LEAVES];
  for (int k = 0; k < outputs; k++) {
    float *restrict scores = OF_FIT(float, scores) + (size_t)k * padded_rows(run);
    for (int leaf = 0; leaf < leaves; leaf++) values[leaf] = values_of_tree(run)[leaf * outputs + k];
#ifdef __AVX512F__
    // The values of up to 64 leaves stay in registers.
    if (leaves <= 64) {
      const vec a = load(values), b = load(values + 16), c = load(values + 32), d = load(values + 48);
      for (int row = from; row < to; row += LANES) {
        const __m512i leaf = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(leafOf + row)));
        store(scores + row, load(scores + row) + choose((mask)leaf < 32, _mm512_permutex2var_ps(a, leaf, b), _mm512_permutex2var_ps(c, leaf, d)));
      }
      continue;
    }
#endif
    for (int row = from; row < to; row += 8) {
      UNROLLED for (int at = row; at < row + 8; at++) scores[at] += values[leafOf[at]];
    }
  }
  if (run->fit->covers) sum_by_leaf(run, OF_FIT(float, weights), from, to, span_sums(run, from));
}
