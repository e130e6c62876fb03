import { checkLength, checkNumbers } from '../margin/check.ts';
import { countAtMost } from '../margin/order.ts';

/** From 1 for the least value. Equal values share the mean of their ranks. */
export function ranks(values: readonly number[]): number[] {
  const ascending = Float64Array.from(values).sort();
  const negated = ascending.map((value) => -value).reverse();
  return values.map((value) => (countAtMost(ascending, value) + values.length + 1 - countAtMost(negated, -value)) / 2);
}

/** Spearman's ρ, the correlation of the ranks. Null where either list is constant. */
export function spearman(a: readonly number[], b: readonly number[]): number | null {
  checkNumbers(a, 'a');
  checkLength(b, 'b', a.length);
  checkNumbers(b, 'b');
  const [x, y] = [a, b].map((values) => ranks(values).map((rank) => rank - (a.length + 1) / 2));
  const product = (u: number[], v: number[]): number => u.reduce((total, value, i) => total + value * v[i], 0);
  const scale = Math.sqrt(product(x, x) * product(y, y));
  return scale > 0 ? product(x, y) / scale : null;
}
