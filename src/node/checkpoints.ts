import { readFile } from 'node:fs/promises';
import type { CheckpointStore } from '../model/options.ts';
import { writeError } from './output/errors.ts';
import { KINDS } from './output/kinds.ts';
import { checkDestination, writeOutputs } from './output/write.ts';

/**
 * Keeps a net's training state in a file that only its owner can read, for `train`'s `checkpoint` option. The file is
 * replaced by rename, so a run that is killed at any moment leaves a whole one.
 */
export function checkpointFile(path: string): CheckpointStore {
  return {
    name: path,
    async read() {
      // Training says what is wrong with a file that is not this run's checkpoint.
      await checkDestination({ path, kind: KINDS.any }, {});
      const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) =>
        cause.code === 'ENOENT' ? undefined : Promise.reject(writeError(path, cause)),
      );
      return bytes?.length ? bytes : undefined;
    },
    write: (content) => writeOutputs([{ path, kind: KINDS.checkpoint, content }], { ownerOnly: true }),
  };
}
