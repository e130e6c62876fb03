/** A round step is one of these times a power of ten. */
const LEADS = [5, 2, 1];

/** `count` × `lead` × 10^`power`, as the number that is written so. */
const written = (count: number, lead: number, power: number): number => Number(`${BigInt(count * lead)}e${power}`);

/** The round steps of at most `most`, from the largest down. */
function* stepsUpTo(most: number): Iterable<[lead: number, power: number, step: number]> {
  for (let power = Math.min(308, Math.floor(Math.log10(most))); power > -324; power--)
    for (const lead of LEADS) if (written(1, lead, power) <= most) yield [lead, power, written(1, lead, power)];
}

/**
 * `value` at a multiple of the largest round step of at most `slack`: the nearest, or with `side` the first at or
 * beyond it on that side. For an average, a good `slack` is how far one row can move it.
 */
export function rounded(value: number, slack: number, side: -1 | 0 | 1 = 0): number {
  for (const [lead, power, step] of slack > 0 ? stepsUpTo(slack) : []) {
    // The nudge keeps a value on a boundary to one side of it, however its sum was rounded.
    const count = side === 0 ? Math.round(value / step + 1e-7) : side * Math.ceil((side * value) / step);
    return Number.isFinite(count) ? written(count, lead, power) : value;
  }
  return value;
}

/** The roundest number strictly between the two that is nobody's own; `low` itself if doubles have none. */
export function roundBetween(low: number, high: number, isOwn: (value: number) => boolean): number {
  const [middle, size] = [low / 2 + high / 2, Math.max(-low, high)];
  for (const [lead, power, step] of stepsUpTo(4 * Math.min(size, high - low))) {
    if (step < 1e-16 * size) break;
    const below = Math.floor(middle / step);
    const [near, far] = middle / step - below < 0.5 ? [below, below + 1] : [below + 1, below];
    for (const value of [written(near, lead, power), written(far, lead, power)])
      if (value > low && value < high && !isOwn(value)) return value;
  }
  return low;
}
