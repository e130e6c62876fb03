// Boosts up to `endRound`. A chunk is a fit.
#include "phases.h"

ROUTINE(boost_alone, BoostJob) {
  const Run run = run_of(heap, job, chunk, thread);
  const int rows = padded_rows(&run);
  while (run.fit->round < job->endRound) {
    for (int from = 0; from < rows; from += BLOCK_ROWS) work_on_rows(&run, from, smaller(rows, from + BLOCK_ROWS));
    run.state->phase = next_phase(&run);
  }
}
