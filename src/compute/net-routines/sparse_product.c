// out = left * right, from the lists of compress_rows. A chunk is one panel of columns for one band of rows.
// Every sum runs in the order of the depth, so the size of the bands does not change the result.
#include "sparse_rows.h"

typedef struct {
  field lists, right, transposed, out, bias, relu;
  // Where set, `out` is stored with its rows as columns, and `bias` has an entry for each row.
  field outTransposed;
  field rows, columns, depth, blockDepth, bandRows;
  field scratch, scratchBytes;
} SparseProductJob;

static void finish_rows(real *out, size_t out_stride, const real *sums, int stride, int rows, int columns, const real *bias, int relu) {
  for (; rows > 0; rows--, out += out_stride, sums += stride) {
    for (int c = 0; c < columns; c += LANES) store_before(out + c, finish(load(sums + c), bias, c, relu), out + columns);
  }
}

ROUTINE(sparse_product, SparseProductJob) {
  const int rows = job->rows, columns = job->columns, depth = job->depth, block_depth = job->blockDepth;
  const int panels = round_up(columns, PANEL) / PANEL, band_rows = job->bandRows, relu = job->relu;
  const int first_row = chunk / panels * band_rows, height = smaller(band_rows, rows - first_row);
  const int first_column = chunk % panels * PANEL, width = smaller(PANEL, columns - first_column);
  const int vectors = width > 4 * LANES ? 8 : width > 2 * LANES ? 4 : width > LANES ? 2 : 1, stride = vectors * LANES;
  const real *right = ARRAY(real, job->right), *bias = job->bias ? ARRAY(real, job->bias) : NULL;
  real *panel = SCRATCH, *sums = panel + round_up(larger(block_depth, GROUP), 4) * PANEL;

  if (width < stride) clear(panel, block_depth * PANEL);
  clear(sums, height * stride);
  for (int block = 0, k = 0; k < depth; block++, k += block_depth) {
    const int length = smaller(block_depth, depth - k);
    if (job->transposed) {
      transpose(panel, PANEL, right + (size_t)first_column * depth + k, depth, width, length);
    } else {
      for (int i = 0; i < length; i++) copy_vectors(panel + i * PANEL, right + (size_t)(k + i) * columns + first_column, width);
    }
    for (int r = 0; r < height; r += GROUP) {
      const Entry *list = ARRAY(Entry, job->lists) + list_start(block, (first_row + r) / GROUP, rows, block_depth);
      add_sparse_product(sums + r * stride, list, smaller(GROUP, height - r), panel, vectors);
    }
  }
  real *out = ARRAY(real, job->out);
  if (!job->outTransposed) {
    out += (size_t)first_row * columns + first_column;
    return finish_rows(out, columns, sums, stride, height, width, bias ? bias + first_column : NULL, relu);
  }
  out += (size_t)first_column * rows + first_row;
  for (int r = 0; r < height; r += GROUP) {
    const int count = smaller(GROUP, height - r);
    transpose(panel, GROUP, sums + r * stride, stride, count, width);
    finish_rows(out + r, rows, panel, GROUP, width, count, bias ? bias + first_row + r : NULL, relu);
  }
}
