// Local response normalisation, or with `dy` its gradient. A chunk is a run of pixels. With S for the sum over the
// channels within `radius`, and n = bias + alpha S(x^2):
//   y = x n^-beta          dx = dy n^-beta - 2 alpha beta x S(dy x n^-beta / n)
#include "vectors.h"

typedef struct {
  field x, dy, out, pixels, channels;
  // beta is 1/2 or 3/4, whose powers are square roots.
  field radius, bias, alpha, beta;
  field block, chunks, scratch, scratchBytes;
} NormalizeResponseJob;

INLINE vec neighbour_sum(const real *centre, int radius) {
  vec sum = load(centre);
  for (int away = 1; away <= radius; away++) sum += load(centre - away) + load(centre + away);
  return sum;
}

ROUTINE(normalize_response, NormalizeResponseJob) {
  const int channels = job->channels, radius = job->radius, block = job->block, halves = job->beta == 0.5;
  // Each pixel's terms lie between zeros. They are written for a whole block before any is read at another alignment.
  const int lanes = round_up(channels, LANES), gap = round_up(radius, LANES), stride = lanes + gap;
  real *squares = SCRATCH + gap, *terms = squares + block * stride, *direct = terms + block * stride;
  const real bias = job->bias, alpha = job->alpha, factor = -2 * job->alpha * job->beta;
  const size_t start = share(job->pixels, chunk, job->chunks), stop = share(job->pixels, chunk + 1, job->chunks);
  const real *end = ARRAY(real, job->out) + stop * channels;
  vec lane;
  for (int at = 0; at < LANES; at++) lane[at] = at;

  clear(squares - gap, 2 * block * stride + gap);
  for (size_t first = start; first < stop; first += block) {
    const int count = smaller(block, stop - first);
    const real *x = ARRAY(real, job->x) + first * channels, *dy = job->dy ? ARRAY(real, job->dy) + first * channels : NULL;
    real *out = ARRAY(real, job->out) + first * channels;
#define FOR_EACH_VECTOR                    \
  for (int pixel = 0; pixel < count; pixel++) \
    for (int c = 0, at = pixel * channels, spaced = pixel * stride; c < lanes; c += LANES, at += LANES, spaced += LANES)
    FOR_EACH_VECTOR store(squares + spaced, only(lane < (real)(channels - c), load(x + at) * load(x + at)));
    FOR_EACH_VECTOR {
      const vec inverse = 1 / (bias + alpha * neighbour_sum(squares + spaced, radius)), root = square_root(inverse);
      vec power = root;
      if (!halves) power *= square_root(root);
      if (dy) {
        const vec slope = load(dy + at) * power;
        store(direct + spaced, slope);
        store(terms + spaced, only(lane < (real)(channels - c), slope * load(x + at) * inverse));
      } else {
        store_before(out + at, load(x + at) * power, end);
      }
    }
    if (!dy) continue;
    FOR_EACH_VECTOR {
      store_before(out + at, load(direct + spaced) + factor * load(x + at) * neighbour_sum(terms + spaced, radius), end);
    }
  }
}
