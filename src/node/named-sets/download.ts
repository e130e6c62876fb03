import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { InputError, optionError } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';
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
const NETWORK_PROBLEMS: Readonly<Record<string, string>> = {
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name was not found',
  ECONNREFUSED: 'it refused the connection',
  ENETUNREACH: 'there is no route to it',
  EHOSTUNREACH: 'there is no route to it',
  ETIMEDOUT: 'it stayed silent for too long',
};

const unreachable = new Map<string, { problem: string; until: number }>();

const isWeb = (url: URL): boolean => url.protocol === 'http:' || url.protocol === 'https:';

/** Without any password in it. */
const shown = (url: URL): string => url.origin + url.pathname;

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
  const cannotReach = (problem: string): UnavailableError =>
    new UnavailableError(
      `${url.host} cannot be reached: ${problem}. Check the connection, or use \`mirror\` or \`data\`.`,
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
      const fault = code === 'ECONNRESET' ? 'was cut off. Try again' : `failed: ${message.trim()}`;
      throw new UnavailableError(`The download of ${shown(url)} ${fault}.`, { cause });
    }
    unreachable.set(server, { problem, until: Date.now() + RETRY_MILLISECONDS });
    throw cannotReach(problem);
  }
}

async function receive(url: URL, limit: number, options: DownloadOptions): Promise<Uint8Array> {
  const response = await follow(url, options);
  const file = url.pathname.split('/').at(-1) ?? '';
  const total = Number(response.headers['content-length']) || undefined;
  const chunks: Buffer[] = [];
  let done = 0;
  function checkSize(size: number): void {
    if (size <= limit) return;
    response.destroy();
    throw new UnavailableError(`${shown(url)} is over ${limit / 2 ** 20} MB, so it is not the expected file.`);
  }
  checkSize(total ?? 0);
  for await (const chunk of response) {
    done += chunk.length;
    checkSize(done);
    chunks.push(chunk);
    options.onProgress?.({ file, done, total });
  }
  return Buffer.concat(chunks);
}

async function follow(first: URL, options: DownloadOptions): Promise<IncomingMessage> {
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await ask(url, options);
    const {
      statusCode = 0,
      headers: { location },
    } = response;
    if (statusCode === 200) return response;
    response.destroy();
    if (!REDIRECTS.includes(statusCode) || location === undefined) {
      throw new UnavailableError(
        `${shown(url)} answered ${statusCode} (${http.STATUS_CODES[statusCode] ?? 'unknown'}).`,
      );
    }
    const next: URL | undefined = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (next?.protocol !== 'https:' && next?.protocol !== url.protocol) {
      throw new UnavailableError(`${shown(url)} redirects to ${describeValue(location)}, which is not safe to follow.`);
    }
    url = next;
  }
  throw new UnavailableError(`${shown(first)} redirects more than ${MAX_REDIRECTS} times.`);
}

/** Not `fetch`, which unzips a .gz file that a server labels as encoded, and so spoils its checksum. */
function ask(url: URL, { signal, timeout = 30 }: DownloadOptions): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const settings = { signal, agent: false, timeout: 1000 * timeout, headers: { 'user-agent': 'marginkit' } };
    const request = (url.protocol === 'https:' ? https : http).get(url, settings, (answer) => {
      response = answer;
      resolve(answer);
    });
    request.on('error', reject);
    request.on('timeout', () =>
      (response ?? request).destroy(Object.assign(new Error('silent'), { code: 'ETIMEDOUT' })),
    );
  });
}
