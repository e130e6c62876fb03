// Dual coordinate descent on a block whose kernel matrix is at hand. Working out a step costs a few scalar
// operations and taking it costs a pass over a matrix row, so a sweep takes only the steps that gain more
// than the last sweep's average: nearly greedy, without a search.
#include "coordinate_step.h"

typedef struct {
  field matrix, stride, size, a, gradient;
  field lower, upper, widths, riseCurvatures, fallCurvatures;
  field u, signs, ridges, offsets, dots, ridgeDots, level, levelCurvature;
  // Stop once a sweep's possible gain has fallen to this fraction of the first's, or after maxSteps.
  field reduction, maxSteps, seed;
  // `stride` reals and `stride` integers.
  field scratch;
  // Receives the number of steps, with each sweep's scalar work counted as 32.
  field result;
} CoordinateSweepsJob;

ROUTINE(coordinate_sweeps, CoordinateSweepsJob) {
  const int size = job->size, stride = job->stride, max_steps = job->maxSteps;
  const real *matrix = ARRAY(real, job->matrix);
  const Penalties rows = PENALTIES_OF(job);
  const Variance variance = VARIANCE_OF(job);
  double *a = ARRAY(double, job->a);
  real *gradient = ARRAY(real, job->gradient), *diagonal = ARRAY(real, job->scratch);
  int32_t *order = (int32_t *)(diagonal + stride);
  for (int i = 0; i < size; i++) {
    order[i] = i;
    diagonal[i] = matrix[(size_t)i * stride + i];
  }

  Level level = {job->level, job->levelCurvature, 0};
  uint32_t random = (uint32_t)job->seed | 1;
  double worthwhile = __builtin_inf(), enough = -1;
  int steps = 0;
  for (; steps < max_steps; steps += 32) {
    double possible = 0;
    int movable = 0;
    for (int at = 0; at < size; at++) {
      const int i = order[at];
      Step step;
      if (variance.u) {
        step = joint_step(&rows, &variance, i, a[i], gradient[i], diagonal[i], &level);
      } else {
        if (!rows.widths && a[i] == (gradient[i] > 0 ? rows.lower[i] : rows.upper[i])) continue;
        step = penalty_step(&rows, i, a[i], gradient[i], diagonal[i]);
        if (step.a == a[i]) continue;
      }
      possible += step.gain;
      movable++;
      if (!(step.gain >= worthwhile)) continue;
      add_scaled(gradient, step.a - a[i] + step.u, matrix + (size_t)i * stride, stride);
      if (variance.u) take_joint_step(&variance, i, step.a - a[i], step.u, &level);
      a[i] = step.a;
      steps++;
    }
    if (enough < 0) enough = possible * job->reduction;
    if (!(possible > enough)) break;
    worthwhile = possible / movable / 2;
    shuffle(order, size, &random);
  }
  *ARRAY(double, job->result) = steps;
}
