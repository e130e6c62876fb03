import { once } from 'node:events';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { addCommonFlags, type CommonFlags, toNumber } from '../flags.ts';
import { interruption, type Session, withSession } from '../session.ts';

type Flags = CommonFlags & { port?: number };

function portFlag(text: string): number {
  const port = toNumber(text);
  if (Number.isInteger(port) && port >= 0 && port < 2 ** 16) return port;
  throw new InvalidArgumentError('Expected a whole number from 0 to 65535.');
}

async function run(session: Session, { port = 0 }: Flags): Promise<void> {
  const { LOOPBACK, serveFolder } = await import('../../node/serve-folder.ts');
  const server = await serveFolder(dirname(createRequire(import.meta.url).resolve('#playground')), port);
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  await session.finish({ url }, () => [`The playground is at ${url} for this machine only. Ctrl-C stops it.`]);
  await once(interruption.signal, 'abort');
  server.close().closeAllConnections();
}

export function addPlayground(program: Command): void {
  const command = program
    .command('playground')
    .description('serve a page on which SVM and LDM train as you click points and move their settings')
    .option('--port <n>', 'the port, on 127.0.0.1 (default: any free one)', portFlag);
  addCommonFlags(command, ['playground', 'playground --port 8080']).action((flags: Flags) =>
    withSession(flags, (session) => run(session, flags)),
  );
}
