import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkOrder, checkTaskData } from '../../src/queue/order-schema.ts';
import { fromParcel, fromText, rechunked, toParcel, toText } from '../../src/queue/wire.ts';
import { refusalOf } from '../support/expectations.ts';

const joined = (pieces: Uint8Array[]) => new Uint8Array(Buffer.concat(pieces));

test('any plain data comes back exactly, however its bytes are cut up', () => {
  const arrays = [fc.float64Array(), fc.float32Array(), fc.int32Array(), fc.int16Array(), fc.uint8Array()];
  const values = [fc.double(), fc.string(), fc.boolean(), fc.constant(null), ...arrays];
  const data = fc.anything({ values, key: fc.constantFrom('a', 'b', '$', 'data') });
  fc.assert(
    fc.property(data, fc.integer({ min: 1, max: 50 }), (value, size) => {
      expect(fromParcel(joined([...rechunked(toParcel(value).pieces, size)]).buffer)).toEqual(value);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(fromText(toText([-0, Number.NaN, -Infinity]))).toEqual([-0, Number.NaN, -Infinity]);
});

test("a parcel's hash is of its content: not of the buffer around a view, nor of its being a Buffer", () => {
  const hashOf = (data: Uint8Array) => toParcel({ data }).hash;
  expect(hashOf(Buffer.from([9, 1, 2, 9]).subarray(1, 3))).toBe(hashOf(Uint8Array.of(1, 2)));
  expect(hashOf(Uint8Array.of(1, 3))).not.toBe(hashOf(Uint8Array.of(1, 2)));
});

const task = { kind: 'fold', dataset: 0, specs: [{ model: 'svm' }], fold: 0, folds: 2, metric: 'auc', seed: 0 };
const order = { engine: 'wasm@1', data: ['a'.repeat(64)], task };

test('a valid order passes unchanged', async () => expect(await checkOrder(toText(order), 'wasm@1')).toEqual(order));

test.each([
  [{ task: { ...task, kind: 'constructor' } }, 'task.kind'],
  [{ task: { ...task, script: 'x' } }, 'task.script'],
  [{ task: { ...task, dataset: 5 } }, 'task.dataset'],
  [{ task: { ...task, specs: [] } }, 'task.specs'],
  [{ task: { ...task, specs: [{ model: 'svm', C: -1 }] } }, '`C`: expected'],
  [{ task: { ...task, specs: [{ model: 'svm', kernel: '(a, b) => 1' }] } }, '`kernel`: expected'],
  [{ data: ['../secrets'] }, 'data.0'],
  [{ data: [...order.data, ...order.data] }, 'its data'],
  [{ engine: 'native-avx2@1' }, 'another engine'],
])('an order with %j is refused', async (change, fault) => {
  expect(await refusalOf(() => checkOrder(toText({ ...order, ...change }), 'wasm@1'))).toContain(fault);
});

test('data with an index out of range never reaches a routine', async () => {
  const x = { data: Float64Array.of(1), indices: Int32Array.of(0), indptr: Int32Array.of(0, 1), shape: [1, 2] };
  const whole = { data: { x }, task: 'classification', classes: ['a', 'b'], classIndex: Int32Array.of(1) };
  expect(checkTaskData(whole)).toMatchObject(whole);
  const wide = { x: { ...x, indices: Int32Array.of(2) } };
  expect(await refusalOf(() => checkTaskData({ ...whole, data: wide }))).toContain('the index 2');
  expect(await refusalOf(() => checkTaskData({ ...whole, classIndex: Int32Array.of(2) }))).toContain('do not match');
});
