import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadNamedSet } from '../../src/node/named-sets/load.ts';
import { UnavailableError } from '../../src/node/named-sets/unavailable.ts';
import { refusalOf } from '../support/expectations.ts';
import { idx } from '../support/idx.ts';
import { folderWith, reasonOf, tarOf } from './helpers.ts';

type Files = Record<string, Uint8Array>;

const load = (name: string, files: Files) => loadNamedSet(name, { data: folderWith(files) });
const count = (length: number, first = 0) => Array.from({ length }, (_, k) => first + k);
const gzipped = (files: Files, folder = '') =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}${name}.gz`, gzipSync(bytes)]));
const integers = (values: number[]) => Buffer.from(Int32Array.from(values).buffer);

describe('MNIST', () => {
  const files = {
    'train-images-idx3-ubyte': idx([2, 2, 3], count(12)),
    'train-labels-idx1-ubyte': idx([2], [9, 0]),
    't10k-images-idx3-ubyte': idx([1, 2, 3], count(6, 250)),
    't10k-labels-idx1-ubyte': idx([1], [4]),
  };
  const dotted = Object.fromEntries(
    Object.entries(files).map(([name, bytes]) => [name.replace('-idx', '.idx'), bytes]),
  );

  test.each([
    ['gzipped in a subfolder', gzipped(files, 'mnist/')],
    ['unpacked, with dots in the names', dotted],
  ])('is read as bytes when %s', async (_, layout) => {
    expect(await load('mnist', layout)).toMatchObject({
      image: [2, 3, 1],
      train: { x: { data: Uint8Array.from(count(12)), shape: [2, 6] }, y: [9, 0] },
      test: { x: { data: Uint8Array.from(count(6, 250)) }, y: [4] },
    });
  });

  test.each([
    ['train-images-idx3-ubyte', idx([2, 2, 3], count(11)), /train-images-idx3-ubyte is cut off/],
    ['train-images-idx3-ubyte', idx([2], [1, 2]), /does not hold images/],
    ['train-labels-idx1-ubyte', idx([2], [1, 10]), /row 2: expected 0 to 9 but found 10/],
    ['train-labels-idx1-ubyte', idx([1], [1]), /has 2 rows but train-labels-idx1-ubyte has 1 labels/],
    ['t10k-images-idx3-ubyte', idx([1, 3, 2], count(6)), /differ in the size of their images/],
    ['t10k-images-idx3-ubyte', gzipSync(idx([1, 2, 3], count(6))).subarray(0, 20), /cut-off or damaged gzip/],
  ])('a damaged %s is refused (%#)', async (name, bytes, message) => {
    expect(await refusalOf(() => load('mnist', { ...files, [name]: bytes }))).toMatch(message);
  });

  test('is not mistaken for the copy of smallNORB, whose files have the same names', async () => {
    expect(await reasonOf(load('smallnorb', files))).toMatch(/has no smallnorb-5x46789/);
  });
});

describe('smallNORB', () => {
  const [train, held] = ['smallnorb-5x46789x9x18x6x2x96x96-training', 'smallnorb-5x01235x9x18x6x2x96x96-testing'];
  const pairs = (rows: number, values: number[]) =>
    Buffer.concat([integers([0x1e3d4c55, 4, rows, 2, 2, 3]), Buffer.from(values)]);
  const categories = (...values: number[]) => integers([0x1e3d4c54, 1, values.length, 1, 1, ...values]);
  const info = (...instances: number[]) =>
    integers([0x1e3d4c54, 2, instances.length, 4, 1, ...instances.flatMap((instance) => [instance, 8, 34, 5])]);
  const files = {
    [`${train}-dat.mat`]: pairs(2, count(24)),
    [`${train}-cat.mat`]: categories(4, 1),
    [`${train}-info.mat`]: info(9, 6),
    [`${held}-dat.mat`]: pairs(1, count(12, 100)),
    [`${held}-cat.mat`]: categories(3),
  };
  const copy = {
    'train-images-idx3-ubyte': idx([2, 1, 1], [7, 8]),
    'train-labels-idx1-ubyte': idx([2], [0, 1]),
    'train-instances-idx1-ubyte': idx([2], [4, 7]),
    'test-images-idx3-ubyte': idx([1, 1, 1], [9]),
    'test-labels-idx1-ubyte': idx([1], [2]),
  };

  test('the official files give the left camera and the instance, and come before a copy', async () => {
    expect(await load('smallnorb', gzipped({ ...files, ...copy }, 'smallnorb/'))).toMatchObject({
      image: [2, 3, 1],
      groups: Int32Array.of(9, 6),
      train: { x: { data: Uint8Array.from([...count(6), ...count(6, 12)]), shape: [2, 6] }, y: [4, 1] },
      test: { x: { data: Uint8Array.from(count(6, 100)) }, y: [3] },
    });
  });

  test('a copy in IDX files is read with its instances', async () => {
    const expected = { groups: Int32Array.of(4, 7), train: { y: [0, 1] }, test: { y: [2] } };
    expect(await load('smallnorb', copy)).toMatchObject(expected);
  });

  test.each([
    ['dat', pairs(2, count(23)), /promises 24 bytes of data but it has 23/],
    ['dat', pairs(2 ** 31 - 1, count(24)), /cut off or damaged/],
    ['dat', pairs(2, []).subarray(0, 10), /does not start with the smallNORB header/],
    ['dat', categories(1, 2), /does not start with the smallNORB header/],
    ['cat', info(9, 6), /does not start with the smallNORB header/],
    ['cat', categories(1, 5), /row 2: expected 0 to 4 but found 5/],
    ['info', info(9), /differ in their number of rows/],
    ['info', info(9, -1), /expected 0 to 9 but found -1/],
  ])('a damaged %s file is refused (%#)', async (kind, bytes, message) => {
    const refusal = await refusalOf(() => load('smallnorb', { ...files, [`${train}-${kind}.mat`]: bytes }));
    expect(refusal).toMatch(message);
    expect(refusal).toContain(`${kind}.mat`);
  });
});

describe('CIFAR-10', async () => {
  const level = (label: number, channel: number, pixel: number) => (label + 80 * channel + 7 * pixel) % 251;
  const record = (label: number) => Buffer.from([label, ...count(3072).map((k) => level(label, k >> 10, k % 1024))]);
  const images = (labels: number[]) =>
    Uint8Array.from(labels.flatMap((label) => count(3072).map((k) => level(label, k % 3, Math.floor(k / 3)))));
  const batches: Files = { 'cifar-10-batches-bin/test_batch.bin': Buffer.concat([record(9), record(0)]) };
  for (const batch of [3, 1, 5, 2, 4]) batches[`cifar-10-batches-bin/data_batch_${batch}.bin`] = record(batch);
  const archive = await tarOf(batches);
  const copy = {
    'train_1.bin': Buffer.concat([1, 2, 3].map(record)),
    'train_2.bin': Buffer.concat([4, 5].map(record)),
    'test.bin': batches['cifar-10-batches-bin/test_batch.bin'],
  };

  test.each([
    ['the archive', gzipped({ 'cifar-10-binary.tar': archive })],
    ['the unpacked batches', batches],
    ['a copy', gzipped(copy, 'cifar10/')],
  ])('from %s, the batches are in order and the colours interleaved', async (_, layout) => {
    expect(await load('cifar10', layout)).toMatchObject({
      image: [32, 32, 3],
      train: { x: { data: images([1, 2, 3, 4, 5]), shape: [5, 3072] }, y: [1, 2, 3, 4, 5] },
      test: { x: { data: images([9, 0]) }, y: [9, 0] },
    });
  });

  test.each([
    [{ ...copy, 'train_2.bin': record(1).subarray(0, 3000) }, /train_2.bin is cut off/],
    [{ ...copy, 'test.bin': Buffer.of() }, /test.bin is cut off/],
    [{ ...copy, 'test.bin': record(10) }, /test.bin, row 1: expected 0 to 9 but found 10/],
    [{ 'cifar-10-binary.tar': archive.subarray(0, archive.length - 2000) }, /tar is cut off or damaged/],
    [{ 'cifar-10-binary.tar': archive.map((byte, at) => (at === 3 ? 0 : byte)) }, /tar is cut off or damaged/],
    [{ 'cifar-10-binary.tar': await tarOf(copy) }, /has no data_batch_1.bin/],
  ])('damage is refused (%#)', async (layout, message) => {
    expect(await refusalOf(() => load('cifar10', layout))).toMatch(message);
  });
});

test('a missing set is unavailable, but an unknown name or folder is bad input', async () => {
  const data = folderWith();
  expect(await reasonOf(loadNamedSet('sonar', { data }))).toMatch(/uci has no sonar.csv/);
  for (const [work, message] of [
    [() => loadNamedSet('constructor', { data }), /no data set named "constructor". The names are promoters, /],
    [() => loadNamedSet('sonar', { data: `${data}/absent` }), /`data` must name a folder/],
  ] as const) {
    expect(await refusalOf(work)).toMatch(message);
    await expect(work()).rejects.not.toBeInstanceOf(UnavailableError);
  }
});
