/** What stands for a figure that does not exist. */
export const NONE = '–';

const ACRONYMS = new Set(['svm', 'ldm', 'odm']);

export function modelTitle(name: string): string {
  return ACRONYMS.has(name) ? name.toUpperCase() : name;
}

/** Three decimals, so that a column lines up; an exponent where those would hide the value or run long. */
export function decimal(value: number | null): string {
  if (value === null) return NONE;
  const size = Math.abs(value);
  return withMinus(size !== 0 && (size < 1e-3 || size >= 1e6) ? value.toExponential(1) : value.toFixed(3));
}

/** Up to four significant digits, with no trailing zeros: for settings and ticks. */
export function brief(value: number): string {
  const rounded = Number(value.toPrecision(4));
  const size = Math.abs(rounded);
  return withMinus(size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded));
}

/** A quantity in its own units: with its thousands marked and never rounded past the units, so 1,263,480 and 0.01234. */
export function amount(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size < 10 ** (digits - 1) || size >= 1e15) return brief(Number(value.toPrecision(digits)));
  return withMinus(integer(Math.round(value)));
}

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 6 });

/** Short enough for an axis: 250K, 1.5M. */
export function tick(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e4 && size < 1e15) return withMinus(COMPACT.format(value));
  return size >= 1 && size < 1e4 ? withMinus(String(Number(value.toPrecision(7)))) : brief(value);
}

export function percent(fraction: number | null): string {
  return fraction === null ? NONE : `${withMinus((100 * fraction).toFixed(1))}%`;
}

export function integer(value: number): string {
  return value.toLocaleString('en-US');
}

/** "1 row", "2 rows". */
export function counted(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${integer(count)} ${count === 1 ? singular : plural}`;
}

/** "a", "a and b", "a, b and c". */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

export function withMinus(digits: string): string {
  return digits.replace('-', /^-0(\.0*)?$/.test(digits) ? '' : '−');
}
