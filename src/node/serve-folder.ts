import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import { extname, join } from 'node:path';
import { optionError } from '../base/errors.ts';

export const LOOPBACK = '127.0.0.1';

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
/** These isolate the page from other origins, which lets it use threads. */
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Serves a flat folder's files on loopback. They are read once, here, so no request ever names a path on the disk. */
export async function serveFolder(folder: string, port: number): Promise<Server> {
  const files = new Map<string, Buffer>();
  for (const name of await readdir(folder)) files.set(`/${name}`, await readFile(join(folder, name)));
  const server = createServer(({ method, url = '' }, response) => {
    const path = url.split('?')[0].replace(/^\/$/, '/index.html');
    const content = files.get(path);
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    if (!content) return response.writeHead(404).end('Not found');
    const type = `${TYPES[extname(path)] ?? 'text/plain'}; charset=utf-8`;
    return response.writeHead(200, { ...ISOLATION, 'Content-Type': type, 'Cache-Control': 'no-cache' }).end(content);
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${cause.code})`;
    throw optionError(`\`port\`: ${port} ${problem}. Choose another, or leave it out.`, { cause });
  });
  return server;
}
