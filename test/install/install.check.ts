import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { build, preview } from 'vite';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useBrowser } from '../browser/browsers.ts';
import { expectClose } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { root } from '../support/processes.ts';
import { answersOf, storedModels } from '../support/stored-models.ts';

const folder = temporaryFolder();
const tarball = folder.path(`marginkit-${JSON.parse(readFileSync(`${root}package.json`, 'utf8')).version}.tgz`);
const repository = folder.path('marginkit.git');
/** The first of these cannot require an ES module. */
const NODES = ['20.5', '22', '24'];
const nodeOf = (version: string) => `${root}build/nodes/${version}/bin/node`;

/** Only this check needs them, and they are large. */
const TOOLS = [
  'workerd@1.20261211.1',
  'webpack@5',
  'npm10@npm:npm@10',
  'npm12@npm:npm@12',
  'pnpm@10',
  '@yarnpkg/cli-dist@4',
];
const tools = `${root}build/install-tools`;
const tool = (path: string) => `${tools}/node_modules/${path}`;

/** Its output. It must succeed. */
async function run(cwd: string, [command, ...words]: string[], env = {}) {
  // Under `npm run`, these would point an install at this repository.
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_)?prefix|package|lifecycle)/.test(name),
  );
  const options = { cwd, env: { ...Object.fromEntries(own), ...env } };
  const failed = (error) => expect.fail(`${error.message}\n${error.stdout}`);
  return (await promisify(execFile)(command, words, options).catch(failed)).stdout;
}

const JOB = `const data = await readData('node_modules/marginkit/samples/sonar.csv');
  const { datasets } = await compare(data, { C: 4, gamma: 0.5 }, { repeats: 2, folds: 2 });
  const model = await train(data, { model: 'svm' });
  await saveModel(model, 'model.json');
  const onnx = await exportModel(await readModel('model.json'), 'onnx');
  const mean: number = datasets[0].results.ldm.mean;
  console.log(JSON.stringify([mean, model.predict(data).length, onnx.bytes.length > 0]));
  // @ts-expect-error: the types are real ones, not any.
  await train(data, { model: 'forest' }).catch(() => {});`;
const IMPORTS = `import { compare, exportModel, train } from 'marginkit';
  import { readData, readModel, saveModel } from 'marginkit/node';`;
const SMALL_JOB = `import { train } from 'marginkit';
const model = await train({ x: [[-1, -1], [-2, -1], [1, 1], [2, 1]], y: [1, 1, 2, 2] });
console.log(model.predict([[-0.8, -1], [3, 1]]).join());`;
const PAGE = `<link rel="icon" href="data:,"><script type="module">
  import { compare } from 'marginkit';
  const x = Array.from({ length: 40 }, (_, at) => [at % 2, at / 40]);
  const { datasets } = await compare({ x, y: x.map(([side]) => side) }, { C: 4 }, { repeats: 2, folds: 2 });
  document.body.append(Object.assign(document.createElement('output'), { value: datasets[0].results.ldm.mean }));
</script>`;

