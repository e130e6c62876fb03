import fc from 'fast-check';

export const seeded = { seed: 1, numRuns: 200 };

export const sample = [1.9, -0.75, 1, 0, 4.5, 0.3, 1, 1.2, 1, 2.6];

/** Quarters, so that ties and exact zeros are common. */
export const marginLists = fc.array(
  fc.integer({ min: -20, max: 20 }).map((quarters) => quarters / 4),
  { minLength: 1, maxLength: 60, size: 'max' },
);

export const anyFinite = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: 1 });
