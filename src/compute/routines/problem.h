// A problem and its certificate, as solver/problem.ts and solver/certificate.ts define them. Its cost is finite.
#pragma once
#include "coordinate_step.h"

// In the words of coordinate_step.h. `ridges` is 0 without a variance term.
typedef struct {
  field floor, lower, upper, widths, riseCurvatures, fallCurvatures, pull, weights;
  field signs, ridges, offsets, isSigned;
  field fixesTotal, total, constant, cost;
  // Where `total` is not 0, a feasible a.
  field start;
  // It is solved at this gap, and given up after so many steps. With none, it is not for this routine.
  field gap, maxSteps;
} ProblemRecord;

typedef struct {
  field objective, dual, scale, gap, normSquared, intercept;
  // What solver/rounding.ts needs.
  field coefficientSquares, scoreDeviation, weightOnHinge;
} ResultRecord;

typedef struct {
  int size;
  const ProblemRecord *record;
  const double *floor, *pull, *weights;
  Penalties rows;
  Variance variance;
  double *a, *scores, intercept;
} Problem;

INLINE Problem problem_of(uintptr_t heap, const ProblemRecord *record, int size, double *a, double *u, double *scores) {
  const Variance variance = {record->ridges ? u : 0, ARRAY(double, record->signs), ARRAY(double, record->ridges), ARRAY(double, record->offsets), 0, 0};
  return (Problem){size, record, ARRAY(double, record->floor), OPTIONAL(double, record->pull), ARRAY(double, record->weights),
                        PENALTIES_OF(record), variance, a, scores, 0};
}

INLINE double coefficient_of(const Problem *problem, int i) {
  return problem->a[i] + (problem->variance.u ? problem->variance.u[i] : 0) + (problem->pull ? problem->pull[i] : 0);
}

INLINE int is_inside(const Problem *problem, int i) {
  const double a = problem->a[i];
  return (a != 0) & (a != problem->rows.lower[i]) & (a != problem->rows.upper[i]);
}

// Rows are taken a vector at a time and without branches, since which side of a bound each lies on is a coin's toss.
// Every array may be read a vector past its end.
#define EACH_WIDE(at, is_row, size)                                              \
  wide places = {0};                                                             \
  UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) places[lane] = lane;    \
  wide_mask is_row = places < (double)(size);                                    \
  for (int at = 0; at < (size); at += WIDE_LANES, places += (double)WIDE_LANES, is_row = places < (double)(size))

INLINE wide wide_at(const double *values, int at) { return values ? *(const wide *)(values + at) : (wide){0}; }
INLINE wide wide_choice(wide_mask where, wide yes, wide no) { return (wide)((where & (wide_mask)yes) | (~where & (wide_mask)no)); }
INLINE wide only(wide_mask where, wide value) { return (wide)(where & (wide_mask)value); }

INLINE wide coefficients_at(const Problem *problem, int at) {
  return wide_at(problem->a, at) + wide_at(problem->variance.u, at) + wide_at(problem->pull, at);
}

INLINE double wide_sum(wide values) {
  double sum = 0;
  UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) sum += values[lane];
  return sum;
}

INLINE double wide_most(wide values) {
  double most = values[0];
  UNROLLED for (int lane = 1; lane < WIDE_LANES; lane++) most = values[lane] > most ? values[lane] : most;
  return most;
}

static double free_intercept(const Problem *problem) {
  const Penalties rows = problem->rows;
  const wide none = -__builtin_inf() - (wide){0};
  wide largest = {0}, totals = {0}, weights = {0}, leasts = none, mosts = none;
  {
    EACH_WIDE(at, is_row, problem->size) largest = wide_choice(is_row & (wide_at(problem->a, at) > largest), wide_at(problem->a, at), largest);
  }
  const double residue = 1e-11 * wide_most(largest);
  EACH_WIDE(at, is_row, problem->size) {
    const wide a = wide_at(problem->a, at), miss = wide_at(problem->floor, at) - wide_at(problem->scores, at), width = wide_at(rows.widths, at);
    const wide_mask can_rise = is_row & (a < wide_at(rows.upper, at) - residue), can_fall = is_row & (a > wide_at(rows.lower, at) + residue);
    const wide at_least = miss + only(a < -residue, width), at_most = miss + only(a <= residue, width);
    const wide_mask is_on_hinge = can_rise & can_fall & (at_least == at_most);
    leasts = wide_choice(can_rise & (at_least > leasts), at_least, leasts);
    mosts = wide_choice(can_fall & (-at_most > mosts), -at_most, mosts);
    totals += only(is_on_hinge, wide_at(problem->weights, at) * at_least);
    weights += only(is_on_hinge, wide_at(problem->weights, at));
  }
  const double weight = wide_sum(weights), least = wide_most(leasts), most = -wide_most(mosts);
  if (weight > 0) return wide_sum(totals) / weight;
  return least == -__builtin_inf() ? (most == __builtin_inf() ? 0 : most) : most == __builtin_inf() ? least : (least + most) / 2;
}