beforeAll(async () => {
  await run(root, ['npm', 'pack', '--ignore-scripts', '--pack-destination', folder.root]);
  // A repository of the files as they stand, committed or not.
  await run(root, ['git', 'init', '--quiet', '--bare', repository]);
  const git = ['git', '--git-dir', repository, '--work-tree', root, '-c', 'user.name=test', '-c', 'user.email=test'];
  await run(root, [...git, 'add', '--all']);
  await run(root, [...git, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Test']);
  await run(root, [
    'npm',
    'install',
    '--prefix',
    tools,
    '--no-save',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    ...TOOLS,
  ]);
  for (const version of NODES.filter((version) => !existsSync(nodeOf(version)))) {
    const from = ['--override-channels', '-c', 'conda-forge', `nodejs=${version}`];
    await run(root, ['micromamba', 'create', '-qy', '-p', `${root}build/nodes/${version}`, ...from]);
  }
});

const open = useBrowser('Chromium');

test('publint finds nothing', () => run(root, ['npx', 'publint', 'run', tarball, '--strict']));
test('arethetypeswrong finds nothing', () => run(root, ['npx', 'attw', tarball, '--no-definitely-typed']));

describe.each([
  { source: 'a tarball', name: 'packed', spec: tarball, env: {}, engine: 'native' },
  // Built from its source by the install itself, on a machine that has nothing but Node.
  {
    source: 'a git URL',
    name: 'cloned',
    spec: `git+${pathToFileURL(repository)}`,
    env: { CC: 'none' },
    engine: 'wasm',
  },
])('installed from $source', ({ name, spec, env, engine }) => {
  const home = folder.path(name);
  const write = (file: string, text: string) => folder.write(`${name}/${file}`, text);
  beforeAll(async () => {
    mkdirSync(home);
    write('package.json', '{}');
    await run(home, ['npm', 'install', spec, '--no-audit', '--no-fund', '--loglevel=error'], env);
    // The compiler turns the imports of a .cts file into calls of require.
    for (const file of ['job.mts', 'job.cts']) write(file, `${IMPORTS}\nvoid (async () => {\n${JOB}\n})();`);
    await run(home, [
      `${root}node_modules/.bin/tsc`,
      '--strict',
      '--module',
      'node16',
      '--target',
      'es2022',
      '--skipDefaultLibCheck',
      'job.mts',
      'job.cts',
    ]);
  });

  test('it takes under 50 MB, without its optional peers, and says how to get those', async () => {
    const modules = join(home, 'node_modules');
    const files = readdirSync(modules, { recursive: true }).map((path) => lstatSync(join(modules, path)));
    expect(files.reduce((bytes, { blocks }) => bytes + 512 * blocks, 0)).toBeLessThan(50e6);
    expect(readdirSync(modules).filter((name) => /tensorflow|bullmq|redis|webgpu/.test(name))).toEqual([]);
    await expect(run(home, ['npx', 'marginkit', 'worker', '--queue', 'redis://127.0.0.1:1'])).rejects.toThrow(
      'npm install bullmq',
    );
    expect(JSON.parse(await run(home, ['npx', 'marginkit', 'doctor', '--json'])).engine).toBe(engine);
  });

  test.each(NODES)('on Node %s, the command, import and require give one result', async (version) => {
    const node = (...words: string[]) => run(home, [nodeOf(version), ...words]);
    expect(await node('--version')).toContain(`v${version}.`);
    const words = 'compare node_modules/marginkit/samples/sonar.csv --C 4 --gamma 0.5 --repeats 2 --folds 2 --json';
    const { datasets, report } = JSON.parse(
      await node('node_modules/.bin/marginkit', ...words.split(' '), '--out', version),
    );
    const { mean } = datasets[0].results.ldm;
    expect([mean > 0.7, readFileSync(report, 'utf8')]).toEqual([true, expect.stringContaining('<svg')]);
    for (const file of ['job.mjs', 'job.cjs']) expect(JSON.parse(await node(file))).toEqual([mean, 208, true]);
  });

  test('Vite bundles it with no configuration, and the page compares two models', async () => {
    write('index.html', PAGE);
    const common = { root: home, configFile: false, logLevel: 'error' } as const;
    await build(common);
    const server = await preview({ ...common, preview: { host: '127.0.0.1', port: 0 } });
    onTestFinished(() => server.close());
    expect(await (await open(server.resolvedUrls.local[0])).innerText('output')).toBe('1');
  });
});

const YARN = [tool('@yarnpkg/cli-dist/bin/yarn.js')];
test.each([
  ['npm 10', [tool('npm10/bin/npm-cli.js'), 'install', '--no-audit', '--no-fund', tarball], []],
  ['npm 12', [tool('npm12/bin/npm-cli.js'), 'install', '--no-audit', '--no-fund', tarball], []],
  ['pnpm', [tool('pnpm/bin/pnpm.cjs'), 'add', '--config.strict-dep-builds=true', tarball], []],
  ['Yarn', [...YARN, 'add', `marginkit@file:${tarball}`], [...YARN, 'node']],
])('%s installs the tarball with its native engine, running no script', async (name, words, launcher) => {
  const home = folder.path(name);
  mkdirSync(home);
  folder.write(`${name}/package.json`, '{}');
  const registry = (await run(root, ['npm', 'config', 'get', 'registry'])).trim();
  const env = {
    CC: 'none',
    MARGINKIT_ENGINE: 'native',
    PATH: dirname(nodeOf('24')) + delimiter + process.env.PATH,
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname,
    YARN_ENABLE_SCRIPTS: 'false',
    YARN_ENABLE_TELEMETRY: 'false',
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
  };
  await run(home, [nodeOf('24'), ...words], env);
  folder.write(`${name}/job.mjs`, SMALL_JOB);
  expect(await run(home, [nodeOf('24'), ...launcher, 'job.mjs'], env)).toBe('1,2\n');
});

test('webpack bundles it for Node, and the bundle trains', async () => {
  const home = folder.path('packed');
  const entry = folder.write(
    'packed/handler.mjs',
    `import { readData } from 'marginkit/node';\nawait readData('${root}samples/iris.csv');\n${SMALL_JOB}`,
  );
  const config = {
    mode: 'production',
    target: 'node',
    entry,
    output: { path: folder.path('webpack') },
    optimization: { minimize: false },
  };
  const build = `require(${JSON.stringify(tool('webpack'))})(${JSON.stringify(config)}, (error, stats) => console.log(error ?? stats.toString('errors-warnings')))`;
  expect((await run(home, ['node', '-e', build])).trim()).toBe('webpack compiled successfully');
  expect(await run(folder.root, ['node', 'webpack/main.js'])).toBe('1,2\n');
});

test('in workerd, which compiles no WebAssembly, every model but a net gives the same answers', async () => {
  const stored = await storedModels();
  const entry = folder.write(
    'packed/edge.js',
    `import { loadModel } from 'marginkit';
    export default {
      async test() {
        const answers = [];
        for (const { model, x } of ${JSON.stringify(stored)}) answers.push(await (${answersOf})(await loadModel(model), x));
        console.log('ANSWERS ' + JSON.stringify(answers));
      },
    };`,
  );
  const conditions = ['workerd', 'worker', 'browser'];
  buildSync({ entryPoints: [entry], bundle: true, format: 'esm', conditions, outfile: folder.path('edge.js') });
  folder.write(
    'edge.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "edge", worker = (modules = [(name = "edge.js", esModule = embed "edge.js")], compatibilityDate = "2024-09-23"))]
    );`,
  );
  const output = await run(folder.root, ['sh', '-c', '"$0" test edge.capnp 2>&1', tool('workerd/bin/workerd')]);
  const answers = JSON.parse(/ANSWERS (\[.*\])/.exec(output)[1]);
  expect(answers.map(({ labels }) => labels)).toEqual(stored.map(({ answers }) => answers.labels));
  expectClose(
    answers.map(({ numbers }) => numbers),
    stored.map(({ answers }) => answers.numbers),
    1e-6,
  );
});
