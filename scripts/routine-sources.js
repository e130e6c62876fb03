import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const computeFolder = join(root, 'src/compute');

/**
 * @param {string} folder
 * @returns {Record<string, string>} The C files, by name.
 */
const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(join(computeFolder, folder))
      .sort()
      .map((name) => [name, readFileSync(join(computeFolder, folder, name), 'utf8')]),
  );

/** @param {string} struct */
const fieldsOf = (struct) => [...struct.matchAll(/^ {2}field (.*);/gm)].flatMap((match) => match[1].split(', '));

/**
 * A folder of routines, which becomes a WebAssembly module of its own.
 * @param {string} name
 * @param {number[]} precisions In bits.
 * @param {Record<string, Record<string, string>>} borrowed The files that it includes from other folders.
 */
function group(name, precisions, borrowed = {}) {
  const files = filesIn(name);
  const structs = [
    ...Object.values(files)
      .join('')
      .matchAll(/typedef struct \{([^}]*)\} (\w+);/g),
  ];
  // Each .c file is one routine, with the fields of its job in order.
  const routines = Object.entries(files)
    .filter(([file]) => file.endsWith('.c'))
    .map(([file, text]) => {
      const jobType = /^ROUTINE\(\w+, (\w+)\)/m.exec(text)?.[1];
      const struct = structs.find((match) => match[2] === jobType)?.[1] ?? text;
      return { name: file.slice(0, -2), fields: fieldsOf(struct) };
    });
  // A record is a struct of fields too, which a job points to.
  const records = Object.fromEntries(
    structs.filter((match) => match[2].endsWith('Record')).map((match) => [match[2], fieldsOf(match[1])]),
  );
  // One translation unit compiles faster than each routine alone.
  const unit = routines.map((routine) => `#include "${name}/${routine.name}.c"\n`).join('');
  return { name, precisions, routines, records, unit, folders: { ...borrowed, [name]: files } };
}

/** @param {...string} names */
const ofRoutines = (...names) => ({
  routines: Object.fromEntries(names.map((name) => [name, filesIn('routines')[name]])),
});

/** In the order in which the add-on numbers their routines. */
export const groups = [
  group('routines', [32, 64]),
  group('net-routines', [32], ofRoutines('simd.h')),
  // Its loops over whole numbers are left to the compiler to vectorise.
  { ...group('tree-routines', [32], ofRoutines('simd.h', 'kernel_function.h')), flags: ['-O3'] },
];

/**
 * The number that the add-on gives to a group's first routine.
 * @param {(typeof groups)[number]} group
 */
export const firstRoutineOf = (group) =>
  groups
    .slice(0, groups.indexOf(group))
    .reduce((count, each) => count + each.routines.length * each.precisions.length, 0);

/**
 * Tells whether a built file is up to date.
 * @param {unknown} sources The routines that it is built from.
 * @param {...string} files What else it depends on.
 * @returns {string}
 */
export function fingerprint(sources, ...files) {
  const texts = files.map((file) => readFileSync(join(root, file), 'utf8'));
  return createHash('sha256')
    .update(JSON.stringify([sources, texts]))
    .digest('hex');
}
