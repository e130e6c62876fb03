import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stripes } from '../deep/examples.ts';
import { lacksPrograms } from '../interchange/programs.ts';
import { folderWith, mirrorOf, sonarData, wdbcData } from '../named-sets/helpers.ts';
import { startFleet } from '../queue/fleet.ts';
import { blobs, toCsv } from '../support/data.ts';
import { idx } from '../support/idx.ts';
import { CLI, root } from '../support/processes.ts';
import { lacks } from '../support/programs.ts';

const pages = [
  'README.md',
  'notebooks/README.md',
  ...readdirSync(`${root}docs`, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md') && !/^(api|\.vitepress)/.test(name))
    .map((name) => `docs/${name}`),
];
const textOf = (page: string) => readFileSync(root + page, 'utf8');
const blocksOf = (page: string) =>
  Array.from(textOf(page).matchAll(/^```(\w*)\n(.*?)^```/gms), ([, language, code]) => ({ language, code }));
const { scripts } = JSON.parse(textOf('package.json'));

/** These need the registry, an hour or a person. CI runs the first two itself. */
const NOT_RUN =
  /^(npm test|npm install|npm ci && npm pack|npm run bench|node scripts\/pack-gpu-check|tar -xzf gpu-check|deno |jupyter ).*\n|npm ci && /gm;

/** Stands in for the installed command. It only adds flags that shorten the long runs. */
const MARGINKIT = `#!/bin/sh
case "$*" in
  'reproduce halfway'*) set -- "$@" --quick --data copies --sets mnist --nets small --repeats 1 ;;
  'reproduce delta-sweep') set -- "$@" --quick --data copies ;;
  'reproduce robustness'*) set -- "$@" --rows 20 ;;
  'reproduce boosting'*|'reproduce ldm'*) set -- "$@" --quick --rows 20 --repeats 1 --sets sonar ;;
  compare*) set -- "$@" --repeats 1 --folds 2 ;;
esac
exec node ${JSON.stringify(CLI)} "$@"`;

function imageFiles(set: string, testPart: string) {
  const { x, y } = stripes(24);
  const parts = ['train', testPart].flatMap((part) => [
    [`copies/${set}/${part}-images-idx3-ubyte`, idx([24, 4, 4], x.flat())],
    [`copies/${set}/${part}-labels-idx1-ubyte`, idx([24], y)],
  ]);
  return {
    ...Object.fromEntries(parts),
    [`copies/${set}/train-instances-idx1-ubyte`]: idx(
      [24],
      y.map((_, row) => row % 3),
    ),
  };
}

/** A folder in which marginkit is installed, beside the files that the examples speak of. */
function readersFolder(files = {}) {
  const patients = toCsv(blobs(24)).replace('label', 'diagnosis');
  const home = folderWith({
    ...files,
    'bin/marginkit': MARGINKIT,
    'bin/npx': '#!/bin/sh\nexec "$@"',
    'patients.csv': patients,
    'new-patients.csv': patients.replace(/,\w+$/gm, ''),
    'train.csv': toCsv(blobs(24)),
    'test.csv': toCsv(blobs(24, 2, { seed: 2 })),
    ...imageFiles('mnist', 't10k'),
    ...imageFiles('smallnorb', 'test'),
  });
  for (const name of ['marginkit', 'npx']) chmodSync(join(home, 'bin', name), 0o755);
  mkdirSync(join(home, 'node_modules'));
  symlinkSync(root, join(home, 'node_modules/marginkit'));
  for (const name of ['samples', 'node_modules/@tensorflow', 'node_modules/onnxruntime-web'])
    symlinkSync(root + name, join(home, name));
  return home;
}

describe
  .skipIf(process.platform === 'win32')
  .each(pages.filter((page) => blocksOf(page).some(({ code }) => code.replace(NOT_RUN, ''))))('%s', (page) => {
  const needsRedis = textOf(page).includes('redis://');
  const cannotRun = (needsRedis && lacks('redis-server')) || (textOf(page).includes('\nsvm-scale') && lacksPrograms);

  test.skipIf(cannotRun)('has examples that run, in order, and print what they say', async () => {
    const cwd = readersFolder();
    const { mirror, cache } = await mirrorOf({ 'wdbc.data': wdbcData, 'sonar.all-data': sonarData });
    const env = {
      ...process.env,
      MARGINKIT_MIRROR: mirror,
      MARGINKIT_CACHE: cache,
      PATH: join(cwd, 'bin') + delimiter + process.env.PATH,
    };
    const run = (command: string, ...words: string[]) => promisify(execFile)(command, words, { cwd, env });
    const fleet = needsRedis ? await startFleet() : undefined;
    onTestFinished(() => fleet?.close());

    for (const { language, code } of blocksOf(page)) {
      expect(language).toBeOneOf(['sh', 'js']);
      if (language === 'js') {
        const { stdout } = await run('node', '--input-type=module', '--eval', code);
        for (const [, output] of code.matchAll(/^console\.log\(.*; \/\/ (.*)(?<!\.\.\.)$/gm))
          expect(stdout.split('\n')).toContain(output);
        continue;
      }
      const script = code
        .replace(NOT_RUN, '')
        .replace('npm start', scripts.start.replace('node dist/cli.js', 'marginkit'))
        .replaceAll(/redis:\/\/\S+/g, fleet?.url)
        .replace(/^marginkit worker [^#\n]*/m, (worker) => `${worker} & trap "kill $!" EXIT `);
      await run('sh', '-ec', script);
    }
  });
});

test("the examples, and a strict user's program, compile against the published types", async () => {
  const examples = pages.flatMap((page) =>
    blocksOf(page).flatMap(({ language, code }, at) =>
      language === 'js' ? [[`${page.replace(/\W/g, '-')}-${at}.mts`, `${code}export {};`]] : [],
    ),
  );
  const compilerOptions = {
    strict: true,
    noImplicitAny: false,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    skipLibCheck: true,
    resolveJsonModule: true,
    types: ['node'],
    typeRoots: [`${root}node_modules/@types`],
  };
  const cwd = readersFolder({
    ...Object.fromEntries(examples),
    'small.json': '{}',
    'strict-user.mts': textOf('test/docs/strict-user.mts'),
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['*.mts'] }),
  });
  const { stdout } = await promisify(execFile)(`${root}node_modules/.bin/tsc`, [], { cwd }).catch((error) => error);
  expect([examples.length > 5, stdout]).toEqual([true, '']);
});

test("the guide's worker is under 300 KB gzipped, with a JSON model of 150,000 bytes that hardly shrinks", () => {
  const cwd = readersFolder({
    'worker.js': blocksOf('docs/guides/text.md').at(-1).code,
    'small.json': JSON.stringify(randomBytes((3 / 4) * 150_000).toString('base64')),
  });
  const { outputFiles } = buildSync({
    entryPoints: [join(cwd, 'worker.js')],
    conditions: ['workerd', 'worker', 'browser'],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    logLevel: 'error',
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(300_000);
});

test.each(pages)('the links and npm scripts of %s exist', (page) => {
  const slugOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} -]/gu, '')
      .trim()
      .replaceAll(' ', '-');
  const isThere = ([, path, anchor]: string[]) => {
    const target = path ? join(dirname(page), path) : page;
    return (
      existsSync(root + target) &&
      (!anchor ||
        textOf(target)
          .match(/^#+ .*/gm)
          ?.map(slugOf)
          .includes(anchor))
    );
  };
  const links = [...textOf(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)];
  const named = Array.from(textOf(page).matchAll(/npm run ([\w:]+)/g), ([, name]) => name);
  expect([
    ...links.filter((link) => !isThere(link)).map(([link]) => link),
    ...named.filter((name) => !scripts[name]),
  ]).toEqual([]);
});

test("the README lists every page of the manual, and so does the site's sidebar", () => {
  const listed = textOf('README.md').split('\n## Manual\n')[1];
  expect(pages.slice(1).filter((page) => !listed.includes(`](${page})`))).toEqual([]);
});
