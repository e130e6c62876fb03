import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { InputError, optionError } from '../base/errors.ts';
import { PREFIX } from './protocol.ts';

export type BullMq = typeof import('bullmq');

export interface Connection {
  bullmq: BullMq;
  /** It reconnects for ever, and holds its commands meanwhile. */
  redis: Redis;
  /** The URL without its password, for messages. */
  address: string;
  /** Ends this connection and those that BullMQ made from it, at once, whatever their state. */
  close(): void;
}

const CONNECT_MILLISECONDS = 5000;
const RETRY_MILLISECONDS = 500;

function parseAddress(url: string): URL {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname || !/^rediss?:$/.test(parsed.protocol) || !/^(\/\d*)?$/.test(parsed.pathname)) {
    throw optionError('`queue`: expected an address such as redis://host:6379, or rediss://host:6379/2 for TLS.');
  }
  return parsed;
}

/** A server that holds several certificates needs the name that is asked for, which TLS forbids to be an address. */
function tlsOf({ protocol, hostname }: URL): { servername?: string } | undefined {
  if (protocol !== 'rediss:') return undefined;
  return isIP(hostname.replace(/^\[|\]$/g, '')) ? {} : { servername: hostname };
}

async function loadPackages(): Promise<[BullMq, typeof Redis]> {
  try {
    return [await import('bullmq'), (await import('ioredis')).Redis];
  } catch (cause) {
    throw new InputError('A queue needs BullMQ, which did not load. Install it with: npm install bullmq ioredis', {
      cause,
    });
  }
}

/** Connects, or says within seconds why it cannot. */
export async function connect(url: string): Promise<Connection> {
  const parsed = parseAddress(url);
  const address = `${parsed.protocol}//${parsed.host}${parsed.pathname}`;
  const [bullmq, Client] = await loadPackages();
  const redis = new Client(parsed.href, {
    tls: tlsOf(parsed),
    password: process.env.MARGINKIT_REDIS_PASSWORD,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MILLISECONDS,
    // Without it, closing a connection that is already lost keeps the process alive for two seconds.
    disconnectTimeout: 0,
  });
  const all = [redis];
  const duplicate = redis.duplicate.bind(redis);
  redis.duplicate = ((options) => all[all.push(duplicate(options) as Redis) - 1]) as Redis['duplicate'];
  const close = (): void => {
    for (const each of all) each.disconnect();
  };
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(reject, CONNECT_MILLISECONDS, new Error(`no answer in ${CONNECT_MILLISECONDS / 1000} s`));
      // This also hears all later errors, of which reconnecting takes care.
      redis.on('error', reject);
      // A cluster refuses two keys in one command, as it would every step of the queue.
      redis.exists(`${PREFIX}:a`, `${PREFIX}:b`).then(resolve, reject);
    });
    return { bullmq, redis, address, close };
  } catch (cause) {
    close();
    const { code, message } = cause as NodeJS.ErrnoException;
    if (/^(CROSSSLOT|CLUSTERDOWN|MOVED)/.test(message)) {
      throw optionError(`\`queue\`: ${address} is a Redis Cluster, which cannot hold the queue. Use a single server.`, {
        cause,
      });
    }
    const remedy = /^(NOAUTH|WRONGPASS)/.test(message)
      ? 'Give its password in the address or in MARGINKIT_REDIS_PASSWORD.'
      : 'Check the address, and that redis-server runs there.';
    const reason = (code ?? message).replace(/\.$/, '');
    throw optionError(`\`queue\`: cannot reach Redis at ${address} (${reason}). ${remedy}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}
