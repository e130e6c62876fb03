import { rmSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs';
import { build } from 'esbuild';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { Allocator } from '../../src/compute/allocator.ts';
import { Heap } from '../../src/compute/heap.ts';
import { adamStep, zeroMoments } from '../../src/deep/adam.ts';
import { architectureOf } from '../../src/deep/architectures.ts';
import { CPU_BACKEND, registerCpuBackend, setCpuThreads } from '../../src/deep/cpu/backend.ts';
import { lossOf } from '../../src/deep/losses.ts';
import { createNetwork, initialWeights, lossAndGradients } from '../../src/deep/network.ts';
import { root, startNode } from '../support/processes.ts';

registerCpuBackend(tf);
Object.assign(tf.findBackend('cpu'), { firstUse: false });
const { memory } = tf.findBackend(CPU_BACKEND).device;
beforeEach(() => tf.setBackend(CPU_BACKEND));

const adam = (inputs) =>
  tf.engine().runKernel('MarginkitAdam', inputs, { rate: 0.001, beta1: 0.9, beta2: 0.999, epsilon: 1e-8 });

test('registering twice changes nothing and prints nothing', () => {
  const warned = vi.spyOn(console, 'warn');
  const backend = tf.findBackend(CPU_BACKEND);
  registerCpuBackend(tf);
  tf.tensor([1]).dispose();
  expect(tf.findBackend(CPU_BACKEND)).toBe(backend);
  expect(warned).not.toHaveBeenCalled();
});

test('arrays in use never overlap, and freeing them all leaves one gap', () => {
  const allocator = new Allocator(new Heap());
  const check = (moves) => {
    const live = [];
    for (const [mark, [length, victim]] of moves.entries()) {
      live.push({ mark, array: allocator.allocate(length).fill(mark) });
      if (victim < live.length) allocator.free(live.splice(victim, 1)[0].array);
    }
    expect(live.every(({ mark, array }) => array.every((value) => value === mark))).toBe(true);
    for (const { array } of live) allocator.free(array);
    const { reservedBytes } = allocator;
    allocator.free(allocator.allocate(reservedBytes / 4));
    expect([allocator.usedBytes, allocator.reservedBytes]).toEqual([0, reservedBytes]);
  };
  fc.assert(fc.property(fc.array(fc.tuple(fc.nat(200), fc.nat(12)), { minLength: 30 }), check), { seed: 5 });
});

test('values that were read, sliced or moved outlive their tensor', () => {
  const sum = tf.add([1, 2, 3, 4], 1);
  const [read, slice, moved] = [sum.dataSync(), tf.slice(sum, 1, 2), tf.step(tf.sub(sum, 3))];
  sum.dispose();
  tf.add([7, 7, 7, 7], 1).dispose();
  tf.setBackend('cpu');
  const negated = tf.neg(moved);
  expect([[...read], slice.arraySync(), negated.arraySync()]).toEqual([
    [2, 3, 4, 5],
    [3, 4],
    [-0, -0, -1, -1],
  ]);
  tf.dispose([slice, moved, negated]);
});

test.each(['fc-128-32', 'mnist-cnn', 'cifar-cnn'])('%s: the heap stops growing, and is left empty', (name) => {
  const architecture = architectureOf(name, [8, 8, 3], 2);
  const [used, { numTensors, numDataBuffers }] = [memory.usedBytes, tf.memory()];
  const network = createNetwork(tf, architecture, initialWeights(architecture, 1));
  const moments = zeroMoments(tf, network.weights);
  const batch = { inputs: tf.randomUniform([2, 192], 0, 1, 'float32', 1), labels: tf.eye(2), seed: 1 };
  const reserved = Array.from({ length: 12 }, () => {
    const { loss, gradients } = lossAndGradients(tf, network, lossOf('halfway'), batch);
    adamStep(tf, network.weights, gradients, moments, 0.001);
    tf.dispose([loss, gradients]);
    return memory.reservedBytes;
  });
  tf.dispose([network.weights, moments.first, moments.second, batch.inputs, batch.labels]);
  expect(reserved.at(-1)).toBe(reserved[3]);
  expect(memory.usedBytes).toBe(used);
  expect(tf.memory()).toMatchObject({ numTensors, numDataBuffers });
});

test('a tensor that cannot fit is refused, and the backend goes on working', () => {
  const used = memory.usedBytes;
  const huge = () => tf.tidy(() => tf.add(tf.ones([40_000, 1]), tf.ones([1, 40_000])));
  expect(huge).toThrow(InputError);
  expect(huge).toThrow(/6104 MB does not fit .* smaller batches/);
  expect(memory.usedBytes).toBe(used);
  expect(tf.tidy(() => tf.add(1, 2).arraySync())).toBe(3);
});

test("Adam's moments decay to zero without becoming denormal, and the caller's arrays stay as they were", () => {
  tf.tidy(() => {
    const values = Float32Array.of(1e-3, 1.2e-38);
    const [weights, first, second] = [0, 1, 2].map(() => tf.tensor(values));
    adam({ weights, first, second, gradient: tf.zeros([2]) });
    expect([first.dataSync()[1], second.dataSync()[1]]).toEqual([0, 0]);
    expect(values).toEqual(Float32Array.of(1e-3, 1.2e-38));
  });
});

test('Adam refuses moments that are one tensor or of another size', () => {
  tf.tidy(() => {
    const [weights, gradient, first] = [0, 1, 2].map(() => tf.ones([3]));
    expect(() => adam({ weights, gradient, first, second: first.clone() })).toThrow(InputError);
    expect(() => adam({ weights, gradient, first, second: tf.ones([2]) })).toThrow(InputError);
  });
});

test('a wrong number of threads is refused', () => {
  expect(() => setCpuThreads(0)).toThrow(InputError);
});

test('threads help a synchronous call inside a worker, change no bit, and let the process end', async () => {
  // Inside the package, where `#platform` resolves.
  const outfile = `${root}build/cpu-threads-${process.pid}.js`;
  await build({
    ...{ entryPoints: [`${root}test/deep/cpu-threads.ts`], outfile, bundle: true },
    ...{ format: 'esm', platform: 'node', packages: 'external', external: ['#platform'] },
  });
  const { status, stdout, stderr } = await startNode([outfile]).ended;
  rmSync(outfile);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({ same: true, helped: true });
});
