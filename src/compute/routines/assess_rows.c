// The certificate of a large problem between two of its blocks, and the slopes of solver/slopes.ts.
#include "problem.h"

typedef struct {
  // A ProblemRecord, and a ResultRecord to fill.
  field problem, result, size, a, u, scores, rise, fall;
} AssessRowsJob;

ROUTINE(assess_rows, AssessRowsJob) {
  ONLY_IN_TRAINING;
  ONLY_IN_DOUBLE;
  Problem problem = problem_of(heap, ARRAY(ProblemRecord, job->problem), job->size, ARRAY(double, job->a), ARRAY(double, job->u), ARRAY(double, job->scores));
  certify(&problem, ARRAY(ResultRecord, job->result));
  const Penalties rows = problem.rows;
  const wide blocked = -__builtin_inf() - (wide){0};
  for (int at = 0; at < problem.size; at += WIDE_LANES) {
    const wide a = wide_at(problem.a, at), width = wide_at(rows.widths, at);
    const wide curvature = wide_choice(a > 0, wide_at(rows.rise_curvatures, at), wide_at(rows.fall_curvatures, at));
    const wide below = wide_at(problem.floor, at) - wide_at(problem.scores, at) - problem.intercept - a * curvature;
    *(wide *)(ARRAY(double, job->rise) + at) = wide_choice(a < wide_at(rows.upper, at), below + only(a < 0, width), blocked);
    *(wide *)(ARRAY(double, job->fall) + at) = wide_choice(a > wide_at(rows.lower, at), -below - only(a <= 0, width), blocked);
  }
}
