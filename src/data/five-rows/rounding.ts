// A round step is 1, 2 or 5 times a power of ten. Steps are numbered: 0 is 1, 1 is 2, 2 is 5, 3 is 10 and −1 is 0.5.

const LEADS = [1, 2, 5];
const POWERS = Float64Array.from({ length: 309 }, (_, power) => Number(`1e${power}`));
const FINEST = -3 * 308;

/** So many of a step. Dividing by a power of ten gives 0.3, where multiplying by 0.1 would not. */
function multiple(count: number, step: number): number {
  const power = Math.floor(step / 3);
  const digits = count * LEADS[step - 3 * power] + 0;
  return power < 0 ? digits / POWERS[-power] : digits * POWERS[power];
}

/** The largest step of at most `most`, whichever way that was rounded. */
function stepUpTo(most: number): number {
  let step = Math.max(FINEST, 3 * Math.min(308, Math.floor(Math.log10(most) + 1e-9)) + 2);
  while (step > FINEST && multiple(1, step) / most > 1 + 1e-9) step--;
  return step;
}

/**
 * `value` at a multiple of the largest round step of at most `slack`: the nearest, or with `side` the first that lies
 * strictly beyond it on that side. For an average, a good `slack` is how far one row can move it.
 */
export function rounded(value: number, slack: number, side: -1 | 0 | 1 = 0): number {
  if (!(slack > 0)) return value;
  const step = stepUpTo(Math.min(slack, Number.MAX_VALUE));
  const steps = value / multiple(1, step);
  // The nudge keeps a value on a boundary to one side of it, however its sum was rounded.
  const result = multiple(side === 0 ? Math.round(steps + 1e-7) : side * Math.ceil(side * steps + 1e-7), step);
  return Number.isFinite(result) ? result : value;
}

/** The roundest number strictly between the two that is nobody's own; `low` itself if doubles have none. */
export function roundBetween(low: number, high: number, isOwn: (value: number) => boolean): number {
  const [middle, size] = [low / 2 + high / 2, Math.max(-low, high)];
  const coarsest = stepUpTo(Math.min(4 * (high - low), Number.MAX_VALUE));
  for (let step = coarsest; step >= FINEST && multiple(1, step) > 1e-16 * size; step--) {
    const steps = middle / multiple(1, step);
    const near = Math.round(steps);
    for (const value of [multiple(near, step), multiple(near + (near > steps ? -1 : 1), step)])
      if (value > low && value < high && !isOwn(value)) return value;
  }
  return low;
}
