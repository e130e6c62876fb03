import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import { InputError, optionError } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';
import { proxyFor } from './proxy.ts';
import { UnavailableError } from './unavailable.ts';

export interface DownloadProgress {
  file: string;
  /** Bytes so far. */
  done: number;
  /** Absent where the server does not say. */
  total?: number;
}

export interface DownloadOptions {
  /** An address that stands in for every publisher's origin. MARGINKIT_MIRROR by default. */
  mirror?: string;
  /** How many seconds a server may stay silent. 30 by default. */
  timeout?: number;
  signal?: AbortSignal;
  onProgress?: (progress: DownloadProgress) => void;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** How long a server that could not be reached is left alone, so that twenty sets do not wait for it in turn. */
const RETRY_MILLISECONDS = 60_000;
/** How often a download may fail in each way before it is given up. A try that adds to the file does not count. */
const MOST_FAILURES = { broken: 10, silent: 3, restarted: 3 };
const BROKEN = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const BUSY = [429, 500, 502, 503, 504];
const LONGEST_WAIT_SECONDS = 30;

const SILENCE = 'it stayed silent for too long';
const NETWORK_PROBLEMS: Readonly<Record<string, string>> = {
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name was not found',
  ECONNREFUSED: 'it refused the connection',
  ENETUNREACH: 'there is no route to it',
  EHOSTUNREACH: 'there is no route to it',
  ETIMEDOUT: SILENCE,
  UND_ERR_CONNECT_TIMEOUT: SILENCE,
  UND_ERR_HEADERS_TIMEOUT: SILENCE,
  UND_ERR_BODY_TIMEOUT: SILENCE,
};

const unreachable = new Map<string, { problem: string; until: number }>();

const isWeb = (url: URL): boolean => url.protocol === 'http:' || url.protocol === 'https:';

/** Without any password in it. */
const shown = (url: URL): string => url.origin + url.pathname;

class Refusal extends UnavailableError {
  /** How long a server that is only busy asks to be left alone, or 0. Undefined where asking again is no use. */
  readonly busySeconds: number | undefined;

