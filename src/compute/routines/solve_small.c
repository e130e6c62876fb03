// Solves whole small problems by descent. A chunk is some tasks. A task is one set of rows and a list of problems on
// them, each of which starts from the last one's solution. All that a task needs to go on is its dual point, so it can
// pause and be given again.
#include "small_descent.h"
#include "small_matrix.h"

typedef struct {
  // GroupRecords. `second` is 0 where the rows are one group, whose own matrix then serves.
  field first, second;
  // For each problem in turn: a ProblemRecord, a ResultRecord, and a coefficient for each row.
  field problems, results, coefficients;
  // The dual point, which starts as zeros. `u` is 0 if no problem has a variance term.
  field a, u;
  // These start as 0: the problems that are solved, the steps on the next one, and whether the task goes no further.
  field done, steps, isEnded;
} TaskRecord;

typedef struct {
  field tasks, count, chunkTasks, problemCount, seed;
  // A task pauses, and a chunk starts no further task, once its steps have gone through this many entries.
  field mostEntries;
  // For pairs: a KernelBlockJob on the data. With k(x, x) for each data row, a row is worked out only if it is used.
  field kernel, selves;
  // For each thread, or else each chunk: the descent's room, which ends at `roomBytes`; four vectors; and for pairs their
  // matrix, and with `selves` width + 1 vectors more.
  field scratch, scratchBytes, roomBytes, isScratchByChunk;
} SolveSmallJob;

// It returns the entries that it has gone through.
static double follow_path(uintptr_t heap, const SolveSmallJob *job, TaskRecord *task, const SquareMatrix *matrix, double *scores, double *room) {
  const int size = matrix->size, slice = job->mostEntries / matrix->stride;
  double *a = ARRAY(double, task->a), *u = OPTIONAL(double, task->u), entries = 0;
  for (int has_scores = 0; entries < job->mostEntries; has_scores = 1) {
    const int done = task->done;
    const ProblemRecord *record = ARRAY(ProblemRecord, task->problems) + done;
    if ((task->isEnded = done == job->problemCount || !record->maxSteps)) break;
    Problem problem = problem_of(heap, record, size, a, u, scores);
    if (!task->steps && done > 0 && record[-1].total == record->total) {
      Problem last = problem_of(heap, record - 1, size, a, u, scores);
      if (!has_scores) sum_scores(matrix, &last);
      start_after(matrix, &last, &problem, u);
    } else {
      for (int i = 0; !task->steps && record->start && i < size; i++) a[i] = ARRAY(double, record->start)[i];
      if (!task->steps && problem.pull && is_swept_in_blocks(&problem)) start_in_first_block(&problem);
      sum_scores(matrix, &problem);
    }
    ResultRecord *result = ARRAY(ResultRecord, task->results) + done;
    const int allowed = record->maxSteps - task->steps < slice ? record->maxSteps - task->steps : slice;
    const int steps = descend(matrix, &problem, result, allowed, (uint32_t)job->seed + (uint32_t)task->steps, room);
    entries += (double)(steps + size) * matrix->stride;
    if (!(result->gap <= record->gap)) {
      task->steps += steps + 1;
      task->isEnded = steps < allowed || task->steps >= record->maxSteps;
      break;
    }
    finish_result(&problem, result, ARRAY(double, task->coefficients) + (size_t)done * size);
    task->done++;
    task->steps = 0;
  }
  return entries;
}

ROUTINE(solve_small, SolveSmallJob) {
  ONLY_IN_TRAINING;
  const KernelBlockJob *kernel = ARRAY(KernelBlockJob, job->kernel);
  const int end = smaller(job->count, (chunk + 1) * (int)job->chunkTasks);
  double *room = ARRAY(double, job->scratch + (job->isScratchByChunk ? chunk : thread) * job->scratchBytes), entries = 0;
  for (int at = chunk * (int)job->chunkTasks; at < end && entries < job->mostEntries; at++) {
    TaskRecord *task = ARRAY(TaskRecord, job->tasks) + at;
    if (task->isEnded) continue;
    const GroupRecord *first = ARRAY(GroupRecord, task->first), *second = OPTIONAL(GroupRecord, task->second);
    const int size = first->size + (second ? second->size : 0), stride = padded(size);
    double *scores = room + (size_t)job->roomBytes / sizeof(double);
    real *diagonal = (real *)(scores + stride), *values = (real *)(scores + 4 * stride);
    int32_t *list = (int32_t *)(scores + 2 * stride), *lines = (int32_t *)(scores + 3 * stride);

    SquareMatrix matrix;
    if (job->selves) {
      matrix.values = values;
      matrix.lines = lines;
      for (int i = 0; i <= size; i++) lines[i] = 0;
      view_unstored(&matrix, heap, kernel, first, second, ARRAY(double, job->selves), diagonal, list, values + (size_t)size * stride);
    } else {
      if (second) join_groups(heap, kernel, first, second, values, list, thread);
      view_stored(&matrix, second ? values : ARRAY(real, first->matrix), size, stride, diagonal);
    }
    entries += follow_path(heap, job, task, &matrix, scores, room);
  }
}
