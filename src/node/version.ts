import { createRequire } from 'node:module';

/** A hash of `src`, set by the build. */
declare const SOURCE_HASH: string;

export const packageVersion = (): string => createRequire(import.meta.url)('marginkit/package.json').version;

/** Such as 0.2.0+3f9a1c0b77de. Other code may give other results, whatever its number. */
export const exactVersion = (): string => `${packageVersion()}+${SOURCE_HASH}`;
