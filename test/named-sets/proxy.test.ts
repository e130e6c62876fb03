import { expect, test } from 'vitest';
import { proxyFor } from '../../src/node/named-sets/proxy.ts';

// Nothing here connects: these are only read.
test.each([
  [{ HTTPS_PROXY: 'proxy.test:3128' }, 'http://proxy.test:3128/'],
  [{ HTTPS_PROXY: 'me:secret@proxy.test' }, 'http://me:secret@proxy.test:1080/'],
  [{ https_proxy: 'https://first.test', HTTPS_PROXY: 'second.test:1' }, 'https://first.test/'],
  [{ https_proxy: '', ALL_PROXY: '[::1]:8/' }, 'http://[::1]:8/'],
  [{ http_proxy: 'proxy.test:3128' }, undefined],
])('under %o, an https address goes through %s', (environment, proxy) => {
  expect(proxyFor(new URL('https://mirror.example.test/a'), environment)?.href).toBe(proxy);
});

test.each([
  ['example.test', 'mirror.example.test', true],
  ['.example.test', 'example.test', true],
  ['other.test, Example.Test.', 'mirror.example.test.', true],
  ['*.example.test', 'mirror.example.test', true],
  ['*', 'example.test', true],
  ['example.test:443', 'example.test', true],
  ['example.test:8080', 'example.test', false],
  ['ample.test', 'example.test', false],
  ['mirror.example.test', 'example.test', false],
  ['127.0.0.0/8', '127.0.3.4', true],
  ['127.0.0.0/24', '127.0.3.4', false],
  ['127.0.0.1/99,127.0.0.1/x,0.1', '127.0.0.1', false],
  ['0:0::1', '[::1]', true],
  ['[::1]:443', '[::1]', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, isExempt) => {
  expect(proxyFor(new URL(`https://${host}`), { NO_PROXY, HTTPS_PROXY: 'proxy.test:1' }) === undefined).toBe(isExempt);
});

test.each(['socks5://me:secret@proxy.test:1', 'a b'])(
  'the proxy %s is refused by the name of its variable',
  (ALL_PROXY) => {
    expect(() => proxyFor(new URL('https://example.test'), { ALL_PROXY })).toThrow(
      /^ALL_PROXY is not the address(?!.*secret)/,
    );
  },
);
