// Dual coordinate descent on the squared hinge loss, for many linear problems on the same sparse rows at once. A chunk
// is 16 problems, one in each lane: a feature's 16 weights are one cache line, so a row is read once for them all.
//
//     minimise  ½‖w‖² + Σ |cᵢ|·max(0, 1 − sign(cᵢ)·fᵢ)²     where fᵢ = w·xᵢ + b, and b is a weight like the others
#include "coordinate_step.h"

enum { PROBLEMS = 16, VECTORS = PROBLEMS / LANES };

typedef struct {
  field values, features, starts, norms, count, width;
  // For each chunk and row, one a problem: c, which is 0 for a row that it leaves out; the signed dual variable; and f.
  field costs, a, scores;
  // For each chunk and feature, and then for the intercept, one a problem.
  field weights;
  // For each chunk: `count` rows in the order of its last sweep, and a State that starts as zeros.
  field order, states;
  // A chunk is solved once every problem's duality gap is under `tol` of its dual objective. A call makes up to `sweeps`.
  field tol, sweeps, seed;
} LinearLanesJob;

typedef struct {
  int32_t solved, sweeps, active;
  uint32_t random;
} State;

typedef struct {
  vec of[VECTORS];
} Lanes;

INLINE Lanes row_scores(const Lanes *weights, Lanes sums, const real *row, const int32_t *columns, int length) {
  // A second sum hides the latency of an addition.
  Lanes others = {0};
  int k = 0;
  for (; k + 2 <= length; k += 2) {
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      sums.of[v] += row[k] * weights[columns[k]].of[v];
      others.of[v] += row[k + 1] * weights[columns[k + 1]].of[v];
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) {
    if (k < length) sums.of[v] += row[k] * weights[columns[k]].of[v];
    sums.of[v] += others.of[v];
  }
  return sums;
}

ROUTINE(linear_lanes, LinearLanesJob) {
  ONLY_IN_TRAINING;
  if (REAL_BITS == 64) __builtin_trap();
  const int count = job->count, width = job->width;
  const real *values = ARRAY(real, job->values), *norms = ARRAY(real, job->norms);
  const int32_t *features = ARRAY(int32_t, job->features), *starts = ARRAY(int32_t, job->starts);
  const Lanes *costs = ARRAY(Lanes, job->costs) + (size_t)chunk * count;
  Lanes *duals = ARRAY(Lanes, job->a) + (size_t)chunk * count, *scores = ARRAY(Lanes, job->scores) + (size_t)chunk * count;
  Lanes *weights = ARRAY(Lanes, job->weights) + (size_t)chunk * (width + 1);
  int32_t *order = ARRAY(int32_t, job->order) + (size_t)chunk * count;
  State *state = ARRAY(State, job->states) + chunk;
  const vec zero = splat(0), one = splat(1);
  if (state->sweeps == 0) {
    for (int i = 0; i < count; i++) order[i] = i;
    state->active = count;
    state->random = (uint32_t)job->seed | 1;
  }

  for (int sweep = 0; sweep < job->sweeps && !state->solved; sweep++, state->sweeps++) {
    const int visited = state->active;
    Lanes gap = {0}, dual = {0};
    int kept = 0;
    shuffle(order, visited, &state->random);
    for (int at = 0; at < visited; at++) {
      const int i = order[at], length = starts[i + 1] - starts[i];
      if (at + 1 < visited) {
        const int next = order[at + 1];
        __builtin_prefetch(costs + next), __builtin_prefetch(duals + next);
        for (int k = starts[next]; k < starts[next + 1]; k += 16) __builtin_prefetch(values + k), __builtin_prefetch(features + k);
      }
      const real *row = values + starts[i];
      const int32_t *columns = features + starts[i];
      const Lanes f = row_scores(weights, weights[width], row, columns, length);
      Lanes change;
      vec moves = zero, nearest = splat(-INFINITE);
      UNROLLED for (int v = 0; v < VECTORS; v++) {
        const vec cost = magnitude(costs[i].of[v]), sign = choose(costs[i].of[v] < zero, -one, one);
        const vec size = magnitude(duals[i].of[v]), ridge = 0.5f / choose(cost > zero, cost, one);
        const vec shortfall = choose(cost > zero, one - sign * f.of[v], -one), loss = greater(shortfall, zero);
        gap.of[v] += cost * loss * loss + size * (size * ridge / 2 - shortfall);
        dual.of[v] += size / 2;
        const vec next = greater(size + (shortfall - size * ridge) / (norms[i] + 1 + ridge), zero);
        change.of[v] = sign * (next - size);
        duals[i].of[v] = sign * next;
        moves += next + size;
        nearest = greater(nearest, shortfall);
      }
      const int is_moving = greatest_lane(moves) > 0;
      // A row that is well past every margin leaves the sweeps, until the others are solved.
      if (is_moving || greatest_lane(nearest) > -0.1f) order[at] = order[kept], order[kept++] = i;
      if (!is_moving) continue;
      for (int k = 0; k < length; k++) {
        UNROLLED for (int v = 0; v < VECTORS; v++) weights[columns[k]].of[v] += row[k] * change.of[v];
      }
      UNROLLED for (int v = 0; v < VECTORS; v++) weights[width].of[v] += change.of[v];
    }
    vec excess = splat(-INFINITE);
    UNROLLED for (int v = 0; v < VECTORS; v++) excess = greater(excess, gap.of[v] - (real)job->tol * dual.of[v]);
    const int is_near = greatest_lane(excess) <= 0;
    state->solved = is_near && visited == count;
    state->active = is_near ? count : kept;
    for (int i = 0; i < count && state->solved; i++)
      scores[i] = row_scores(weights, weights[width], values + starts[i], features + starts[i], starts[i + 1] - starts[i]);
  }
}
