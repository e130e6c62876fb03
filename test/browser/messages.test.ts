import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../../src/index.ts';
import { sample, shareEqual } from '../support/data.ts';
import { CLI, startNode } from '../support/processes.ts';
import { describeInBrowsers } from './browsers.ts';

const server = startNode([CLI, 'playground', '--json'], { timeout: 0 });
const { url } = JSON.parse((await once(server.child.stdout, 'data'))[0]);
afterAll(() => void server.child.kill('SIGKILL'));

const lines = readFileSync(sample('messages'), 'utf8').trim().split('\n').slice(1);
const labelOf = new Map(lines.map((line) => [line.replace(/,\w+$/, '').replaceAll('"', ''), line.split(',').at(-1)]));
const settled = (page) => page.waitForSelector('main[aria-busy=false] #work:not([hidden])');

/** What a click on a button would save. */
async function downloaded(page, button: string): Promise<string> {
  await page.evaluate(() => {
    globalThis.saved = new Promise((resolve) => {
      URL.createObjectURL = (blob) => {
        resolve(blob.text());
        return '';
      };
      HTMLAnchorElement.prototype.click = () => {};
    });
  });
  await page.click(button);
  return page.evaluate(() => globalThis.saved);
}

describeInBrowsers('labelling messages', (open) => {
  test('goes from pasted text, by way of a rising accuracy, to a model and its labels', async () => {
    const page = await open(new URL('messages.html', url).href);
    await page.fill('#pasted', [...labelOf.keys()].join('\n'));
    await page.click('#start');
    for (let done = 0; done < 42; done++) {
      await settled(page);
      await page.fill('#cards li:first-child input', labelOf.get(await page.textContent('#cards li:first-child p')));
      await page.keyboard.press('Enter');
    }
    await settled(page);
    expect(await page.textContent('#progress')).toMatch(/^42 of 60 messages labelled.* of the 14 that are held out/);
    const heights = await page.$$eval('#curve circle', (dots) => dots.map((dot) => -dot.getAttribute('cy')));
    expect(heights.at(-1)).toBeGreaterThan(heights[0]);
    const model = await loadModel(await downloaded(page, '#save-model'));
    expect(shareEqual(model.predict([...labelOf.keys()]), [...labelOf.values()])).toBeGreaterThan(0.85);
    expect((await downloaded(page, '#save-labels')).match(/,(account|billing|delivery)\r?$/gm)).toHaveLength(42);
  });

  test('takes the labels that a file has, and shows text as text', async () => {
    const page = await open(new URL('messages.html', url).href);
    const text = ['id,message,label', ...lines.map((line, at) => `${at},${line}`), '60,<b>Is it paid?</b>,'].join('\n');
    await page.evaluate((content) => {
      const [input, transfer] = [document.querySelector('#file'), new DataTransfer()];
      transfer.items.add(new File([content], 'inbox.csv'));
      input.files = transfer.files;
      input.dispatchEvent(new Event('change'));
    }, text);
    await settled(page);
    expect(await page.locator('#cards p').allTextContents()).toEqual(['<b>Is it paid?</b>']);
    expect(await page.textContent('#progress')).toMatch(/^60 of 61/);
  });
});
