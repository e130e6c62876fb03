import { expect, test, vi } from 'vitest';
import { platform } from '#platform';
import { engine } from '../../src/compute/engine.ts';
import { train } from '../../src/index.ts';
import { blobs } from '../support/data.ts';

test.runIf(process.env.MARGINKIT_ENGINE)('MARGINKIT_ENGINE picks the engine', () => {
  expect(engine().name).toBe(process.env.MARGINKIT_ENGINE);
});

test('a small problem starts no worker, and a large one does', async () => {
  const started = vi.spyOn(platform, 'startThread');
  await train(blobs(500), { model: 'ldm' }, { threads: 2 });
  expect(started).not.toHaveBeenCalled();
  await train(blobs(4000), { model: 'ldm' }, { threads: 2 });
  expect(started).toHaveBeenCalledOnce();
});

test.each([
  { model: 'svm', width: 4, classes: 2 },
  { model: 'svm', width: 160, classes: 3 },
  { model: 'ldm', width: 160, classes: 2 },
] as const)(
  '$model on $width columns and $classes classes is the same whatever the threads and the cache',
  async ({ model, width, classes }) => {
    const data = blobs(2700, classes, { width });
    const results = [];
    for (const resources of [{ threads: 1 }, { threads: 3 }, { threads: 2, memory: 16 }]) {
      const trained = await train(data, { model }, resources);
      results.push(await trained.scoresAsync(data.x.slice(0, 200), resources));
    }
    expect(results[1]).toEqual(results[0]);
    expect(results[2]).toEqual(results[0]);
  },
);
