import { BlockList, isIP } from 'node:net';
import { optionError } from '../../base/errors.ts';

type Environment = Readonly<Record<string, string | undefined>>;

const bare = (host: string): string => host.replace(/^\[|\]$|\.$/g, '');

/** An entry of NO_PROXY is a name with all the names under it, an IP address, or a network such as 10.0.0.0/8. */
function exempts(entry: string, url: URL): boolean {
  const [, written = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const [host, [name, bits]] = [bare(url.hostname), bare(written).split('/')];
  const version = isIP(host);
  if (name === '*') return true;
  if (!version) return `.${host}`.endsWith(`.${name.replace(/^\*?\.?/, '')}`);
  const [family, most] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(name) !== version || !/^\d+$/.test(bits ?? '0') || Number(bits) > most) return false;
  const network = new BlockList();
  network.addSubnet(name, Number(bits ?? most), family);
  return network.check(host, family);
}

/** The proxy that the environment names for an address, read as curl reads it. */
export function proxyFor(url: URL, environment: Environment = process.env): URL | undefined {
  const firstSet = (...names: string[]): string | undefined =>
    names.flatMap((name) => [name, name.toUpperCase()]).find((name) => environment[name]);
  const exempt = environment[firstSet('no_proxy') ?? '']?.toLowerCase().match(/[^\s,]+/g) ?? [];
  const variable = firstSet(`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy');
  if (!variable || exempt.some((entry) => exempts(entry, url))) return undefined;
  const given = (environment[variable] as string).trim().replace(/\/$/, '');
  // Without a scheme it speaks plain HTTP, whatever it carries, and without a port too it listens on 1080.
  const address = given.includes('://') ? given : `http://${given}${/:\d+$/.test(given) ? '' : ':1080'}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw optionError(`${variable} is not the address of an HTTP proxy, such as http://proxy:3128. Correct it.`);
}
