// SMO on those rows of a small problem that are not pressed firmly against a bound. Where it crawls, as at a large
// cost, their own matrix repays the copying: it is a fraction of the whole, and stays in cache.
#pragma once
#include "small_matrix.h"
#include "problem.h"
#include "smo.h"

// The most rows, which also must be under three quarters of all.
#define MOST_LOOSE 512
// A row is firm when it presses on its bound by this share of the worst violation.
#define FIRM 0.02

typedef struct {
  double a[MOST_LOOSE], lower[MOST_LOOSE], upper[MOST_LOOSE], widths[MOST_LOOSE];
  real gradient[MOST_LOOSE], diagonal[MOST_LOOSE], scratch[2 * MOST_LOOSE], values[MOST_LOOSE * MOST_LOOSE];
  int32_t members[MOST_LOOSE];
} LooseRows;

// It updates the scores, and returns the number of steps: 0 if too many rows are loose.
static int smo_on_loose_rows(const SquareMatrix *matrix, Problem *problem, const real *gradient, int taken, int max_steps, LooseRows *loose) {
  const Penalties rows = problem->rows;
  real worst = 0;
  for (int i = 0; i < matrix->size; i++) {
    const double slope = steepest_slope(&rows, i, problem->a[i], gradient[i]);
    worst = slope > worst ? slope : worst;
  }
  const int most = smaller(MOST_LOOSE, 3 * matrix->size / 4);
  int count = 0;
  for (int i = 0; i < matrix->size; i++) {
    if (steepest_slope(&rows, i, problem->a[i], gradient[i]) < -FIRM * worst) continue;
    if (count == most) return 0;
    loose->members[count++] = i;
  }
  const int stride = padded(count);
  for (int at = 0; at < count; at++) {
    const int i = loose->members[at];
    const real *row = matrix_row(matrix, i);
    real *line = loose->values + at * stride;
    UNROLLED for (int other = 0; other < count; other++) line[other] = row[loose->members[other]];
    for (int other = count; other < stride; other++) line[other] = 0;
    loose->a[at] = problem->a[i], loose->lower[at] = rows.lower[i], loose->upper[at] = rows.upper[i];
    loose->widths[at] = rows.widths ? rows.widths[i] : 0;
    loose->gradient[at] = gradient[i];
  }
  for (int at = count; at < stride; at++) loose->gradient[at] = 0;
  SquareMatrix own;
  view_stored(&own, loose->values, count, stride, loose->diagonal);
  const Penalties penalties = {loose->lower, loose->upper, loose->widths, 0, 0};
  const int steps = smo(&own, &penalties, loose->a, loose->gradient, 0.2, taken, max_steps, loose->scratch);
  for (int at = 0; at < count; at++) {
    const int i = loose->members[at];
    if (loose->a[at] != problem->a[i]) add_to_scores(matrix, problem->scores, i, loose->a[at] - problem->a[i]);
    problem->a[i] = loose->a[at];
  }
  return steps;
}
