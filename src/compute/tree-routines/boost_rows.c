// One fit's present phase. A chunk is `chunkRows` rows: whole spans, of one block.
#include "phases.h"

ROUTINE(boost_rows, BoostJob) {
  Run run = run_of(heap, job, 0, thread);
  if (thread > 0) run.partial = partial_of(run.scratch, job);
  const int from = chunk * (int)job->chunkRows;
  work_on_rows(&run, from, smaller(padded_rows(&run), from + (int)job->chunkRows));
}
