import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Where the first of these programs is on the PATH. */
export const findProgram = (...names: string[]) =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

/** Whether to skip the tests that need a program. Under `.ci/run`, which installs them all, none may be skipped. */
export const lacks = (...names: string[]) => !findProgram(...names) && !process.env.MARGINKIT_SKIP_NOTHING;
