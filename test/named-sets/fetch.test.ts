import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test, vi } from 'vitest';
import { SOURCES } from '../../src/data/named/sources.ts';
import { type DownloadProgress, download } from '../../src/node/named-sets/download.ts';
import { loadNamedSet } from '../../src/node/named-sets/load.ts';
import { readData } from '../../src/node/read-data.ts';
import { sample } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { type Answer, filesIn, fixtures, mirrorOf, reasonOf, sonarData, tarOf, wdbcData } from './helpers.ts';

const redirect =
  (location: string): Answer =>
  (response) =>
    response.writeHead(302, { location }).end();
const halfOf =
  (text: string, then = (_: { destroy(): void }) => {}): Answer =>
  (response) =>
    response
      .writeHead(200, { 'content-length': text.length })
      .write(text.slice(0, text.length / 2), () => then(response));
const recordIn = (cache: string, path: string) => JSON.parse(readFileSync(`${cache}/${path}.record.json`, 'utf8'));

describe('a download', () => {
  test('follows a redirect, builds the set, and is not repeated', async () => {
    const options = await mirrorOf({ 'wdbc.data': redirect('/moved'), moved: wdbcData });
    const progress: DownloadProgress[] = [];
    const { train } = await loadNamedSet('wdbc', { ...options, onProgress: (step) => progress.push(step) });
    const expected = await readData(sample('wdbc'));
    expect(train.x).toMatchObject({ columns: (expected.x as { columns: object }).columns });
    expect(train.y).toEqual(expected.y?.map((label) => (label === 'malignant' ? 1 : -1)));
    expect(progress.at(-1)).toEqual({ file: 'wdbc.data', done: wdbcData.length, total: wdbcData.length });
    expect(recordIn(options.cache, 'uci/wdbc')).toMatchObject({ formatVersion: 1, verified: 'checksum' });
    expect((await loadNamedSet('wdbc', options)).train).toEqual(train);
    expect((await loadNamedSet('wdbc', { data: options.cache })).train).toEqual(train);
    expect(options.asked).toEqual(['/ml/machine-learning-databases/breast-cancer-wisconsin/wdbc.data', '/moved']);
  });

  test('resumes where its connection broke, after a server that was busy', async () => {
    const ranges = [];
    const third = Math.ceil(wdbcData.length / 3);
    const flaky: Answer = (response) => {
      if (ranges.push(response.req.headers.range) === 1) return response.writeHead(503).end();
      const start = Number(/\d+/.exec(response.req.headers.range ?? '0')[0]);
      const range = start > 0 ? { 'content-range': `bytes ${start}-${wdbcData.length - 1}/${wdbcData.length}` } : {};
      response.writeHead(start > 0 ? 206 : 200, { 'content-length': wdbcData.length - start, ...range });
      return response.write(wdbcData.slice(start, start + third), () => setTimeout(() => response.destroy(), 50));
    };
    expect((await loadNamedSet('wdbc', await mirrorOf({ 'wdbc.data': flaky }))).train.y).toHaveLength(569);
    expect(ranges.map((range) => range?.split('-')[0])).toEqual([
      undefined,
      undefined,
      `bytes=${third}`,
      `bytes=${2 * third}`,
    ]);
  });

  const large = Buffer.from(Uint8Array.from({ length: 3e6 }, (_, at) => at % 251));
  /** The first answer stops after 10 KB. The others give the rest in one burst, from `slip` bytes too early. */
  const interrupted =
    (stop, ranges, slip = 0): Answer =>
    (response) => {
      const { range, 'if-range': version } = response.req.headers;
      if (ranges.push(range && `${range} ${version}`) === 1)
        return response
          .writeHead(200, { 'content-length': large.length, etag: '"1"' })
          .write(large.subarray(0, 1e4), () => stop(response));
      if (!range) return response.end(large);
      const start = Number(/\d+/.exec(range)[0]) - slip;
      const headers = { 'content-range': `bytes ${start}-${large.length - 1}/${large.length}` };
      return response.writeHead(206, headers).end(large.subarray(start));
    };
  const cut = (response) => setTimeout(() => response.destroy(), 50);
  test.each([
    ['is cut', cut, 0, []],
    ['stalls', () => {}, 0, []],
    ['is cut, and gets the wrong part', cut, 7, [undefined]],
  ])('that %s after 10 KB ends with the whole file', async (_, stop, slip, further) => {
    const ranges = [];
    const { mirror } = await mirrorOf({ large: interrupted(stop, ranges, slip) });
    const { bytes } = await download(`${new URL(mirror).origin}/large`, 2 ** 24, { mirror, timeout: 1 });
    expect([large.equals(bytes), ranges]).toEqual([true, [undefined, 'bytes=10000- "1"', ...further]]);
  });

  test('is tried again where the server is silent at first', async () => {
    let times = 0;
    const options = await mirrorOf({ 'wdbc.data': (response) => times++ && response.end(wdbcData) });
    expect((await loadNamedSet('wdbc', { ...options, timeout: 1 })).train.y).toHaveLength(569);
  });

  test('asks HTTPS_PROXY=host:port for a tunnel in plain HTTP', async ({ onTestFinished }) => {
    const [server, tunnels] = [await mirrorOf({}), new Set()];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.add(url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void [vi.unstubAllEnvs(), proxy.close()]);
    for (const name of ['no_proxy', 'NO_PROXY', 'https_proxy']) vi.stubEnv(name, '');
    vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${proxy.address().port}`);
    const mirror = server.mirror.replace('http:', 'https:');
    expect(await reasonOf(loadNamedSet('wdbc', { ...server, mirror }))).toMatch(/403/);
    expect([...tunnels]).toEqual([new URL(mirror).host]);
  });

  test('starts afresh where the server cannot resume', async () => {
    let times = 0;
    const cutOnce: Answer = (response) =>
      times++ ? response.end(wdbcData) : halfOf(wdbcData, () => setTimeout(() => response.destroy(), 50))(response);
    expect((await loadNamedSet('wdbc', await mirrorOf({ 'wdbc.data': cutOnce }))).train.y).toHaveLength(569);
  });

  test('goes through the proxy that the environment names, unless no_proxy exempts the server', async ({
    onTestFinished,
  }) => {
    const [proxy, server] = [await mirrorOf({ 'wdbc.data': wdbcData }), await mirrorOf({})];
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('http_proxy', new URL(proxy.mirror).origin);
    expect(await reasonOf(loadNamedSet('wdbc', server))).toMatch(/404/);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    expect((await loadNamedSet('wdbc', server)).train.y).toHaveLength(569);
    expect(proxy.asked).toEqual([expect.stringMatching(/^http:\/\/127.0.0.1.*wdbc.data$/)]);
  });

  test("takes a table from UCI's archive where its first address fails", async () => {
    const zip = zipSync({ 'wdbc.names': new Uint8Array(1), 'wdbc.data': new TextEncoder().encode(wdbcData) });
    const options = await mirrorOf({ 'breast+cancer+wisconsin+diagnostic.zip': zip });
    expect((await loadNamedSet('wdbc', options)).train.y).toHaveLength(569);
    expect(options.asked[1]).toBe('/static/public/17/breast+cancer+wisconsin+diagnostic.zip');
    expect(JSON.stringify(SOURCES)).not.toContain('undefined');
  });

  const endless: Answer = (response) => {
    const more = (): unknown => response.write(Buffer.alloc(2 ** 20), (error) => error || more());
    more();
  };
  test.each<[string, Answer | undefined, RegExp]>([
    ['a missing file', undefined, /wdbc.data answered 404 \(Not Found\)/],
    ['a cut-off body', halfOf(wdbcData, (response) => response.destroy()), /wdbc.data was cut off/],
    ['missing rows', wdbcData.replace(/.*\n/, ''), /expected the shape 569 × 30 but found 568 × 30/],
    ['an empty body', '', /not the expected data/],
    ['a web page', '<html>Sign in</html>', /not the expected data.*wdbc.data, line 1: expected 32 cells but found 2/],
    ['a word for a number', wdbcData.replace('17.99', 'x'), /line 1, column 3: did not expect "x"/],
    ['an unknown class', wdbcData.replace(',M,', ',constructor,'), /line 1, column 2: did not expect "constructor"/],
    ['a changed label', wdbcData.replace(',M,', ',B,'), /expected 212 rows of class 1 but found 211/],
    ['a changed value', wdbcData.replace('17.99', '17.98'), /values do not have the expected checksum/],
    ['a redirect loop', redirect('wdbc.data'), /redirects more than 5 times/],
    ['a redirect to a local file', redirect('file:wdbc.data'), /not safe to follow/],
    [
      'a huge stated size',
      (response) => response.writeHead(200, { 'content-length': 2 ** 40 }).write('x'),
      /over 16 MB/,
    ],
    ['an endless body', endless, /over 16 MB/],
  ])('with %s is refused, and leaves no file', async (_, answer, message) => {
    const options = await mirrorOf(answer === undefined ? {} : { 'wdbc.data': answer });
    expect(await reasonOf(loadNamedSet('wdbc', options))).toMatch(message);
    expect(filesIn(options.cache)).toEqual([]);
  });

  test.each<[string, Answer]>([
    ['before its answer', () => {}],
    ['within its answer', halfOf(wdbcData)],
  ])('gives up on a server that stalls %s, and does not wait for it again', async (_, answer) => {
    const options = { ...(await mirrorOf({ 'wdbc.data': answer, 'sonar.all-data': sonarData })), timeout: 0.3 };
    for (const name of ['wdbc', 'sonar']) expect(await reasonOf(loadNamedSet(name, options))).toMatch(/stayed silent/);
    expect(options.asked).not.toContainEqual(expect.stringContaining('sonar'));
    expect(filesIn(options.cache)).toEqual([]);
  });

  test('says when the server is down, and never shows the password of the mirror', async () => {
    const options = await mirrorOf({});
    const mirror = options.mirror.replace('//', '//user:secret@');
    expect(await reasonOf(loadNamedSet('wdbc', { ...options, mirror }))).toMatch(
      /^http:\/\/127.0.0.1:\d+\/\S+ answered 404/,
    );
    await options.close();
    expect(await reasonOf(loadNamedSet('wdbc', { ...options, mirror }))).toMatch(
      /^127.0.0.1:\d+ cannot be reached: it refused/,
    );
  });

  test("ends with the signal's reason when it is aborted", async () => {
    const options = await mirrorOf({ 'wdbc.data': halfOf(wdbcData) });
    const [controller, reason] = [new AbortController(), new Error('enough')];
    const work = loadNamedSet('wdbc', {
      ...options,
      signal: controller.signal,
      onProgress: () => controller.abort(reason),
    });
    await expect(work).rejects.toBe(reason);
    expect(filesIn(options.cache)).toEqual([]);
  });

  test('with other values, where the checksum is unconfirmed, is kept with a notice on every load', async () => {
    const options = await mirrorOf({ 'sonar.all-data': sonarData.replace('0.0371', '0.0372') });
    await loadNamedSet('sonar', options);
    const notices: string[] = [];
    await loadNamedSet('sonar', { ...options, onNotice: (text) => notices.push(text) });
    expect(notices).toEqual([expect.stringMatching(/expected shape and class counts, but not every value/)]);
    expect(recordIn(options.cache, 'uci/sonar').verified).toBe('shape');
  });

  test('with the wrong MD5 is refused at each of its addresses', async () => {
    const options = await mirrorOf({ 'train-images-idx3-ubyte.gz': gzipSync('x'), 'cifar-10-binary.tar.gz': 'x' });
    for (const name of ['mnist', 'cifar10']) {
      expect(await reasonOf(loadNamedSet(name, options))).toMatch(
        /MD5 checksum \w+ but found 9dd4e461268c8034f5c8564e155c67a6/,
      );
    }
    expect(new Set(options.asked).size).toBe(4);
    expect(filesIn(options.cache)).toEqual([]);
  });

  test('of one archive gives both splits, at one width', async () => {
    const rows = (pairs: number, index: number) => `1 ${index}:1\n-1 1:1\n`.repeat(pairs);
    const archive = await tarOf({
      'example1/train.dat': `# words\n${rows(1000, 9947)}`,
      'example1/test.dat': rows(300, 2),
    });
    const options = await mirrorOf({ 'example1.tar.gz': gzipSync(archive) });
    const { train, test } = await loadNamedSet('reuters-acq', options);
    expect([...train.x.shape, ...(test?.x.shape ?? []), options.asked.length]).toEqual([2000, 9947, 600, 9947, 1]);
  });

  test('is not tried for a set that cannot be built, a copy, an unwritable cache or a bad mirror', async () => {
    const options = await mirrorOf({});
    expect(await reasonOf(loadNamedSet('isolet', options))).toMatch(/isolet cannot be built.*projection/);
    expect(await reasonOf(loadNamedSet('wdbc', { ...options, data: options.cache }))).toMatch(/has no wdbc.csv/);
    expect(await refusalOf(() => loadNamedSet('wdbc', { ...options, cache: sample('iris') }))).toMatch(/Cannot write/);
    expect(await refusalOf(() => loadNamedSet('wdbc', { ...options, mirror: 'here' }))).toMatch(/`mirror` .* "here"/);
    expect(options.asked).toEqual([]);
  });
});