// The most of excess * a - curvature * a^2 / 2 for a from 0 to `limit`.
INLINE wide side_loss(wide excess, wide limit, const double *curvatures, int at) {
  if (!curvatures) return limit * excess;
  const wide curvature = wide_at(curvatures, at), free = excess / curvature, a = wide_choice(free < limit, free, limit);
  return a * (excess - curvature * a / 2);
}

// It also sets the intercept. The gap is NaN where the kernel is so far from positive definite that there is no minimum.
static double certify(Problem *problem, ResultRecord *result) {
  const Penalties rows = problem->rows;
  const Variance variance = problem->variance;
  const double total = problem->record->total, constant = problem->record->constant;
  const double intercept = problem->intercept = problem->record->fixesTotal ? free_intercept(problem) : 0;
  wide norms = {0}, losses = {0}, gains = {0}, pulls = {0}, levels = {0}, weights = {0}, distances = {0};
  {
    EACH_WIDE(at, is_row, problem->size) {
      const wide a = wide_at(problem->a, at), score = wide_at(problem->scores, at), floor = wide_at(problem->floor, at);
      const wide width = wide_at(rows.widths, at), pull = wide_at(problem->pull, at), below = floor - score - intercept;
      const wide curvature = wide_choice(a > 0, wide_at(rows.rise_curvatures, at), wide_at(rows.fall_curvatures, at));
      norms += only(is_row, coefficients_at(problem, at) * score);
      pulls += only(is_row, pull * score);
      losses += only(is_row & (below > 0), side_loss(below, wide_at(rows.upper, at), rows.rise_curvatures, at));
      losses += only(is_row & (below < -width), side_loss(-below - width, -wide_at(rows.lower, at), rows.fall_curvatures, at));
      gains += only(is_row, a * (floor + only(a < 0, width) - curvature * a / 2));
      if (!variance.u && !total) continue;
      const wide weight = only(is_row, wide_at(problem->weights, at)), whole = only(is_row, score + intercept);
      weights += weight;
      distances += weight * wide_choice(whole > 0, whole, -whole);
      if (variance.u) levels += only(is_row, weight * wide_at(variance.signs, at) * score);
    }
  }
  if (variance.u) {
    const double level = wide_sum(levels) / wide_sum(weights);
    EACH_WIDE(at, is_row, problem->size) {
      const wide centre = wide_at(problem->floor, at) - wide_at(variance.offsets, at), u = wide_at(variance.u, at);
      const wide miss = wide_at(problem->scores, at) - centre - wide_at(variance.signs, at) * level, ridge = wide_at(variance.ridges, at);
      losses += only(is_row, miss * miss / (2 * ridge));
      gains += only(is_row, u * (centre - ridge * u / 2));
    }
  }
  const double norm = result->normSquared = wide_sum(norms), dual = result->dual = wide_sum(gains) - norm / 2 + constant;
  double scale = norm / 2 + wide_sum(losses) + constant;
  const double excess = (result->objective = scale - wide_sum(pulls) + total * intercept) - dual;
  if (total) {
    const double of_scores = total * wide_sum(distances) / wide_sum(weights) + 1e-4 * scale;
    scale = of_scores < scale ? of_scores : scale;
  }
  result->scale = scale;
  result->intercept = intercept;
  const int diverges = !(__builtin_fabs(dual) < __builtin_inf()) || ((variance.u || rows.rise_curvatures) && norm < -1e-6 * __builtin_fabs(dual));
  return result->gap = diverges ? __builtin_nan("") : excess <= 0 ? 0 : excess / __builtin_fabs(scale);
}

// Writes the coefficients, and the rest of the result.
static void finish_result(const Problem *problem, ResultRecord *result, double *coefficients) {
  double squares = 0, mean = 0, spread = 0, on_hinge = 0;
  for (int i = 0; i < problem->size; i++) {
    coefficients[i] = coefficient_of(problem, i);
    squares += coefficients[i] * coefficients[i];
    mean += problem->scores[i];
    on_hinge += is_inside(problem, i) * problem->weights[i];
  }
  mean /= problem->size;
  for (int i = 0; i < problem->size; i++) spread += (problem->scores[i] - mean) * (problem->scores[i] - mean);
  result->coefficientSquares = squares;
  result->scoreDeviation = __builtin_sqrt(spread / problem->size);
  result->weightOnHinge = on_hinge;
}
