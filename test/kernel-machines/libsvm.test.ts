import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { blobs, shareEqual } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';

// It installs process handlers that would hide a test's errors.
const handlers = ['uncaughtException', 'unhandledRejection'].map((name) => [name, process.listeners(name)] as const);
const SVM = createRequire(import.meta.url)('libsvm-js/asm');
for (const [name, before] of handlers) {
  for (const listener of process.listeners(name)) if (!before.includes(listener)) process.off(name, listener);
}

const KERNELS = { linear: '0', poly: '1', rbf: '2', sigmoid: '3' };

test.each([
  { kernel: 'rbf', rows: 1500, classes: 2 },
  { kernel: 'rbf', rows: 400, classes: 4 },
  { kernel: 'linear', rows: 400, classes: 3 },
  { kernel: 'poly', rows: 200, classes: 2 },
  { kernel: 'sigmoid', rows: 200, classes: 2 },
] as const)("the SVM has LIBSVM's intercepts and labels: %j", async ({ kernel, rows, classes }) => {
  const [data, unseen] = [blobs(rows, classes), blobs(500, classes, { seed: 2 })];
  const shape = { gamma: kernel === 'sigmoid' ? 0.05 : 0.5, degree: 3, coef0: kernel === 'poly' ? 1 : 0 };
  const peer = new SVM({ ...shape, kernel: KERNELS[kernel], cost: 2, weight: { 0: 3 }, tolerance: 1e-6, quiet: true });
  peer.train(
    data.x,
    data.y.map((label) => label.charCodeAt(0) - 97),
  );
  const { gamma, coef0 } = shape;
  const ours = await train(data, {
    ...{ linear: {}, rbf: { gamma }, sigmoid: { gamma, coef0 }, poly: shape }[kernel],
    model: 'svm',
    kernel,
    C: 2,
    classWeight: { a: 3 },
    scale: 'none',
    tol: 1e-9,
  });

  expectClose(ours.intercepts, /^rho (.*)/m.exec(peer.serializeModel())[1].split(' ').map(Number), 1e-3);
  expect(
    shareEqual(
      ours.predict(unseen.x),
      peer.predict(unseen.x).map((index) => 'abcd'[index]),
    ),
  ).toBe(1);
});
