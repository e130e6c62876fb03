// The kernel matrix of a block or a small problem. Its rows are all stored, or else each is worked out when first used:
// with a hinge loss most never are.
#pragma once
#include "packed_columns.h"

typedef struct {
  real *values;
  int size, stride;
  const real *diagonal;
  // 0 where all are stored. Else each row's line counted from 1, or 0; and after them how many lines are in use.
  int32_t *lines;
  PackedColumns packed;
  const real *data;
  const int32_t *list;
} SquareMatrix;

INLINE const real *matrix_row(const SquareMatrix *matrix, int i) {
  int32_t *lines = matrix->lines;
  if (!lines) return matrix->values + (size_t)i * matrix->stride;
  if (!lines[i]) {
    real *line = matrix->values + (size_t)lines[matrix->size] * matrix->stride;
    lines[i] = ++lines[matrix->size];
    packed_row(&matrix->packed, matrix->data + (size_t)matrix->list[i] * matrix->packed.width, matrix->packed.norms[i], line);
  }
  return matrix->values + (size_t)(lines[i] - 1) * matrix->stride;
}

INLINE void add_to_scores(const SquareMatrix *matrix, double *scores, int i, double coefficient) {
  const real *row = matrix_row(matrix, i);
  for (int at = 0; at < matrix->stride; at += STRIP) add_scaled_strip(scores + at, coefficient, row + at);
}

// `diagonal` has room for `stride` values.
INLINE void view_stored(SquareMatrix *matrix, real *values, int size, int stride, real *diagonal) {
  for (int i = 0; i < stride; i++) diagonal[i] = i < size ? values[(size_t)i * stride + i] : 0;
  matrix->values = values;
  matrix->size = size;
  matrix->stride = stride;
  matrix->diagonal = diagonal;
  matrix->lines = 0;
}
