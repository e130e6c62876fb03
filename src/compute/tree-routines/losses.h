// The gradients g and curvatures h of the losses, on one span of rows. With margins m, LDM's terms add
// 2a (m - mean m)^2 - b m to a row's loss. Of many classes, a margin is the true class's score less the best other's.
#pragma once
#include "../routines/kernel_function.h"
#include "fit.h"

INLINE vec exponential(vec x) {
  real remainder[LANES], whole[LANES];
  split_power(x * (real)LOG2_E, remainder, whole);
  return join_power(load(remainder), load(whole));
}

// Each WORD_ROWS rows have their gradients and then their curvatures, in the place that their packed words will take.
INLINE float *pair_of(float *pairs, int row) { return pairs + 2 * (size_t)row - row % WORD_ROWS; }

// `rival` gets the best other class.
INLINE vec softmax_margins(const float *scores, size_t stride, int classes, vec truth, vec *rival) {
  vec own = splat(0), best = splat(-INFINITE);
  *rival = splat(0);
  for (int k = 0; k < classes; k++) {
    const vec score = load(scores + k * stride);
    const mask isOwn = truth == splat(k), leads = ~isOwn & (score > best);
    own = choose(isOwn, score, own);
    best = choose(leads, score, best);
    *rival = choose(leads, splat(k), *rival);
  }
  return own - best;
}

static void sum_margins(const Run *run, int from, int to) {
  const float *scores = OF_FIT(float, scores), *targets = OF_FIT(float, targets), *weights = OF_FIT(float, weights);
  const int classes = run->fit->outputs, stride = padded_rows(run);
  vec margins = splat(0), total = splat(0), rival;
  for (int row = from; row < to; row += LANES) {
    const vec truth = load(targets + row), weight = load(weights + row);
    if (classes == 1) margins += weight * (2 * truth - 1) * load(scores + row);
    else margins += weight * softmax_margins(scores + row, stride, classes, truth, &rival);
    total += weight;
  }
  double *sums = span_sums(run, from);
  sums[0] = lane_sum(margins);
  sums[1] = lane_sum(total);
}

typedef struct {
  float curvature, mean, pull;
} MarginTerms;

INLINE vec margin_slope(MarginTerms terms, vec margin) { return terms.curvature * (margin - terms.mean) - terms.pull; }

// Keeps each class's g and h for the leaves' values. The tree is grown on those along this round's direction.
INLINE void softmax_gradients(const Run *run, int row, MarginTerms terms, vec *g, vec *h) {
  const int classes = run->fit->outputs;
  const size_t stride = padded_rows(run);
  const float *scores = OF_FIT(float, scores) + row, *direction = OF_FIT(float, directions) + tree_number(run) * classes;
  float *gradients = OF_FIT(float, classGradients) + row, *curvatures = gradients + classes * stride;
  const vec truth = load(OF_FIT(float, targets) + row), weight = load(OF_FIT(float, weights) + row);
  vec rival, most = load(scores), total = splat(0);
  const vec slope = margin_slope(terms, softmax_margins(scores, stride, classes, truth, &rival));
  for (int k = 1; k < classes; k++) most = greater(most, load(scores + k * stride));
  for (int k = 0; k < classes; k++) {
    store(gradients + k * stride, exponential(load(scores + k * stride) - most));
    total += load(gradients + k * stride);
  }
  const vec share = 1 / total, one = splat(1), zero = splat(0);
  // All classes step at once, so each takes a shorter step than its own curvature would allow.
  const float caution = classes / (classes - 1.0f);
  *g = *h = zero;
  for (int k = 0; k < classes; k++) {
    const vec p = load(gradients + k * stride) * share;
    const vec own = choose(truth == splat(k), one, zero), side = own - choose(rival == splat(k), one, zero);
    const vec gradient = weight * (p - own + side * slope);
    const vec curvature = weight * caution * (greater(p * (1 - p), zero) + side * side * terms.curvature);
    store(gradients + k * stride, gradient);
    store(curvatures + k * stride, curvature);
    *g += direction[k] * gradient;
    *h += direction[k] * direction[k] * curvature;
  }
}

INLINE void gradients_of(const Run *run, int from, int to, const int loss) {
  const float *scores = OF_FIT(float, scores), *targets = OF_FIT(float, targets), *weights = OF_FIT(float, weights);
  float *pairs = OF_FIT(float, pairs);
  const MarginTerms terms = {4 * run->fit->varianceWeight, run->state->meanMargin, run->fit->meanWeight};
  vec sizes = splat(0), curvatures = splat(0), g, h;
  for (int row = from; row < to; row += LANES) {
    const vec score = load(scores + row), target = load(targets + row), weight = load(weights + row);
    if (loss == SOFTMAX) softmax_gradients(run, row, terms, &g, &h);
    else if (loss == SQUARED) g = weight * (score - target), h = weight;
    else {
      const vec sign = 2 * target - 1, margin = sign * score, odds = exponential(-magnitude(margin)), likelier = 1 / (1 + odds);
      g = weight * sign * (margin_slope(terms, margin) - choose(margin > 0, odds * likelier, likelier));
      h = weight * (odds * likelier * likelier + terms.curvature);
    }
    store(pair_of(pairs, row), g);
    store(pair_of(pairs, row) + WORD_ROWS, h);
    sizes += magnitude(g);
    curvatures += h;
  }
  double *sums = span_sums(run, from);
  sums[0] = lane_sum(sizes);
  sums[1] = lane_sum(curvatures);
}

static void find_gradients(const Run *run, int from, int to) {
  if (run->fit->loss == SQUARED) gradients_of(run, from, to, SQUARED);
  else if (run->fit->loss == LOGISTIC) gradients_of(run, from, to, LOGISTIC);
  else gradients_of(run, from, to, SOFTMAX);
}
