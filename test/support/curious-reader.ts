import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { randomNumbers } from './data.ts';

// Someone who has a model's file, knows its format, and tries every number in it as a cell of every column.

const DAY = 86_400_000;
const TYPES = { F64: Float64Array, F32: Float32Array, I32: Int32Array, I16: Int16Array, I8: Int8Array, U8: Uint8Array };

function numbersIn({ dtype, base64 }): number[] {
  const { buffer } = new Uint8Array(Buffer.from(base64, 'base64'));
  if (dtype !== 'BF16') return [...new TYPES[dtype](buffer)];
  return [...new Float32Array(Uint32Array.from(new Uint16Array(buffer), (half) => half << 16).buffer)];
}

/** The models that promise to hold nobody's values. */
const PROMISING = [{}, { model: 'trees' }, { model: 'svm', kernel: 'linear' }];

/** Rows of distinct values of many digits. `secrets` are the texts that fewer than five people have. */
export function peopleTable(count: number, trouble: string) {
  const random = randomNumbers(count);
  const people = Array.from({ length: count }, (_, at) => {
    const person = {
      salary: 2e4 + 1.3e5 * random(),
      debt: Math.exp(12 * random() ** 2),
      height: 1.5 + 0.2 * (random() + random()),
      bonus: at === 3 ? 9e3 * random() : 0,
    };
    if (trouble === 'outliers' && at === 1) person.height *= 1e9;
    if (trouble === 'gaps') Object.assign(person, at % 3 === 1 && { debt: null }, at > 0 && { bonus: null });
    if (trouble === 'dates') return { ...person, born: new Date(Math.round(1e4 * DAY * random())) };
    if (trouble === 'names') return { ...person, town: at % 10 < 4 ? `Hamlet${Math.floor(at / 10)}x` : 'City' };
    return person;
  });
  const y = people.map(({ salary, height }) => salary * (1 + random()) + 1e4 * Math.min(2, height));
  const median = y.toSorted((a, b) => a - b)[count >> 1];
  const repeat = (items) => (trouble === 'copies' ? new Array(6).fill(items).flat() : items);
  const weights = trouble === 'weights' ? people.map((_, at) => (at === 0 ? 500 : 5 + (at % 7))) : undefined;
  return {
    classification: { x: repeat(people), y: repeat(y.map((value) => value >= median)), weights },
    regression: { x: repeat(people), y: repeat(y), weights },
    secrets: trouble === 'names' ? ['Hamlet'] : [],
  };
}

/** The values that a scaled number may have come from. */
function unscalers(names: string[], { shift, divisor, rankColumns, rankStarts, rankKnots, rankLevels }) {
  return names.map((_, column) => (scaled: number) => {
    const line = rankColumns?.indexOf(column) ?? -1;
    if (line < 0) return shift ? shift[column] + scaled * divisor[column] : scaled;
    for (let at = rankStarts[line]; at + 1 < rankStarts[line + 1]; at++) {
      const share = (scaled - rankLevels[at]) / (rankLevels[at + 1] - rankLevels[at]);
      if (share >= 0 && share <= 1) return rankKnots[at] + share * (rankKnots[at + 1] - rankKnots[at]);
    }
    return Number.NaN;
  });
}

/** Gives the row whose cell is within that share of a value, or −1. */
function finder(cells: number[]) {
  const sorted = [...cells.entries()].filter(([, cell]) => cell).sort(([, a], [, b]) => a - b);
  return (value: number, tolerance: number) => {
    let [low, high] = [0, sorted.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle][1] < value * (1 - tolerance)) low = middle + 1;
      else high = middle;
    }
    return Math.abs(sorted[low]?.[1] / value - 1) <= tolerance ? sorted[low][0] : -1;
  };
}

/** Where the file has a cell, in words. */
export function cellsIn(model, { x, y }): string[] {
  const { arrays: stored, checksums, ...head } = JSON.parse(JSON.stringify(model));
  const arrays = Object.fromEntries(Object.entries(stored).map(([name, array]) => [name, numbersIn(array)]));
  const inHead = JSON.stringify(head)
    .match(/-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/g)
    .map(Number);
  const { names } = head.preparation;
  expect(names).toEqual(Object.keys(x[0]));
  const unscale = unscalers(names, arrays);
  const cells = names.map((name) => x.map((row) => Number(row[name])));
  const finders = [...cells, y.map((label) => (label === true ? 0 : Number(label)))].map(finder);
  const found = new Set<string>();
  for (const [array, numbers] of Object.entries({ ...arrays, head: inHead })) {
    for (const [at, number] of numbers.entries()) {
      for (const [column, find] of finders.entries()) {
        const value = unscale[column]?.(number) ?? Number.NaN;
        // As it is, as days, scaled, added to the least value, and as the mean of itself and zeros.
        const guesses = [
          number,
          number * DAY,
          value,
          number + arrays.shift?.[column],
          number * x.length,
          value * x.length,
          value * 5,
        ];
        if (guesses.some((guess) => find(guess, 1e-12) >= 0)) found.add(`${names[column] ?? 'label'} in ${array}`);
        // In single precision one number matches by chance, but two that are side by side do not.
        const row = find(value, 1e-6);
        if (row >= 0 && Math.abs(unscale[column + 1]?.(numbers[at + 1]) / cells[column + 1]?.[row] - 1) < 1e-6)
          found.add(`a row in ${array}`);
      }
    }
  }
  return [...found];
}

export function testEveryPromise(sizes: number[]) {
  const troubles = ['nothing odd', 'copies', 'weights', 'gaps', 'outliers', 'dates', 'names'];
  const cases = PROMISING.flatMap((spec) => sizes.flatMap((size) => troubles.map((trouble) => [spec, size, trouble])));
  test.each(cases)('%j on %i rows with %s holds no cell and no rare name', async (spec, size, trouble) => {
    const table = peopleTable(size, trouble);
    for (const task of ['classification', 'regression']) {
      const model = await train(table[task], { ...spec, task });
      expect(cellsIn(model, table[task])).toEqual([]);
      for (const secret of table.secrets) expect(JSON.stringify(model)).not.toContain(secret);
    }
  });
}
