import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const kernelFolder = join(root, 'src/compute/kernels');

/** @type {Record<string, string>} The C files, by name. */
export const sources = Object.fromEntries(
  readdirSync(kernelFolder)
    .sort()
    .map((name) => [name, readFileSync(join(kernelFolder, name), 'utf8')]),
);

/** @type {{ name: string, fields: string[] }[]} Each .c file is one kernel, with the fields of its job in order. */
export const kernels = Object.entries(sources)
  .filter(([file]) => file.endsWith('.c'))
  .map(([file, text]) => ({
    name: file.slice(0, -2),
    fields: [...text.matchAll(/^ {2}field (.*);/gm)].flatMap((match) => match[1].split(', ')),
  }));

/** All kernels as one translation unit, which compiles faster than each alone. */
export const allKernels = kernels.map(({ name }) => `#include "${name}.c"\n`).join('');

/**
 * Tells whether a built file is up to date.
 * @param {...string} files What else the build depends on, beside the kernels.
 * @returns {string}
 */
export function fingerprint(...files) {
  const texts = files.map((file) => readFileSync(join(root, file), 'utf8'));
  return createHash('sha256')
    .update(JSON.stringify([sources, texts]))
    .digest('hex');
}
