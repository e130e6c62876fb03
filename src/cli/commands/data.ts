import { type Command, InvalidArgumentError } from 'commander';
import type { FetchOutcome } from '../../node/named-sets/overview.ts';
import { addCommonFlags, type CommonFlags, toNumber } from '../flags.ts';
import { table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & { cache?: string; mirror?: string; timeout?: number };

const STATUS_WORDS = { cached: 'cached', fetchable: 'can be fetched', local: 'needs a copy (--data)' };
const VERIFIED_WORDS = { checksum: 'verified by checksum', shape: 'verified by shape and class counts' };

function secondsFlag(text: string): number {
  if (toNumber(text) > 0 && toNumber(text) <= 3600) return toNumber(text);
  throw new InvalidArgumentError('Expected a number of seconds above 0, and at most 3600.');
}

async function list(session: Session, flags: Flags): Promise<void> {
  const { cacheFolder } = await import('../../node/named-sets/cache.ts');
  const { listSets } = await import('../../node/named-sets/overview.ts');
  const cache = cacheFolder(flags.cache);
  const sets = await listSets(cache);
  await session.finish({ cache, sets }, () => [
    ...table([
      ['name', 'group', 'rows', 'test rows', 'features', 'classes', 'status'],
      ...sets.map(({ name, group, rows, testRows, features, classes, status }) =>
        [name, group, rows, testRows || '-', features, classes, STATUS_WORDS[status]].map(String),
      ),
    ]),
    `The cache is ${cache}`,
  ]);
}

async function fetch(session: Session, names: string[], flags: Flags): Promise<void> {
  const { setsNamed } = await import('../../data/named/names.ts');
  const { cacheFolder } = await import('../../node/named-sets/cache.ts');
  const { fetchSets } = await import('../../node/named-sets/overview.ts');
  const { signal, onNotice, onProgress } = session.options;
  const cache = cacheFolder(flags.cache);
  const sets = await fetchSets(new Set(names.flatMap(setsNamed)), {
    cache,
    mirror: flags.mirror,
    timeout: flags.timeout,
    signal,
    onNotice,
    onProgress: ({ file, done, total }) => onProgress?.({ stage: file, fraction: total ? done / total : 0 }),
  });
  const detail = (set: FetchOutcome): string => ('reason' in set ? set.reason : VERIFIED_WORDS[set.verified]);
  await session.finish({ cache, sets }, () => [
    ...table(sets.map((set) => [set.name, set.status, detail(set)])),
    `The cache is ${cache}`,
  ]);
  // A group is complete without the sets that nobody can fetch.
  const missed = ({ name, status }: FetchOutcome): boolean =>
    status === 'failed' || (status === 'skipped' && names.includes(name));
  if (sets.some(missed)) process.exitCode = 1;
}

function addSharedFlags(command: Command, examples: string[]): Command {
  command.option(
    '--cache <folder>',
    "where downloads are kept (default: MARGINKIT_CACHE, else the user's cache folder)",
  );
  return addCommonFlags(command, examples);
}

export function addData(program: Command): void {
  const data = program.command('data').description('list and download the public data sets that the studies use');
  addSharedFlags(data.command('list').description('each set, its size, and whether it is in the cache'), [
    'data list',
  ]).action((flags: Flags) => withSession(flags, (session) => list(session, flags)));
  const fetching = data
    .command('fetch')
    .description('download sets from their publishers, build them and verify them')
    .argument('<names...>', 'names from data list, a group (uci, images, libsvm), or all')
    .option('--mirror <url>', "an address that stands in for the publishers' (default: MARGINKIT_MIRROR)")
    .option('--timeout <seconds>', 'how long a server may stay silent (default: 30)', secondsFlag);
  addSharedFlags(fetching, ['data fetch uci', 'data fetch mnist sonar --cache data']).action(
    (names: string[], flags: Flags) => withSession(flags, (session) => fetch(session, names, flags)),
  );
  data.addHelpText('after', '\nExamples:\n  marginkit data list\n  marginkit data fetch uci');
}
