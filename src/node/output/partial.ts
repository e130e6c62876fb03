import { readdir, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { crc32 } from '../../base/crc32.ts';

// A file is written under a hidden name beside its target. That name says which target it is for and who writes it,
// so that a later write can clear up after a process that was killed, and leave alone one that is still at work.

/** Another machine's process cannot be asked whether it lives, and a process id may be used again. */
const LONGEST_PAUSE_MILLISECONDS = 600_000;

/** Hashed, since the target's own name may be as long as a name can be. */
const tagOf = (name: string): string => String(crc32(Buffer.from(name)));

export const partialBeside = (target: string): string =>
  join(
    dirname(target),
    `.${tagOf(basename(target))}.${tagOf(hostname())}.${process.pid}.${crypto.randomUUID()}.partial`,
  );

function hasEnded(pid: number, changed: number): boolean {
  // In a container every run may have the same id.
  if (pid === process.pid) return changed < Date.now() - 1000 * process.uptime();
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes what killed processes left of these targets. What cannot be listed or removed stays, since the write is done. */
export async function removeAbandoned(targets: readonly string[]): Promise<void> {
  for (const folder of new Set(targets.map((target) => dirname(target)))) {
    const tags = targets.filter((target) => dirname(target) === folder).map((target) => tagOf(basename(target)));
    for (const name of await readdir(folder).catch(() => [])) {
      const [, tag, host, pid] = /^\.(\w+)\.(\w+)\.(\d+)\.[\w-]+\.partial$/.exec(name) ?? [];
      if (!tags.includes(tag)) continue;
      const path = join(folder, name);
      const { ctimeMs: changed = Date.now() } = (await stat(path).catch(() => undefined)) ?? {};
      const isAbandoned =
        Date.now() - changed > LONGEST_PAUSE_MILLISECONDS ||
        (host === tagOf(hostname()) && hasEnded(Number(pid), changed));
      if (isAbandoned) await rm(path).catch(() => {});
    }
  }
}
