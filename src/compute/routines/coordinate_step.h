// The exact step on one row's dual variables, shared by the kernel and the linear solver (see solver/problem.ts).
// A row's `gradient` is its score less its floor, and its `norm` is x . x. Where the variance term has a level, the
// sum of sign * u must stay 0, so each step on u is taken back along a direction d (see solver/variance.ts). That part
// is not applied to the arrays, but counted in `shift`.
#pragma once
#include "simd.h"

// The dual's penalty on one variable. `width` is the row's ceiling less its floor.
typedef struct {
  double lower, upper, width, rise_curvature, fall_curvature;
} Penalty;

// The penalties of all rows. `widths` is 0 for the plain hinge loss, and the curvatures are 0 where there are none.
typedef struct {
  const double *lower, *upper, *widths, *rise_curvatures, *fall_curvatures;
} Penalties;

// The variance term of all rows. `u` is 0 without one.
typedef struct {
  double *u;
  const double *signs, *ridges;
  const double *offsets;     // the floor less the term's centre
  const double *dots;        // K * d
  const double *ridge_dots;  // d times the ridge
} Variance;

typedef struct {
  double level;      // what the margins are pulled towards
  double curvature;  // along d
  double shift;      // how many times d is still to be added
} Level;

typedef struct {
  double a, u;  // the new a; the change in u
  double gain;
} Step;

#define PENALTIES_OF(job)                                                                  \
  (Penalties){ARRAY(double, job->lower), ARRAY(double, job->upper), OPTIONAL(double, job->widths), \
              OPTIONAL(double, job->riseCurvatures), OPTIONAL(double, job->fallCurvatures)}
#define VARIANCE_OF(job)                                                                      \
  (Variance){OPTIONAL(double, job->u),    ARRAY(double, job->signs), ARRAY(double, job->ridges), \
             ARRAY(double, job->offsets), ARRAY(double, job->dots),  ARRAY(double, job->ridgeDots)}

// The minimum of gradient * d + curvature * d^2 / 2 over a + d in the box.
INLINE Step box_step(double a, double gradient, double curvature, double lower, double upper) {
  double moved = a - gradient / (curvature > 1e-100 ? curvature : 1e-100);
  moved = moved < lower ? lower : moved > upper ? upper : moved;
  const double change = moved - a;
  return (Step){moved, 0, -change * (gradient + curvature * change / 2)};
}

INLINE Step side_step(int rises, double a, double gradient, double norm, Penalty row) {
  return rises ? box_step(a, gradient + row.rise_curvature * a, norm + row.rise_curvature, 0, row.upper)
               : box_step(a, gradient - row.width + row.fall_curvature * a, norm + row.fall_curvature, row.lower, 0);
}

// The dual is one parabola on each side of 0. A step stays on its own side, and goes on if it ends at 0.
INLINE Step penalty_step(const Penalties *rows, int i, double a, double gradient, double norm) {
  if (!rows->widths) return box_step(a, gradient, norm, rows->lower[i], rows->upper[i]);
  Penalty row = {rows->lower[i], rows->upper[i], rows->widths[i], 0, 0};
  if (rows->rise_curvatures) row.rise_curvature = rows->rise_curvatures[i], row.fall_curvature = rows->fall_curvatures[i];
  const Step first = side_step(a > 0, a, gradient, norm, row);
  if (first.a != 0) return first;
  Step second = side_step(!(a > 0), 0, gradient - norm * a, norm, row);
  second.gain += first.gain;
  return second;
}

// How fast the dual rises as a moves the better way. It is negative for a row that rests on a bound or at 0.
INLINE double steepest_slope(const Penalties *rows, int i, double a, double gradient) {
  if (!rows->widths) {
    const int rests = a == (gradient > 0 ? rows->lower[i] : rows->upper[i]);
    return rests ? -__builtin_fabs(gradient) : __builtin_fabs(gradient);
  }
  if (rows->rise_curvatures) gradient += a * (a > 0 ? rows->rise_curvatures[i] : rows->fall_curvatures[i]);
  const double rise = a < rows->upper[i] ? (a < 0 ? rows->widths[i] : 0) - gradient : -__builtin_inf();
  const double fall = a > rows->lower[i] ? gradient - (a > 0 ? 0 : rows->widths[i]) : -__builtin_inf();
  return rise > fall ? rise : fall;
}

// Eliminates u, steps in a, and then gives u its best value.
INLINE Step joint_step(const Penalties *rows, const Variance *variance, int i, double a, double gradient, double norm,
                       const Level *level) {
  const double sign = variance->signs[i], ridge = variance->ridges[i];
  const double dot = variance->dots[i], ridge_dot = variance->ridge_dots[i];
  gradient += level->shift * dot;
  const double u_gradient =
      gradient + (variance->offsets[i] - sign * level->level) + variance->u[i] * ridge + level->shift * ridge_dot;
  const double cross = norm - sign * dot;
  double inverse = 1 / (norm + ridge - 2 * sign * (dot + ridge_dot) + level->curvature);
  // With d on this row alone, u cannot move.
  if (!(inverse > 0 && inverse * (norm + ridge) < 1e6)) inverse = 0;
  Step step = penalty_step(rows, i, a, gradient - cross * u_gradient * inverse, norm - cross * cross * inverse);
  step.u = -(u_gradient + cross * (step.a - a)) * inverse;
  step.gain += u_gradient * u_gradient * inverse / 2;
  return step;
}

INLINE void take_joint_step(const Variance *variance, int i, double a_change, double u_change, Level *level) {
  const double sign = variance->signs[i], dot = variance->dots[i];
  variance->u[i] += u_change;
  level->shift -= sign * u_change;
  level->level += a_change * dot + u_change * (dot + variance->ridge_dots[i] - sign * level->curvature);
}

// Coordinate descent in a fixed order can be far slower than in a fresh random one. Fisher-Yates on xorshift32.
INLINE void shuffle(int32_t *order, int count, uint32_t *state) {
  for (int i = count - 1; i > 0; i--) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    int j = (int)(((uint64_t)*state * (uint32_t)(i + 1)) >> 32), held = order[i];
    order[i] = order[j];
    order[j] = held;
  }
}
