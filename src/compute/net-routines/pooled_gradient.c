// The gradient of a filter five rows high, whose output `convolved` was pooled into `y`. Only the pixel that won a
// window has a gradient, and behind a ReLU often not even that, so each output channel lists the few that do and adds
// up their patches. A chunk is a run of images, and writes their sum to a row of `out` of its own.
#include "patches.h"
#include "sparse_rows.h"

enum { LINES = 5 };

// For each pooled value, the byte of the framed image at which the winner's patch starts.
static void find_winners(real *winners, const real *convolved, const real *y, const Window *pool, int down, int across) {
  for (int row = 0; row < pool->out_height; row++) {
    for (int column = 0; column < pool->out_width; column++, y += pool->channels) {
      const Cover cover = cover_of(pool, row, column);
      for (int c = 0; c < pool->lanes; c += LANES, winners += LANES) {
        const vec best = load(y + c);
        mask winner = {0};
        for (int i = cover.bottom - 1; i >= cover.top; i--) {
          for (int j = cover.right - 1; j >= cover.left; j--) {
            const mask found = load(convolved + ((size_t)i * pool->width + j) * pool->channels + c) == best;
            winner = (winner & ~found) | (found & (i * down + j * across));
          }
        }
        store(winners, (vec)winner);
      }
    }
  }
}

// One list for each channel, without the zeros.
static void list_winners(Entry *list, const value_bits *winners, const real *dy, const Window *pool) {
  const int pixels = pool->out_height * pool->out_width, channels = pool->channels, lanes = pool->lanes;
  for (int c = 0; c < channels; c++) {
    Entry *next = list + 1;
    for (int pixel = 0; pixel < pixels; pixel++) {
      const uint32_t value = ((const value_bits *)dy)[pixel * channels + c];
      next = append(next, value, (uint64_t)winners[pixel * lanes + c] << 32);
    }
    list->place = next - list - 1;
    list = next;
  }
}

INLINE void add_lines(vec *sum, vec value, const real *patch, size_t pitch, const int from, const int to, const int vectors) {
  UNROLLED for (int v = from * vectors; v < to * vectors; v++) sum[v] += value * load(patch + v / vectors * pitch + v % vectors * LANES);
}

// Adds to each channel's sums the first `vectors` of each line of its patches.
INLINE void add_patches(real *sums, int run, const Entry *list, int channels, const real *framed, size_t pitch, const int vectors) {
  for (; channels > 0; channels--, sums += LINES * run) {
    const Entry *end = list + 1 + list->place;
    if (++list == end) continue;
    vec sum[2 * LINES];
    UNROLLED for (int v = 0; v < LINES * vectors; v++) sum[v] = load(sums + v / vectors * run + v % vectors * LANES);
    do {
      const real *patch = (const real *)((const char *)framed + list->place);
      const vec value = splat(list->value);
      add_lines(sum, value, patch, pitch, 0, 2, vectors);
      SPARE_REGISTERS(vectors == 2 && list->place & 1);
      add_lines(sum, value, patch, pitch, 2, 4, vectors);
      SPARE_REGISTERS(vectors == 2 && list->place & 2);
      add_lines(sum, value, patch, pitch, 4, LINES, vectors);
    } while (++list != end);
    UNROLLED for (int v = 0; v < LINES * vectors; v++) store(sums + v / vectors * run + v % vectors * LANES, sum[v]);
  }
}

// frame_image for one vector of the channels, so that what add_patches reads fits the first-level cache.
static void frame_slice(real *framed, const real *image, const Window *w) {
  const int right = smaller(w->width, framed_width(w) - w->pad_left), bottom = smaller(w->height, framed_height(w) - w->pad_top);
  for (int row = 0; row < bottom; row++) {
    real *to = framed + ((size_t)(row + w->pad_top) * framed_width(w) + w->pad_left) * LANES;
    for (int column = 0; column < right; column++) store(to + column * LANES, load(image + ((size_t)row * w->width + column) * w->channels));
  }
}

ROUTINE(pooled_gradient, WindowJob) {
  const Window w = window_of(job);
  const Window pool = {
      w.images, w.out_height, w.out_width, w.out_channels, job->pooledHeight, job->pooledWidth, w.out_channels,
      job->poolHeight, job->poolWidth, job->poolStrideHeight, job->poolStrideWidth, job->poolTop, job->poolLeft,
      w.out_lanes, w.out_lanes, w.out_size, job->pooledHeight * job->pooledWidth * w.out_channels,
  };
  // The input's channels are taken in slices of `depth`.
  const int depth = smaller(w.channels, LANES), slices = w.lanes / LANES, run = round_up(w.window_width * depth, LANES);
  const size_t pitch = framed_width(&w) * depth, slice_size = (size_t)w.out_channels * LINES * run;
  const size_t pooled = (size_t)pool.out_height * pool.out_width * w.out_lanes;
  real *sums = SCRATCH, *winners = sums + slices * slice_size, *lists = winners + pooled, *framed = lists + 2 * (pooled + w.out_lanes);

  clear(sums, slices * slice_size);
  clear(framed, framed_height(&w) * pitch);
  FOR_CHUNK(image, w.images) {
    const real *x = ARRAY(real, job->x) + image * w.size, *convolved = ARRAY(real, job->convolved) + image * pool.size;
    const int down = w.stride_height * pitch * sizeof(real), across = w.stride_width * depth * sizeof(real);
    find_winners(winners, convolved, ARRAY(real, job->y) + image * pool.out_size, &pool, down, across);
    list_winners((Entry *)lists, (value_bits *)winners, ARRAY(real, job->dy) + image * pool.out_size, &pool);
    for (int slice = 0; slice < slices; slice++) {
      if (slices == 1) frame_image(framed, x, &w);
      else frame_slice(framed, x + slice * LANES, &w);
      real *to = sums + slice * slice_size;
      int at = 0;
      for (; at + 2 * LANES <= run; at += 2 * LANES) add_patches(to + at, run, (Entry *)lists, w.out_channels, framed + at, pitch, 2);
      if (at < run) add_patches(to + at, run, (Entry *)lists, w.out_channels, framed + at, pitch, 1);
    }
  }

  real *out = ARRAY(real, job->out) + (size_t)chunk * taps_of(&w) * w.out_channels;
  for (int position = 0; position < LINES * w.window_width; position++) {
    const real *corner = sums + position / w.window_width * run + position % w.window_width * depth;
    for (int c = 0; c < w.channels; c++) {
      for (int k = 0; k < w.out_channels; k++) *out++ = corner[c / LANES * slice_size + k * LINES * run + c % LANES];
    }
  }
}
