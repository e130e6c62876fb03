import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import type { Spec, train } from '../../src/index.ts';
import { ISOLATION } from '../../src/node/serve-folder.ts';
import { CHROMIUM_NAMES, findProgram } from '../../test/support/programs.ts';
import { THREADS } from '../processes.ts';
import * as show from '../table.ts';

const CASES: [title: string, spec: Spec, rows: number, width: number][] = [
  ['RBF SVM', { model: 'svm' }, 10_000, 50],
  ['RBF LDM', { model: 'ldm' }, 10_000, 50],
  ['RBF SVM', { model: 'svm' }, 10_000, 784],
  ['Linear SVM', { model: 'svm', kernel: 'linear' }, 100_000, 20],
  ['AdaBoost', { model: 'adaboost' }, 10_000, 50],
  ['Net', { model: 'net', epochs: 5 }, 10_000, 784],
];

/** It runs in the page, so it can use nothing from around it. */
async function fitInPage([spec, rows, width, threads]: readonly [Spec, number, number, number]): Promise<number[]> {
  const y = Array.from({ length: rows }, (_, row) => row % 2);
  const data = Float32Array.from({ length: rows * width }, (_, at) => {
    const noise = (Math.sin(at) * 43758.5453) % 1;
    return noise + (y[Math.floor(at / width)] * 2) / Math.sqrt(width);
  });
  const start = performance.now();
  let [last, longest] = [start, 0];
  const tick = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  setInterval(tick);
  await (globalThis as unknown as { train: typeof train }).train({ x: { data, shape: [rows, width] }, y }, spec, {
    threads,
  });
  tick();
  return [(last - start) / 1000, longest];
}

export async function benchBrowser(): Promise<void> {
  const executablePath = findProgram(...CHROMIUM_NAMES);
  if (!executablePath) return console.log('Skipping the browser: Chromium is not installed.');
  const stdin = { contents: "import { train } from 'marginkit'; globalThis.train = train;", resolveDir: '.' };
  const [script] = buildSync({ stdin, bundle: true, write: false, logLevel: 'error' }).outputFiles;
  const server = createServer(({ url }, response) =>
    response.writeHead(200, url === '/isolated' ? ISOLATION : {}).end('<!doctype html>'),
  ).listen(0, '127.0.0.1');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const headings = ['Model', 'Data', 'Plain s', 'Isolated s', 'Speed-up', 'Longest freeze ms, plain', 'Isolated'];
  const row = show.startTable(`Training on a page's own thread, in Chromium ${browser.version()}`, headings);
  for (const [title, spec, rows, width] of CASES) {
    const results: number[][] = [];
    for (const path of ['plain', 'isolated']) {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`);
      await page.addScriptTag({ content: script.text });
      results.push(await page.evaluate(fitInPage, [spec, rows, width, THREADS] as const));
      await page.close();
    }
    const [[plain, pause], [isolated, isolatedPause]] = results;
    row(
      title,
      `${rows} × ${width}`,
      show.seconds(plain),
      show.seconds(isolated),
      show.ratio(plain, isolated),
      show.whole(pause),
      show.whole(isolatedPause),
    );
  }
  await browser.close();
  server.close();
}
