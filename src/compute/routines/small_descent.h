// Descent on one small problem, whose whole kernel matrix is at hand.
#pragma once
#include "small_blocks.h"
#include "small_shrinking.h"
#include "sweeps.h"

// Steps keep the scores in the matrix's precision. They are summed afresh in doubles this often, and at the end.
#define ROUNDS_BETWEEN_SUMS 16

// The room that a descent needs is so many vectors of doubles, and then a RowBlock or LooseRows.
enum { DESCENT_VECTORS = 6 };

static void sum_scores(const SquareMatrix *matrix, Problem *problem) {
  for (int i = 0; i < matrix->stride; i++) problem->scores[i] = 0;
  for (int i = 0; i < matrix->size; i++) {
    const double coefficient = coefficient_of(problem, i);
    if (coefficient != 0) add_to_scores(matrix, problem->scores, i, coefficient);
  }
}

// VarianceSteps.aim in solver/variance.ts. It returns 0 where u must wait.
static int aim(const Problem *problem, double *d, double *dots, double *ridge_dots, Level *level) {
  const Variance variance = problem->variance;
  wide totals = {0}, curvatures = {0}, levels = {0};
  {
    EACH_WIDE(at, is_row, problem->size) totals += only(is_row, wide_at(variance.signs, at) * coefficients_at(problem, at));
  }
  const double total = wide_sum(totals), scale = problem->record->isSigned ? 1 / total : 0;
  if (problem->record->isSigned && !(total > 0)) return 0;
  EACH_WIDE(at, is_row, problem->size) {
    const wide own = *(wide *)(d + at) = coefficients_at(problem, at) * scale, score = wide_at(problem->scores, at);
    const wide dot = *(wide *)(dots + at) = score * scale, ridge_dot = *(wide *)(ridge_dots + at) = own * wide_at(variance.ridges, at);
    curvatures += only(is_row, own * (dot + ridge_dot));
    levels += only(is_row, own * score + ridge_dot * wide_at(variance.u, at));
  }
  *level = (Level){wide_sum(levels), wide_sum(curvatures), 0};
  return 1;
}

INLINE void take_back(Problem *problem, double shift, const double *d, const double *dots) {
  for (int i = 0; i < problem->size; i++) {
    problem->variance.u[i] += shift * d[i];
    problem->scores[i] += shift * dots[i];
  }
}

INLINE int is_swept_in_blocks(const Problem *problem) { return problem->variance.u && problem->size > 2 * BLOCK; }
INLINE int block_count(int size) { return (size + BLOCK - 1) / BLOCK; }

// Moves all the pull to the first block's rows, so that the first sweep solves the problem of ever more rows.
static void start_in_first_block(Problem *problem) {
  const int blocks = block_count(problem->size);
  double whole = 0, first = 0;
  for (int i = 0; i < problem->size; i++) {
    whole += problem->variance.signs[i] * problem->pull[i];
    if (i % blocks == 0) first += problem->variance.signs[i] * problem->pull[i];
  }
  for (int i = 0; i < problem->size; i++) problem->variance.u[i] = problem->pull[i] * (i % blocks ? -1 : whole / first - 1);
}

// One pass over the rows, in blocks that are random unless the seed is 0. Its work is counted in steps on single rows.
static int sweep_blocks(const SquareMatrix *matrix, Problem *problem, uint32_t seed, double *room) {
  const int size = matrix->size, stride = matrix->stride, blocks = block_count(size);
  double *d = room, *dots = d + stride, *ridge_dots = dots + stride, entries = 0;
  real *added = (real *)(ridge_dots + stride);
  int32_t *block_of = (int32_t *)(added + stride);
  RowBlock *block = (RowBlock *)(room + DESCENT_VECTORS * stride);
  Variance moving = problem->variance;
  moving.dots = dots, moving.ridge_dots = ridge_dots;
  for (int i = 0; i < size; i++) block_of[i] = i % blocks;
  if (seed) shuffle(block_of, size, &seed);
  for (int at = 0; at < blocks; at++) {
    Level level = {0, 0, 0};
    if (!aim(problem, d, dots, ridge_dots, &level)) break;
    int count = 0;
    for (int i = 0; i < size && count < BLOCK; i++) block->members[count] = i, count += block_of[i] == at;
    block->count = count;
    entries += solve_block(block, matrix, problem, &moving, &level, added) + 2.0 * count * stride;
    for (int i = 0; i < stride; i += STRIP) add_scaled_strip(problem->scores + i, 1, added + i);
    take_back(problem, level.shift, d, dots);
  }
  return entries / stride;
}

