// Block Gauss-Seidel on a small problem with a variance term. A block's own matrix stays in the nearest caches, so it
// is nearly solved for the price of reading its rows once. Single steps would read each row some thirty times.
#pragma once
#include "row_dot.h"
#include "problem.h"
#include "square_matrix.h"

#define BLOCK 128
// The factor by which a block's squared residual should fall, and the most turns between its u and its hinges.
#define BLOCK_REDUCTION 3e-4
#define BLOCK_ROUNDS 4

// Some rows of a problem. The places past `count` hold zeros.
typedef struct {
  real values[BLOCK * BLOCK], gradient[BLOCK];
  // The sign, the ridge, and the slope of the level in each u.
  real signs[BLOCK], ridges[BLOCK], couplings[BLOCK];
  real residual[BLOCK], direction[BLOCK], product[BLOCK], change[BLOCK];
  double before[BLOCK];
  int32_t members[BLOCK], count;
} RowBlock;

#define EACH_OF_BLOCK(at) UNROLLED for (int at = 0; at < BLOCK; at += LANES)

INLINE real block_dot(const real *one, const real *other) {
  vec sums = splat(0);
  EACH_OF_BLOCK(at) sums += load(one + at) * load(other + at);
  return summed_lanes(sums);
}

// out += K * x
INLINE void add_block_product(real *out, const RowBlock *block, const real *x) {
  enum { VECTORS = BLOCK / LANES < 8 ? BLOCK / LANES : 8 };
  for (int first = 0; first < BLOCK; first += VECTORS * LANES) {
    vec sums[VECTORS];
    UNROLLED for (int v = 0; v < VECTORS; v++) sums[v] = load(out + first + v * LANES);
    for (int i = 0; i < block->count; i++) {
      const real *line = block->values + i * BLOCK + first;
      UNROLLED for (int v = 0; v < VECTORS / 2; v++) sums[v] += x[i] * load(line + v * LANES);
      SPARE_REGISTERS((uintptr_t)line & 1);
      UNROLLED for (int v = VECTORS / 2; v < VECTORS; v++) sums[v] += x[i] * load(line + v * LANES);
    }
    UNROLLED for (int v = 0; v < VECTORS; v++) store(out + first + v * LANES, sums[v]);
  }
}

// Conjugate gradients on the block's u, until the residual's square is `enough`; if that is negative, this sets it. It
// adds to `gain` what the dual has gained, and returns the number of products.
static int solve_for_u(RowBlock *block, const Variance *variance, Level *level, real *enough, double *gain) {
  real *residual = block->residual, *direction = block->direction, *product = block->product, *change = block->change;
  for (int at = 0; at < BLOCK; at++) residual[at] = change[at] = 0;
  for (int at = 0; at < block->count; at++) {
    const int i = block->members[at];
    residual[at] = variance->signs[i] * level->level - block->gradient[at] - variance->offsets[i] -
                   variance->u[i] * variance->ridges[i] - level->shift * (variance->dots[i] + variance->ridge_dots[i]);
  }
  EACH_OF_BLOCK(at) store(direction + at, load(residual + at));
  real error = block_dot(residual, residual);
  if (*enough < 0) *enough = error * (real)BLOCK_REDUCTION;
  int products = 0;
  for (; products < 40 && error > *enough; products++) {
    const real signed_sum = block_dot(block->signs, direction);
    const real by_sign = (real)level->curvature * signed_sum - block_dot(block->couplings, direction);
    EACH_OF_BLOCK(at) {
      store(product + at, load(block->ridges + at) * load(direction + at) + by_sign * load(block->signs + at) - signed_sum * load(block->couplings + at));
    }
    add_block_product(product, block, direction);
    const real curvature = block_dot(direction, product), length = error / curvature;
    if (!(curvature > 0)) break;
    *gain += length * error / 2;
    EACH_OF_BLOCK(at) {
      store(change + at, load(change + at) + length * load(direction + at));
      store(residual + at, load(residual + at) - length * load(product + at));
    }
    const real next = block_dot(residual, residual), kept = next / error;
    EACH_OF_BLOCK(at) store(direction + at, load(residual + at) + kept * load(direction + at));
    error = next;
  }
  add_block_product(block->gradient, block, change);
  for (int at = 0; at < block->count; at++) take_joint_step(variance, block->members[at], 0, change[at], level);
  return products + 1;
}

// A step on each row whose a would move. It returns what they gain.
static double step_hinges(RowBlock *block, Problem *problem, const Variance *variance, Level *level) {
  double gain = 0;
  for (int at = 0; at < block->count; at++) {
    const int i = block->members[at];
    const real *line = block->values + at * BLOCK;
    const Step step = joint_step(&problem->rows, variance, i, problem->a[i], block->gradient[at], line[at], level);
    if (step.a == problem->a[i]) continue;
    add_scaled(block->gradient, step.a - problem->a[i] + step.u, line, BLOCK);
    take_joint_step(variance, i, step.a - problem->a[i], step.u, level);
    problem->a[i] = step.a;
    gain += step.gain;
  }
  return gain;
}

// Improves the block's members, and writes what that adds to every score, but for the level's shift. It returns the
// number of the block's own entries that it has gone through.
static int solve_block(RowBlock *block, const SquareMatrix *matrix, Problem *problem, const Variance *variance, Level *level,
                       real *added) {
  const int count = block->count;
  const int32_t *members = block->members;
  for (int at = count; at < BLOCK; at++) block->gradient[at] = block->signs[at] = block->ridges[at] = block->couplings[at] = 0;
  for (int at = 0; at < count; at++) {
    const int i = members[at];
    const real *row = matrix_row(matrix, i), *next = matrix_row(matrix, members[smaller(at + 1, count - 1)]);
    for (int j = 0; j < matrix->size; j += 64 / sizeof(real)) __builtin_prefetch(next + j);
    real *line = block->values + at * BLOCK;
    UNROLLED for (int other = 0; other < count; other++) line[other] = row[members[other]];
    for (int other = count; other < BLOCK; other++) line[other] = 0;
    block->gradient[at] = problem->scores[i] - problem->floor[i];
    block->signs[at] = variance->signs[i];
    block->ridges[at] = variance->ridges[i];
    block->couplings[at] = variance->dots[i] + variance->ridge_dots[i];
    block->before[at] = problem->a[i] + variance->u[i];
  }
  real enough = -1;
  double gain = 0;
  int products = 0;
  for (int round = 0; round < BLOCK_ROUNDS; round++) {
    products += solve_for_u(block, variance, level, &enough, &gain) + 8;
    const double of_hinges = step_hinges(block, problem, variance, level);
    if (!(of_hinges > 1e-3 * (gain += of_hinges))) break;
  }
  for (int at = 0; at < count; at++) block->change[at] = problem->a[members[at]] + variance->u[members[at]] - block->before[at];
  for (int j = 0; j < matrix->stride; j += LANES) store(added + j, splat(0));
  // Four rows at a time spare most of the sums' loads and stores.
  for (int at = 0; at < count; at += 4) {
    const real *rows[4];
    vec changes[4];
    UNROLLED for (int r = 0; r < 4; r++) rows[r] = matrix_row(matrix, members[smaller(at + r, count - 1)]), changes[r] = splat(block->change[at + r]);
    for (int j = 0; j < matrix->stride; j += LANES) {
      store(added + j, load(added + j) + ((changes[0] * load(rows[0] + j) + changes[1] * load(rows[1] + j)) +
                                          (changes[2] * load(rows[2] + j) + changes[3] * load(rows[3] + j))));
    }
  }
  return products * BLOCK * count;
}
