// After boost_rows, on thread 0: joins the other threads' histograms to its own, and goes on to the next phase.
#include "phases.h"

ROUTINE(boost_step, BoostJob) {
  const Run run = run_of(heap, job, 0, 0);
  for (int other = 1; other < job->threads; other++) {
    Scratch *scratch = scratch_of(heap, job, other);
    if (!scratch->isFilled) continue;
    if (!run.scratch->isFilled) unpack(&run);
    add_bins(histogram_of(&run, run.state->filling), partial_of(scratch, job), run.state->usedBins, 1);
    scratch->isFilled = 0;
  }
  run.state->phase = next_phase(&run);
}