static int improve(const SquareMatrix *matrix, Problem *problem, int taken, int max_steps, uint32_t seed, double *room) {
  const int size = matrix->size, stride = matrix->stride;
  const int swept = is_swept_in_blocks(problem) ? sweep_blocks(matrix, problem, taken ? seed | 1 : 0, room) : 0;
  if (swept) return swept;
  double *d = room, *dots = d + stride, *ridge_dots = dots + stride;
  real *gradient = (real *)(ridge_dots + stride), *scratch = gradient + stride;
  for (int i = 0; i < size; i++) gradient[i] = problem->scores[i] + problem->intercept - problem->floor[i];
  for (int i = size; i < stride; i++) gradient[i] = 0;

  const int crawls = problem->record->fixesTotal && size > 2 * BLOCK && 2 * taken > size;
  const int on_loose_rows = crawls ? smo_on_loose_rows(matrix, problem, gradient, taken, max_steps, (LooseRows *)(room + DESCENT_VECTORS * stride)) : 0;
  if (on_loose_rows) return on_loose_rows;

  Level level = {0, 0, 0};
  Variance moving = problem->variance;
  moving.dots = dots, moving.ridge_dots = ridge_dots;
  if (moving.u && !aim(problem, d, dots, ridge_dots, &level)) moving.u = 0;
  const int steps = problem->record->fixesTotal
                        ? smo(matrix, &problem->rows, problem->a, gradient, 0.2, taken, smaller(max_steps, taken < size ? size : 4 * size), scratch)
                        : sweeps(matrix, &problem->rows, &moving, &level, problem->a, gradient, 0.02, max_steps, seed | 1, (int32_t *)scratch);
  for (int i = 0; i < size; i++) problem->scores[i] = gradient[i] - problem->intercept + problem->floor[i];
  if (moving.u) take_back(problem, level.shift, d, dots);
  return steps;
}

// It starts from scores that are exact, and ends with the certificate of such scores. It returns the number of steps.
static int descend(const SquareMatrix *matrix, Problem *problem, ResultRecord *result, int max_steps, uint32_t seed, double *room) {
  for (int steps = 0;;) {
    const int before = steps;
    for (int round = 0; round < ROUNDS_BETWEEN_SUMS && certify(problem, result) > problem->record->gap && steps < max_steps; round++) {
      const int more = improve(matrix, problem, steps, smaller(max_steps - steps, 50 * matrix->stride), seed + 0x9e3779b9u * steps, room);
      if (more == 0) break;
      steps += more;
    }
    if (steps == before) return steps;
    sum_scores(matrix, problem);
  }
}

// warmStart in solver/problem.ts. The two problems share their point and scores, which it keeps exact.
static void start_after(const SquareMatrix *matrix, const Problem *last, Problem *next, double *u) {
  int inside = 0, at_limit = 0;
  for (int i = 0; i < last->size; i++) inside += is_inside(last, i), at_limit += last->a[i] != 0;
  at_limit -= inside;
  const int follows = !next->rows.rise_curvatures && (next->record->cost < last->record->cost || 2 * at_limit > inside);
  const double ratio = follows ? next->record->cost / last->record->cost : 1;
  for (int i = 0; i < matrix->stride; i++) next->scores[i] *= ratio;
  for (int i = 0; i < last->size; i++) {
    const double a = last->a[i], scaled = ratio * coefficient_of(last, i), lower = next->rows.lower[i], upper = next->rows.upper[i];
    const double wanted = follows && a != 0 && !is_inside(last, i) ? a * __builtin_inf() : a * ratio;
    next->a[i] = wanted < lower ? lower : wanted > upper ? upper : wanted;
    if (u) u[i] = next->variance.u ? u[i] * ratio : 0;
    const double rest = coefficient_of(next, i) - scaled;
    if (__builtin_fabs(rest) > 1e-15 * __builtin_fabs(scaled)) add_to_scores(matrix, next->scores, i, rest);
  }
}
