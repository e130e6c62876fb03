import { type Browser, chromium, firefox } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { CHROMIUM_NAMES, findProgram, lacks } from '../support/programs.ts';

/** Firefox would fetch settings of its own. Without names or a proxy, it reaches only the tests' servers. */
const OFFLINE = { 'network.dns.disabled': true, 'network.proxy.type': 0 };

const BROWSERS = {
  Chromium: { type: chromium, programs: CHROMIUM_NAMES, options: { args: ['--disable-gpu'] } },
  // This channel speaks WebDriver BiDi, so it drives Firefox as it is shipped. Playwright stays at 1.63, since
  // from 1.65 on it opens every page with a command that Firefox ESR 153 lacks.
  Firefox: {
    type: firefox,
    programs: ['firefox-esr', 'firefox'],
    options: { channel: 'moz-firefox', firefoxUserPrefs: OFFLINE },
  },
};

/** The same suite for each browser. */
export function describeInBrowsers(title: string, suite: (open: ReturnType<typeof useBrowser>) => void) {
  for (const [name, { programs }] of Object.entries(BROWSERS))
    describe.skipIf(lacks(...programs))(`${title}, in ${name}`, () => suite(useBrowser(name)));
}

/** A browser for the calling suite. Gives the function that opens a page, on which nothing may go wrong unseen. */
export function useBrowser(name: string) {
  const { type, programs, options } = BROWSERS[name];
  let browser: Browser;
  beforeAll(async () => {
    browser = await type.launch({ executablePath: findProgram(...programs), ...options });
  });
  afterAll(() => browser?.close());
  return async (url: string, { allowed = /$^/ } = {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^(data:,|(blob:)?http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults.filter((fault) => !allowed.test(fault))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}
