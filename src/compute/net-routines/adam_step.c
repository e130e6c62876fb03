// One step of Adam, in place. A chunk is a run of whole vectors; the arrays have room for the last.
#include "vectors.h"

typedef struct {
  field weights, gradient, first, second, size;
  field rate, beta1, beta2, epsilon, chunks;
} AdamStepJob;

// The moments of an idle weight decay for ever, and arithmetic on denormal numbers is many times slower.
INLINE vec flushed(vec value, real least) { return only(~(magnitude(value) < least), value); }

ROUTINE(adam_step, AdamStepJob) {
  real *weights = ARRAY(real, job->weights), *first = ARRAY(real, job->first), *second = ARRAY(real, job->second);
  const real *gradient = ARRAY(real, job->gradient), rate = job->rate, epsilon = job->epsilon;
  const real beta1 = job->beta1, beta2 = job->beta2, rest1 = 1 - job->beta1, rest2 = 1 - job->beta2;
  const int vectors = round_up(job->size, LANES) / LANES;
  const size_t stop = (size_t)share(vectors, chunk + 1, job->chunks) * LANES;
  for (size_t at = (size_t)share(vectors, chunk, job->chunks) * LANES; at < stop; at += LANES) {
    const vec slope = flushed(load(gradient + at), 1e-17f);
    const vec mean = flushed(beta1 * load(first + at) + rest1 * slope, 1e-30f);
    const vec power = flushed(beta2 * load(second + at) + rest2 * slope * slope, 1e-36f);
    store(first + at, mean);
    store(second + at, power);
    store(weights + at, load(weights + at) - rate * mean / (square_root(power) + epsilon));
  }
}
