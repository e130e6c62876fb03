import { loadModel } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { randomNumbers } from '../support/data.ts';

export const forestOf = (model) => internalsOf(model).parameters.forest;

export const reloaded = (model) => loadModel(model.toBytes());

/** Different records with a size, an age that has gaps, a noise and a shop of many. `value` is a noisy function of them. */
export function shops(rows: number, { seed = 1, count = 30 } = {}) {
  const random = randomNumbers(seed);
  const x = Array.from({ length: rows }, () => ({
    size: 100 * random(),
    age: random() < 0.15 ? null : Math.floor(40 * random()),
    noise: random(),
    shop: `shop ${Math.floor(count * random())}`,
  }));
  const value = x.map(
    ({ size, age, shop }) =>
      size / 25 + Math.sin(size / 5) - (age ?? 60) / 20 + ((7 * Number(shop.slice(5))) % 5) / 2 + random(),
  );
  const classes = (number: number) =>
    value.map((own) => 'abcdefghijklmnopq'[Math.abs(Math.floor(own * (number > 4 ? 3 : 1))) % number]);
  return { x, value, two: value.map((own) => own > 2.2), classes };
}

export const meanSquare = (values: number[]) =>
  values.reduce((total, value) => total + value * value, 0) / values.length;
