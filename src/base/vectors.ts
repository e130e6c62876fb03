type Numbers = Int32Array | Float64Array;

/** 0, 1, …, count − 1 */
export function range(count: number): Int32Array {
  const numbers = new Int32Array(count);
  for (let i = 1; i < count; i++) numbers[i] = i;
  return numbers;
}

/** values[positions[i]] for each i */
export function pick(values: Int32Array, positions: ArrayLike<number>): Int32Array;
export function pick(values: Float64Array, positions: ArrayLike<number>): Float64Array;
export function pick(values: Numbers, positions: ArrayLike<number>): Numbers {
  // Two loops, so that each sees one type of array.
  if (values instanceof Int32Array) {
    const picked = new Int32Array(positions.length);
    for (let i = 0; i < positions.length; i++) picked[i] = values[positions[i]];
    return picked;
  }
  const picked = new Float64Array(positions.length);
  for (let i = 0; i < positions.length; i++) picked[i] = values[positions[i]];
  return picked;
}

export function nonZeroPositions(values: Float64Array): Int32Array {
  const positions = new Int32Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) if (values[i] !== 0) positions[count++] = i;
  return positions.subarray(0, count);
}

export function sum(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function largest(values: Float64Array | Float32Array): number {
  let most = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < values.length; i++) if (values[i] > most) most = values[i];
  return most;
}

/** Over the length of `a`. */
export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** target += scale · source, over the shorter length. */
export function addScaled(target: Float64Array, scale: number, source: Float64Array): Float64Array {
  const length = Math.min(target.length, source.length);
  for (let i = 0; i < length; i++) target[i] += scale * source[i];
  return target;
}

export function scaled(values: Float64Array, scale: number): Float64Array {
  return addScaled(new Float64Array(values.length), scale, values);
}

function joinedInto<Values extends Numbers>(Type: new (length: number) => Values, lists: readonly Values[]): Values {
  const joined = new Type(lists.reduce((length, list) => length + list.length, 0));
  let at = 0;
  for (const list of lists) {
    joined.set(list, at);
    at += list.length;
  }
  return joined;
}

export const concatenated = (lists: readonly Int32Array[]): Int32Array => joinedInto<Int32Array>(Int32Array, lists);
export const concatenatedNumbers = (lists: readonly Float64Array[]): Float64Array =>
  joinedInto<Float64Array>(Float64Array, lists);

/** Arrays of zeros that share one allocation, which costs more than filling a short one does. */
export function zeroed(count: number, length: number): Float64Array[] {
  const all = new Float64Array(count * length);
  return Array.from({ length: count }, (_, at) => all.subarray(at * length, (at + 1) * length));
}

/** The array itself if it has that many places, and else a copy with at least twice its own. */
export function grown<Values extends Numbers>(values: Values, length: number): Values {
  if (length <= values.length) return values;
  const larger = new (values.constructor as new (length: number) => Values)(Math.max(length, 2 * values.length));
  larger.set(values);
  return larger;
}

/** Where `value` stands among the ascending `values`, or −1. */
export function placeAmong(values: Numbers, value: number): number {
  const guess = value - values[0];
  if (Number.isInteger(guess) && guess >= 0 && guess < values.length && values[guess] === value) return guess;
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return values[low] === value ? low : -1;
}

/** 0 to count − 1, in runs of up to `size`. */
export function* batchesOf(count: number, size: number): Iterable<Int32Array> {
  for (let first = 0; first < count; first += size) yield range(Math.min(size, count - first)).map((at) => first + at);
}

/** Where each key stands, with the keys in order of first appearance. */
export function positionsByKey<Key>(keys: ArrayLike<Key>): Map<Key, number[]> {
  const positions = new Map<Key, number[]>();
  for (let at = 0; at < keys.length; at++) if (!positions.get(keys[at])?.push(at)) positions.set(keys[at], [at]);
  return positions;
}
