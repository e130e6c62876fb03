import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build, preview } from 'vite';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { train } from '../../src/index.ts';
import { ISOLATION } from '../../src/node/serve-folder.ts';
import { blobs } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { root } from '../support/processes.ts';
import { describeInBrowsers } from './browsers.ts';

const folder = temporaryFolder();
const common = { root: folder.root, configFile: false, logLevel: 'error' } as const;
const NO_WORKERS = { ...ISOLATION, 'Content-Security-Policy': "worker-src 'none'" };
const data = blobs(1200, 2, { width: 30 });
const probe = data.x.slice(0, 50);

/** A page that puts these of the package's exports in `marginkit`. */
async function buildPage(name: string, exports: string) {
  const script = `import { ${exports} } from 'marginkit'; window.marginkit = { ${exports} };`;
  const input = folder.write(`${name}.html`, `<link rel="icon" href="data:,"><script type="module">${script}</script>`);
  await build({ ...common, build: { outDir: name, rolldownOptions: { input, external: /^@tensorflow/ } } });
}

async function serve(name: string, headers = {}) {
  const server = await preview({
    ...common,
    build: { outDir: name },
    preview: { host: '127.0.0.1', port: 0, headers },
  });
  onTestFinished(() => server.close());
  return `${server.resolvedUrls.local[0]}${name}.html`;
}

let model: Awaited<ReturnType<typeof train>>;
beforeAll(async () => {
  mkdirSync(folder.path('node_modules'));
  symlinkSync(root, folder.path('node_modules/marginkit'), 'junction');
  await buildPage('training', 'train, tune');
  await buildPage('predicting', 'loadModel');
  model = await train(data);
});

describeInBrowsers('bundled by Vite', (open) => {
  test('a page trains between its own turns, to the same model whether or not it may use threads', async () => {
    const outcomes = [];
    for (const headers of [{}, ISOLATION, NO_WORKERS]) {
      const page = await open(await serve('training', headers), { allowed: /worker-src/ });
      const outcome = await page.evaluate(
        async ([data, probe]) => {
          let turns = 0;
          setInterval(() => turns++, 1);
          const model = await marginkit.train(data, {}, { threads: 2 });
          const paused = turns > 1;
          const aborted = await marginkit.tune(data, {}, { signal: AbortSignal.timeout(50) }).catch(({ name }) => name);
          return { paused, aborted, scores: model.scores(probe) };
        },
        [JSON.parse(JSON.stringify(data)), probe],
      );
      expect(page.workers().length > 0).toBe(headers === ISOLATION);
      outcomes.push(outcome);
    }
    // The engines round differently, so their trees part ways at the first close choice of a split.
    const chances = (scores) => scores.map((score) => 1 / (1 + Math.exp(-score)));
    expectClose(chances(outcomes[0].scores), chances(model.scores(probe)), 0.05);
    expect(outcomes).toEqual(Array(3).fill({ paused: true, aborted: 'TimeoutError', scores: outcomes[0].scores }));
  });

  test('a page that only predicts loads under 170 KB gzipped, and needs no leave to compile WebAssembly', async () => {
    const page = await open(await serve('predicting', { 'Content-Security-Policy': "script-src 'self'" }), {
      allowed: /script-src/,
    });
    const { labels, loaded } = await page.evaluate(
      async ([stored, probe]) => ({
        labels: (await marginkit.loadModel(stored)).predict(probe),
        loaded: [location.href, ...performance.getEntriesByType('resource').map(({ name }) => name)],
      }),
      [JSON.stringify(model), probe],
    );
    const sizes = loaded.map((url) => gzipSync(readFileSync(folder.path(`predicting${new URL(url).pathname}`))).length);
    expect([labels, sizes.length > 1]).toEqual([model.predict(probe), true]);
    expect(sizes.reduce((total, size) => total + size)).toBeLessThan(170_000);
  });
});
