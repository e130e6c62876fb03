import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { gzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import { preview } from 'vite';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { summarizeMargins, train } from '../../src/index.ts';
import { PRESETS } from '../../src/playground/scene.ts';
import { sample } from '../support/data.ts';
import { CLI, cli, root, startNode } from '../support/processes.ts';
import { describeInBrowsers } from './browsers.ts';

const server = startNode([CLI, 'playground', '--json'], { timeout: 0 });
const { url } = JSON.parse((await once(server.child.stdout, 'data'))[0]);
afterAll(() => void server.child.kill('SIGKILL'));

const settled = (page: Page) => page.waitForSelector('#panels[aria-busy=false]', { state: 'attached' });
const points = (page: Page) => page.locator('#svm .points circle').count();

/** What each model's panel shows, once it is up to date. */
async function panels(page: Page) {
  await settled(page);
  const panel = async (id: string) => ({
    boundary: await page.getAttribute(`#${id} .boundary path`, 'd'),
    bars: await page.innerHTML(`#${id} .bars`),
    figures: (await page.innerText(`#${id} .figures-line`)).replace(/, \d+\sms/, ''),
    moved: Number.parseFloat((await page.textContent(`#${id} .moved`)) ?? ''),
  });
  return { svm: await panel('svm'), ldm: await panel('ldm') };
}

async function clickAt(page: Page, across: number, down: number) {
  // Each answer draws the plane anew.
  await settled(page);
  const { x, y, width, height } = await page.locator('#ldm .frame').boundingBox();
  await page.mouse.click(x + across * width, y + down * height);
}

async function drop(page: Page, name: string, text: string) {
  await page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, text],
  );
  await settled(page);
  await page.waitForSelector(`#message:has-text(${JSON.stringify(name)})`);
}