describe('the cache', () => {
  test.each([
    ['a changed value', 'wdbc.csv', (text: string) => text.replace('17.99', '17.98')],
    ['a cut-off record', 'wdbc.record.json', (text: string) => text.slice(0, 50)],
    ['a record of no files', 'wdbc.record.json', (text: string) => JSON.stringify({ ...JSON.parse(text), files: [] })],
  ])('is fetched again after %s', async (_, file, damage) => {
    const options = await mirrorOf({ 'wdbc.data': wdbcData });
    const first = await loadNamedSet('wdbc', options);
    const path = `${options.cache}/uci/${file}`;
    writeFileSync(path, damage(readFileSync(path, 'utf8')));
    expect(await loadNamedSet('wdbc', options)).toEqual(first);
    expect(options.asked).toHaveLength(2);
  });

  test('survives two fetches at once', async () => {
    const options = await mirrorOf({ 'wdbc.data': wdbcData });
    const [one, other] = await Promise.all([loadNamedSet('wdbc', options), loadNamedSet('wdbc', options)]);
    expect(one).toEqual(other);
    expect(filesIn(options.cache)).toEqual(['wdbc.csv', 'wdbc.record.json']);
  });

  test('of version 1 is read, and a newer one refused', async () => {
    const options = await mirrorOf({});
    cpSync(`${fixtures}/v1`, options.cache, { recursive: true });
    expect((await loadNamedSet('fourclass', options)).train.y).toEqual([1, -1]);
    const newer = { ...recordIn(options.cache, 'uci/fourclass'), formatVersion: 2 };
    writeFileSync(`${options.cache}/uci/fourclass.record.json`, JSON.stringify(newer));
    expect(await refusalOf(() => loadNamedSet('fourclass', options))).toMatch(/written by a newer marginkit/);
  });
});
