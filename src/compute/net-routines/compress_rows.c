// Lists the entries of a product's left factor for sparse_product. A chunk is one group of rows.
#include "sparse_rows.h"

typedef struct {
  field left, transposed, rows, depth, blockDepth, lists;
  field scratch, scratchBytes;
} CompressRowsJob;

ROUTINE(compress_rows, CompressRowsJob) {
  const int rows = job->rows, depth = job->depth, block_depth = job->blockDepth, turned_stride = round_up(block_depth, 4);
  const size_t first = chunk * GROUP;
  const int count = smaller(GROUP, rows - first), transposed = job->transposed;
  const real *left = ARRAY(real, job->left);
  real *turned = SCRATCH;
  for (int block = 0, k = 0; k < depth; block++, k += block_depth) {
    const int length = smaller(block_depth, depth - k);
    Entry *list = ARRAY(Entry, job->lists) + list_start(block, chunk, rows, block_depth);
    if (transposed) transpose(turned, turned_stride, left + (size_t)k * rows + first, rows, length, count);
    for (int r = 0; r < count; r++) {
      list = compress(list, transposed ? turned + r * turned_stride : left + (first + r) * depth + k, length);
    }
  }
}