describeInBrowsers('the playground', (open) => {
  test('shows the margins that Node gives, with or without isolation', async () => {
    const plain = await preview({
      configFile: false,
      logLevel: 'error',
      build: { outDir: `${root}dist/playground` },
      preview: { host: '127.0.0.1', port: 0 },
    });
    onTestFinished(() => plain.close());
    const rows = PRESETS['two clouds'].points;
    const data = { x: rows.map(({ x, y }) => [x, y]), y: rows.map(({ side }) => side) };
    const model = await train(data, { C: 128, gamma: 1 / 8, varianceWeight: 1, meanWeight: 1 / 16, scale: 'none' });
    for (const address of [url, plain.resolvedUrls.local[0]]) {
      const page = await open(address);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(address === url);
      const mean = Number(/mean ([\d.]+)/.exec((await panels(page)).ldm.figures)[1]);
      const summary = summarizeMargins(model.margins(data));
      expect(mean).toBeCloseTo(summary.mean / Math.sqrt(summary.mean ** 2 + summary.variance), 2);
    }
  });

  test('each slider moves the models that it belongs to, and at λ = 0 LDM is the SVM', async () => {
    const page = await open(url);
    let before = await panels(page);
    for (const [id, power, movesSvm] of [
      ['C', -2, true],
      ['gamma', 3, true],
      ['varianceWeight', -9, false],
      ['meanWeight', -9, false],
    ]) {
      await page.fill(`#${id}`, String(power));
      const after = await panels(page);
      expect([after.ldm.boundary === before.ldm.boundary, after.ldm.bars === before.ldm.bars]).toEqual([false, false]);
      expect(after.svm.boundary !== before.svm.boundary).toBe(movesSvm);
      before = after;
    }
    expect(before.ldm).toEqual(before.svm);
  });

  test('an outlier moves the SVM more than LDM, and Undo takes it back', async () => {
    const page = await open(url);
    const first = await panels(page);
    await page.click('#outlier');
    const { svm, ldm } = await panels(page);
    expect([await points(page), svm.moved > 1.5 * ldm.moved]).toEqual([121, true]);
    await page.click('#undo');
    expect(await panels(page)).toEqual(first);
  });

  test('clicks add and remove points where they fall', async () => {
    const page = await open(url);
    await page.selectOption('#preset', { label: 'none' });
    await page.selectOption('#kernel', 'linear');
    await clickAt(page, 0.25, 0.5);
    expect(await page.innerText('#message')).toContain('both classes');
    await page.check('[name=tool][value="1"]');
    await clickAt(page, 0.75, 0.5);
    await settled(page);
    const [frame, blue, orangeSide] = await Promise.all(
      ['.frame', '.points circle', '.boundary path'].map((name) => page.locator(`#svm ${name}`).first().boundingBox()),
    );
    expect((blue.x + blue.width / 2 - frame.x) / frame.width).toBeCloseTo(0.25, 1);
    expect((orangeSide.x - frame.x) / frame.width).toBeCloseTo(0.5, 1);
    await page.check('[name=tool][value=remove]');
    await clickAt(page, 0.75, 0.5);
    expect(await points(page)).toBe(1);
  });

  test('the keyboard alone adds and removes points', async () => {
    const page = await open(url);
    await settled(page);
    await page.focus('#auto .plane');
    for (const key of ['Shift+ArrowLeft', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
    await settled(page);
    expect(await points(page)).toBe(121);
    await page.focus('[name=tool][value="0"]');
    await page.keyboard.press('ArrowUp');
    await page.focus('#svm .plane');
    for (const key of ['Enter', 'Space']) await page.keyboard.press(key);
    await settled(page);
    expect(await points(page)).toBe(119);
  });

  test('on a phone the plane in use is on the first screen and stays in view, as does an error', async () => {
    const page = await open(url);
    await page.setViewportSize({ width: 390, height: 720 });
    await settled(page);
    /** Whether its top and its bottom are on the screen, with nothing over them. */
    const isSeen = (selector: string) =>
      page.$eval(selector, (element) => {
        const { x, width, top, bottom } = element.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(x + width / 2, y)));
      });
    expect([await isSeen('#ldm .plane'), await isSeen('#meanWeight')]).toEqual([true, true]);
    await page.check('[name=shown][value=svm]');
    await page.fill('#C', '2');
    expect([await isSeen('#svm .plane'), await isSeen('#C')]).toEqual([true, true]);
    await page.focus('#preset');
    await drop(page, 'words.csv', 'a,b\nx,y\nz,w\n');
    expect(await Promise.all(['#svm .plane', '#preset', '#message'].map(isSeen))).toEqual([true, true, true]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });

  test('an added point keeps its class under another Class, and can still be undone', async () => {
    const page = await open(url);
    await drop(page, 'iris.csv', readFileSync(sample('iris'), 'utf8'));
    const blue = () => page.locator('#svm .points circle[fill="#4269d0"]').count();
    await page.selectOption('#class', { index: 0 });
    await clickAt(page, 0.5, 0.5);
    const counts = [await blue()];
    for (const index of [2, 0]) {
      await page.selectOption('#class', { index });
      counts.push(await blue(), await points(page));
    }
    await page.click('#undo');
    expect([...counts, await blue(), await points(page)]).toEqual([51, 50, 151, 51, 151, 50, 150]);
  });

  test("a click shows at once and each model as it ends, and no answer hides a bad file's error", async () => {
    const page = await open(url);
    await drop(page, 'wdbc.csv', readFileSync(sample('wdbc'), 'utf8'));
    const seen = await page.evaluate(async () => {
      const find = (selector) => document.querySelector(selector);
      const state = () => [
        document.querySelectorAll('#auto .points circle').length,
        document.querySelectorAll('section[aria-busy=true]').length,
      ];
      find('#outlier').click();
      const states = [state()];
      await new Promise((resolve) =>
        new MutationObserver(() => {
          states.push(state());
          if (find('#panels').ariaBusy === 'false') resolve(0);
        }).observe(find('#panels'), { attributeFilter: ['aria-busy'] }),
      );
      return states;
    });
    expect(seen).toEqual([3, 2, 1, 0].map((working) => [570, working]));
    await page.click('#outlier');
    await drop(page, 'words.csv', 'a,b\nx,y\nz,w\n');
    expect([await page.innerText('#message'), await points(page)]).toEqual([
      expect.stringContaining('two columns'),
      571,
    ]);
  });

  test('a gzipped table opens on its commonest class, has its rarest, and keeps added points', async () => {
    const page = await open(url);
    const lines = Array.from(
      { length: 20_000 },
      (_, row) => `${-122.41 + (row % 97) / 5000},${row % 89},${row < 5 ? 'rare' : 'usual'}`,
    );
    const buffer = gzipSync(`longitude,b,label\n${lines.join('\n')}`);
    await page.setInputFiles('#file', { name: 'places.csv.gz', mimeType: 'application/gzip', buffer });
    await page.waitForSelector('#message:has-text("a sample of 1000")');
    await settled(page);
    const ticks = await page.locator('#svm .plane [aria-label="x-axis tick label"] text').allTextContents();
    expect([
      await page.innerText('#class-0'),
      await page.locator('#svm .points circle[fill="#e8890c"]').count(),
    ]).toEqual(['usual', 5]);
    expect([ticks.length > 1, new Set(ticks).size]).toEqual([true, ticks.length]);
    await clickAt(page, 0.5, 0.5);
    await page.selectOption('#class', { label: 'rare' });
    expect(await points(page)).toBe(1001);
  });

  test('a dropped table is drawn by the chosen columns, its text stays text, and a bad one is explained', async () => {
    const page = await open(url);
    await drop(page, 'iris.csv', readFileSync(sample('iris'), 'utf8'));
    const first = await panels(page);
    await page.selectOption('#up', { index: 3 });
    expect([await points(page), (await panels(page)).ldm.boundary === first.ldm.boundary]).toEqual([150, false]);
    await drop(page, '<u>.csv', '<u>a</u>;b;label\n1,5;2;<u>x\n2,5;;<u>x\n3,5;1;y\n4,5;5;y\n');
    expect(await page.innerText('#message')).toBe('<u>.csv: 4 rows, less 1 with a missing value.');
    expect([await page.innerText('#class-0'), await page.locator('u').count()]).toEqual(['<u>x', 0]);
    await drop(page, 'words.csv', 'a,b\nx,y\nz,w\n');
    expect([await page.innerText('#message.problem'), await points(page)]).toEqual([
      expect.stringContaining('two columns of numbers'),
      3,
    ]);
  });
});

test('the server gives only its own files, on loopback, and ends at Ctrl-C', async () => {
  const { hostname, port } = new URL(url);
  const statusOf = async (path: string) =>
    (await once(get({ hostname, port, path }), 'response'))[0].resume().statusCode;
  expect(hostname).toBe('127.0.0.1');
  expect(await Promise.all(['/?a', '/main.js', '/../cli.js', '/%2e%2e/cli.js'].map(statusOf))).toEqual([
    200, 200, 404, 404,
  ]);
  expect(await cli(['playground', '--port', port])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use'),
  });
  server.child.kill('SIGINT');
  expect((await server.ended).status).toBe(130);
});
