// Dual coordinate descent for the linear kernel (Hsieh and others, 2008). The weights are kept explicitly,
// so a step costs one data row. A row that is pressed firmly against a bound leaves the sweeps until the
// next round.
#include "coordinate_step.h"
#include "row_dot.h"

typedef struct {
  // `features` and `starts` are 0 for dense rows.
  field values, features, starts, width, norms;
  field a, floor, lower, upper, widths, riseCurvatures, fallCurvatures;
  field u, signs, ridges, offsets, dots, ridgeDots, level, levelCurvature;
  // `width` weights, the intercept, and the excess of the sum of a over its total.
  field weights;
  // The square of the constant feature that carries the intercept. A free intercept needs that excess to
  // vanish: after each sweep it takes an augmented Lagrangian step of multiplierRate times it.
  field constantSquared, multiplierRate;
  // A round ends once a sweep's gain has fallen to this fraction of the first's, or after maxVisits.
  field reduction, maxVisits, seed;
  // A call returns after this many visits, and the next goes on from `round`, which starts as zeros.
  field visitsPerCall, round, order, size;
} LinearSweepsJob;

typedef struct {
  double done, visits;
  Level level;
  double firm, enough, gain, violation;
  int32_t size, at, kept;
  uint32_t random;
} Round;

// Rows are visited in random order, so each is a cache miss unless it is asked for this many visits early.
#define AHEAD 4

INLINE void dense_add(real *weights, real scale, const real *row, int width) {
  int k = 0;
  for (; k + LANES <= width; k += LANES) store(weights + k, load(weights + k) + scale * load(row + k));
  for (; k < width; k++) weights[k] += scale * row[k];
}

ROUTINE(linear_sweeps, LinearSweepsJob) {
  ONLY_IN_TRAINING;
  ONLY_IN_DOUBLE;
  const int width = job->width, sparse = job->starts != 0;
  const real *values = ARRAY(real, job->values);
  const int32_t *features = ARRAY(int32_t, job->features), *starts = ARRAY(int32_t, job->starts);
  const Penalties rows = PENALTIES_OF(job);
  const Variance variance = VARIANCE_OF(job);
  const double *floor = ARRAY(double, job->floor), *norms = ARRAY(double, job->norms);
  const double constant_squared = job->constantSquared;
  double *a = ARRAY(double, job->a);
  real *weights = ARRAY(real, job->weights);
  int32_t *order = ARRAY(int32_t, job->order);

  Round *round = ARRAY(Round, job->round);
  if (round->visits == 0) {
    round->level.level = job->level;
    round->level.curvature = job->levelCurvature;
    round->firm = __builtin_inf();
    round->size = job->size;
    round->random = (uint32_t)job->seed | 1;
  }
  Level level = round->level;
  double intercept = weights[width], balance = weights[width + 1];
  for (int allowed = job->visitsPerCall; allowed > 0 && !round->done;) {
    if (round->at == 0) shuffle(order, round->size, &round->random);
    const int end = smaller(round->size, round->at + allowed);
    const double firm = round->firm;
    double gain = round->gain, violation = round->violation;
    int kept = round->kept;
    for (int at = round->at; at < end; at++) {
      const int i = order[at];
      if (at + 2 * AHEAD < end) {
        const int later = order[at + 2 * AHEAD], soon = order[at + AHEAD];
        __builtin_prefetch(a + later), __builtin_prefetch(floor + later), __builtin_prefetch(norms + later);
        __builtin_prefetch(rows.lower + later), __builtin_prefetch(rows.upper + later);
        if (rows.widths) __builtin_prefetch(rows.widths + later);
        if (sparse) __builtin_prefetch(starts + later), __builtin_prefetch(features + starts[soon]);
        const real *ahead = values + (sparse ? (size_t)starts[soon] : (size_t)soon * width);
        __builtin_prefetch(ahead), __builtin_prefetch(ahead + 8);
        if (sparse) {
          for (int k = 16, length = starts[soon + 1] - starts[soon]; k < length; k += 16) {
            __builtin_prefetch(ahead + k), __builtin_prefetch(ahead + k + 8), __builtin_prefetch(features + starts[soon] + k);
          }
        }
      }
      const real *row = values + (sparse ? (size_t)starts[i] : (size_t)i * width);
      const int32_t *columns = sparse ? features + starts[i] : 0;
      const int length = sparse ? starts[i + 1] - starts[i] : width;
      const double gradient = intercept - floor[i] + (sparse ? sparse_dot(row, columns, weights, length) : dense_dot(row, weights, width));

      Step step;
      const double norm = norms[i] + constant_squared;
      if (variance.u) {
        order[kept++] = i;
        step = joint_step(&rows, &variance, i, a[i], gradient, norm, &level);
        take_joint_step(&variance, i, step.a - a[i], step.u, &level);
      } else {
        const double slope = steepest_slope(&rows, i, a[i], gradient);
        if (slope >= -firm) order[kept++] = i;
        if (!(slope > 0)) continue;
        if (slope > violation) violation = slope;
        step = penalty_step(&rows, i, a[i], gradient, norm);
      }

      const double change = step.a - a[i] + step.u;
      a[i] = step.a;
      gain += step.gain;
      balance += change;
      intercept += change * constant_squared;
      if (sparse) {
        for (int k = 0; k < length; k++) weights[columns[k]] += change * row[k];
      } else {
        dense_add(weights, change, row, width);
      }
    }
    allowed -= end - round->at;
    round->visits += end - round->at;
    if (end == round->size) {
      intercept += job->multiplierRate * balance;
      if (round->enough == 0) round->enough = gain * job->reduction;
      round->done = !(gain > round->enough) || round->visits >= job->maxVisits;
      round->size = kept;
      round->firm = violation / 4;
      round->at = kept = gain = violation = 0;
    } else {
      round->at = end;
    }
    round->kept = kept;
    round->gain = gain;
    round->violation = violation;
  }
  round->level = level;
  weights[width] = intercept;
  weights[width + 1] = balance;
}
