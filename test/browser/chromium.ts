import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { CHROMIUM_NAMES, findProgram, lacks } from '../support/programs.ts';

export const lacksChromium = lacks(...CHROMIUM_NAMES);

/** A browser for the calling suite. Gives the function that opens a page, on which nothing may go wrong unseen. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram(...CHROMIUM_NAMES), args: ['--disable-gpu'] });
  });
  afterAll(() => browser?.close());
  return async (url: string, { allowed = /$^/ } = {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults.filter((fault) => !allowed.test(fault))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}
