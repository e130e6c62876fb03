/** A value as a message shows it: text in quotes, so that "1" and 1 differ. */
export function shown(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

/** Throws unless `values` is a non-empty array of finite numbers. `name` is what the caller calls it. */
export function checkNumbers(values: ArrayLike<number>, name: string): void {
  if (typeof values?.length !== 'number') {
    throw new RangeError(`${name}: expected an array of numbers but found ${shown(values)}.`);
  }
  if (values.length === 0) throw new RangeError(`${name} is empty: expected at least one number.`);
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(values[i])) {
      throw new RangeError(`${name}[${i}]: expected a finite number but found ${shown(values[i])}.`);
    }
  }
}

/** Throws unless `values` has one entry for each of `rows` rows. */
export function checkLength(values: ArrayLike<unknown>, name: string, rows: number): void {
  if (values?.length !== rows) {
    throw new RangeError(`${name}: expected ${rows} entries, one a row, but found ${values?.length ?? 'none'}.`);
  }
}

/** Throws unless there is one weight a row, none is negative and one at least is positive. */
export function checkWeights(weights: ArrayLike<number>, rows: number): void {
  checkLength(weights, 'weights', rows);
  checkNumbers(weights, 'weights');
  let anyPositive = false;
  for (let i = 0; i < rows; i++) {
    if (weights[i] < 0) throw new RangeError(`weights[${i}]: expected 0 or more but found ${weights[i]}.`);
    anyPositive ||= weights[i] > 0;
  }
  if (!anyPositive) throw new RangeError('weights are all 0: give at least one row a positive weight.');
}

/** Throws unless `value` is a whole number from `least` to `most`. */
export function checkInteger(value: number, name: string, least: number, most: number = Infinity): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new RangeError(`${name}: expected a whole number ${range} but found ${shown(value)}.`);
}
