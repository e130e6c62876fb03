import { expect, test } from 'vitest';
import { train } from '../../../src/index.ts';
import { cellsIn, peopleTable, testEveryPromise } from '../../support/curious-reader.ts';

testEveryPromise([10, 13, 45, 251]);

test('the reader does find the cells of a model that is outside the rule', async () => {
  const data = peopleTable(45, 'nothing odd').classification;
  const foundIn = async (spec, rows = data) => cellsIn(await train(rows, spec), rows);
  expect(await foundIn({ scale: 'minmax' })).toEqual(
    expect.arrayContaining(['salary in low', 'salary in divisor', 'bonus in fill']),
  );
  expect(await foundIn({ model: 'svm' })).toEqual(
    expect.arrayContaining(['debt in basisValues', 'a row in basisValues']),
  );
  expect(await foundIn({}, peopleTable(9, 'dates').classification)).toEqual(
    expect.arrayContaining(['salary in rankKnots', 'born in head']),
  );
});
