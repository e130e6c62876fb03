// The exact step on one row's dual variables, shared by the kernel and the linear solver.
// Row i adds a * x + u * (x - y * z) to the weights, where z is the mean of y * x over all rows.
// a is the hinge loss's multiplier and lies in a box; u is the margin variance's and is free.
#pragma once
#include "simd.h"

// What every row's step shares.
typedef struct {
  double mean_margin;
  double mean_norm;   // z . z
  double mean_shift;  // how many times z has been added to the weights since the call began
} MeanState;

typedef struct {
  double a, u;  // the new a; the change in u
  double gain;
} Step;

// The minimum of gradient * d + curvature * d^2 / 2 over a + d in the box; returns a + d.
INLINE double clipped_newton(double a, double gradient, double curvature, double lower, double upper) {
  double moved = a - gradient / (curvature > 1e-100 ? curvature : 1e-100);
  return moved < lower ? lower : moved > upper ? upper : moved;
}

// `gradient` is score - y, and `norm` is x . x.
INLINE Step hinge_step(double a, double lower, double upper, double gradient, double norm) {
  double moved = clipped_newton(a, gradient, norm, lower, upper), change = moved - a;
  return (Step){moved, 0, -change * (gradient + norm * change / 2)};
}

// Eliminates u, steps in a, and then gives u its best value. `mean_dot` is x . z; `softness` is 1 / rho.
INLINE Step pair_step(double a, double lower, double upper, double gradient, double norm, double u, double y,
                      double mean_dot, double softness, const MeanState *mean) {
  double u_gradient = gradient + y * (1 - mean->mean_margin) + u * softness;
  double cross = norm - y * mean_dot;
  double inverse = 1 / (cross - y * mean_dot + mean->mean_norm + softness);
  Step step = hinge_step(a, lower, upper, gradient - cross * u_gradient * inverse, norm - cross * cross * inverse);
  step.u = -(u_gradient + cross * (step.a - a)) * inverse;
  step.gain += u_gradient * u_gradient * inverse / 2;
  return step;
}

INLINE void move_mean(MeanState *mean, double a_change, double u_change, double y, double mean_dot) {
  mean->mean_shift -= y * u_change;
  mean->mean_margin += (a_change + u_change) * mean_dot - y * u_change * mean->mean_norm;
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