  constructor(url: URL, { statusCode, headers }: Dispatcher.ResponseData) {
    super(`${shown(url)} answered ${statusCode} (${STATUS_CODES[statusCode] ?? 'unknown'}).`);
    const after = String(headers['retry-after']);
    const seconds = /^\d+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000 || 0;
    this.busySeconds = BUSY.includes(statusCode) ? Math.min(LONGEST_WAIT_SECONDS, seconds) : undefined;
  }
}

/** The mirror's address with no slash at its end, if there is one. */
export function checkedMirror({
  mirror = process.env.MARGINKIT_MIRROR || undefined,
}: DownloadOptions): string | undefined {
  if (mirror === undefined) return undefined;
  if (URL.canParse(mirror) && isWeb(new URL(mirror)) && !/[?#]/.test(mirror)) return mirror.replace(/\/+$/, '');
  throw optionError(
    `\`mirror\` (or MARGINKIT_MIRROR) must be an http or https address with no ? or #, but it is ${describeValue(mirror)}.`,
  );
}

/** A file of at most `limit` bytes, and the address that was asked for it. */
export async function download(
  address: string,
  limit: number,
  options: DownloadOptions,
): Promise<{ bytes: Uint8Array; from: string }> {
  const { origin, pathname } = new URL(address);
  const server = checkedMirror(options) ?? origin;
  const url = new URL(server + pathname);
  const proxy = proxyFor(url);
  const through = proxy ? `, through the proxy ${proxy.host},` : '';
  const cannotReach = (problem: string): UnavailableError =>
    new UnavailableError(
      `${url.host}${through} cannot be reached: ${problem}. Check the connection, or use \`mirror\` or \`data\`.`,
    );
  const earlier = unreachable.get(server);
  if (earlier && Date.now() < earlier.until) throw cannotReach(earlier.problem);
  try {
    return { bytes: await receive(url, limit, options), from: shown(url) };
  } catch (cause) {
    options.signal?.throwIfAborted();
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === undefined || cause instanceof InputError) throw cause;
    const problem = NETWORK_PROBLEMS[code];
    if (!problem) {
      const fault = BROKEN.includes(code) ? 'was cut off. Try again' : `failed: ${message.trim()}`;
      throw new UnavailableError(`The download of ${shown(url)} ${fault}.`, { cause });
    }
    unreachable.set(server, { problem, until: Date.now() + RETRY_MILLISECONDS });
    throw cannotReach(problem);
  }
}

/** What has come so far, over one connection or several. */
interface Received {
  chunks: Buffer[];
  done: number;
  total?: number;
  /** Tells the server which version of the file the rest must be of. */
  version?: string;
}

/** After a break or a silence, it asks for the bytes that are still missing. */
async function receive(url: URL, limit: number, options: DownloadOptions): Promise<Uint8Array> {
  let received: Received = { chunks: [], done: 0 };
  const failures = { broken: 0, silent: 0, restarted: 0 };
  for (;;) {
    const agents: Dispatcher[] = [];
    let [before, seconds] = [received.done, 0.1 * 1.3 ** failures.broken];
    try {
      const { done, version } = received;
      const rest = done > 0 ? { range: `bytes=${done}-`, ...(version && { 'if-range': version }) } : {};
      const response = await follow(url, rest, options, agents);
      if (response.statusCode === 200) {
        if (done > 0) failures.restarted++;
        [received, before] = [startOf(response), 0];
      } else if (!String(response.headers['content-range']).startsWith(`bytes ${done}-`)) {
        received = { chunks: [], done: 0 };
        throw cutOff();
      }
      await readInto(received, url, response, limit, options);
      if (received.done < (received.total ?? 0)) throw cutOff();
      return Buffer.concat(received.chunks);
    } catch (error) {
      const { code = '', busySeconds } = error as { code?: string; busySeconds?: number };
      const isSilent = NETWORK_PROBLEMS[code] === SILENCE;
      if (!isSilent && !BROKEN.includes(code) && busySeconds === undefined) throw error;
      const way = isSilent ? 'silent' : 'broken';
      if (received.done <= before) failures[way]++;
      if (failures[way] >= MOST_FAILURES[way] || failures.restarted >= MOST_FAILURES.restarted) throw error;
      seconds = Math.max(seconds, busySeconds ?? 0);
    } finally {
      await Promise.all(agents.map((agent) => agent.destroy()));
    }
    await sleep(1000 * seconds, undefined, { signal: options.signal });
  }
}

const cutOff = (): Error => Object.assign(new Error('The answer lacks a part of the file.'), { code: BROKEN[0] });

function startOf({ headers }: Dispatcher.ResponseData): Received {
  // A weak tag does not promise the same bytes, and servers refuse it here.
  const version = [headers.etag, headers['last-modified']].find(
    (tag) => typeof tag === 'string' && !tag.startsWith('W/'),
  );
  return { chunks: [], done: 0, total: Number(headers['content-length']) || undefined, version: version as string };
}

async function readInto(
  received: Received,
  url: URL,
  { body }: Dispatcher.ResponseData,
  limit: number,
  options: DownloadOptions,
): Promise<void> {
  const [file, { total }] = [url.pathname.split('/').at(-1) ?? '', received];
  function checkSize(size: number): void {
    if (size > limit)
      throw new UnavailableError(`${shown(url)} is over ${limit / 2 ** 20} MB, so it is not the expected file.`);
  }
  checkSize(total ?? 0);
  for await (const chunk of body) {
    received.done += chunk.length;
    checkSize(received.done);
    received.chunks.push(chunk);
    options.onProgress?.({ file, done: received.done, total });
  }
}

async function follow(
  first: URL,
  wanted: Record<string, string | undefined>,
  options: DownloadOptions,
  agents: Dispatcher[],
): Promise<Dispatcher.ResponseData> {
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await ask(url, wanted, options, agents);
    // A body that is left unread fails when its agent is destroyed.
    response.body.on('error', () => {});
    const { statusCode, headers } = response;
    if (statusCode === 200 || (statusCode === 206 && wanted.range)) return response;
    const { location } = headers;
    if (!REDIRECTS.includes(statusCode) || typeof location !== 'string') throw new Refusal(url, response);
    const next: URL | undefined = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (next?.protocol !== 'https:' && next?.protocol !== url.protocol) {
      throw new UnavailableError(`${shown(url)} redirects to ${describeValue(location)}, which is not safe to follow.`);
    }
    url = next;
  }
  throw new UnavailableError(`${shown(first)} redirects more than ${MAX_REDIRECTS} times.`);
}

/** Not `fetch`, which unzips a .gz file that a server labels as encoded, and so spoils its checksum. */
async function ask(
  url: URL,
  wanted: Record<string, string | undefined>,
  { signal, timeout = 30 }: DownloadOptions,
  agents: Dispatcher[],
): Promise<Dispatcher.ResponseData> {
  const { Agent, ProxyAgent, request } = await import('./http-client.ts');
  const patience = { connectTimeout: 1000 * timeout, headersTimeout: 1000 * timeout, bodyTimeout: 1000 * timeout };
  const uri = proxyFor(url)?.href;
  const agent = uri ? new ProxyAgent({ ...patience, uri, proxyTunnel: false }) : new Agent(patience);
  agents.push(agent);
  const user = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const headers = {
    ...wanted,
    'user-agent': 'marginkit',
    ...(url.username && { authorization: `Basic ${Buffer.from(user).toString('base64')}` }),
  };
  return request(url, { ...patience, dispatcher: agent, headers, signal });
}
