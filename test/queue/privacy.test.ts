import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { caseFile, sample } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';
import { lacks } from '../support/programs.ts';
import { type Fleet, freePort, freezeMidTask, startFleet, until } from './fleet.ts';

const folder = temporaryFolder();
const people = readFileSync(caseFile('people.csv'), 'utf8').replace(/,(well|ill)$/gm, ',state-$1');
const READ = [
  folder.write('people.csv', people.replace('\nP70010', '\n# moved: 000-00-9999\nP70010')),
  '--ignore',
  'ssn,hiv,name',
];
const GRID = ['--C', '1', '--gamma', '1', '--folds', '2'];
const NOT_IN_USE = /Madeup|000-00|P700|\b(neg|hiv|ssn)\b/;

async function fleetFor({ onTestFinished }, settings?: string) {
  const fleet = await startFleet(settings);
  onTestFinished(fleet.close);
  return fleet;
}

/** Every key with all that it holds. */
async function contentsOf({ redis }: Fleet) {
  const readers = {
    string: ['get'],
    hash: ['hgetall'],
    set: ['smembers'],
    list: ['lrange', 0, -1],
    zset: ['zrange', 0, -1],
    stream: ['xrange', '-', '+'],
    none: ['exists'],
  };
  const contents = [];
  for (const key of await redis.keys('*')) {
    const [command, ...rest] = readers[await redis.type(key)];
    contents.push(key, await redis.call(command, key, ...rest));
  }
  return JSON.stringify(contents);
}

const expectNoTrace = async (fleet: Fleet) =>
  expect(await contentsOf(fleet)).not.toMatch(/state-|salary|:data:|:outcomes:/);

describe.skipIf(lacks('redis-server')).concurrent('Redis', () => {
  test.for([
    ['tune', ...READ, ...GRID, '--class-weight', 'state-ill=2'],
    ['compare', ...READ, ...GRID, '--repeats', '2'],
    ['reproduce', 'delta-sweep', ...READ, '--test', READ[0], '--quick', '--out', folder.path('study')],
  ])('gets only the columns that %s uses, and keeps none of them', async (words, context) => {
    const fleet = await fleetFor(context);
    const run = fleet.start(words);
    await until(async () => (await fleet.jobs('wait')).length > 0);
    const during = await contentsOf(fleet);
    expect(during).toContain('state-ill');
    expect(during).not.toMatch(NOT_IN_USE);
    await fleet.startWorker();
    expect((await run.ended).status).toBe(0);
    await expectNoTrace(fleet);
  });

  test('gives the local result for a table without names, some of whose columns stay at home', async (context) => {
    const fleet = await fleetFor(context);
    const words = [
      'compare',
      folder.write('bare.csv', people.replace(/.*\n/, '')),
      '--ignore',
      '1-3',
      '--kernel',
      'linear',
      '--C',
      '1',
      '--repeats',
      '2',
      '--out',
    ];
    await Promise.all([
      fleet.startWorker(),
      cliJson([...words, folder.path('here')]),
      fleet.start([...words, folder.path('there')]).ended,
    ]);
    expect(readFileSync(folder.path('there/comparison.json'), 'utf8')).toBe(
      readFileSync(folder.path('here/comparison.json'), 'utf8'),
    );
  });

  test('keeps nothing of a run that was refused', async (context) => {
    const fleet = await fleetFor(context);
    await fleet.startWorker();
    const { stderr } = await fleet.start(['compare', ...READ, ...GRID, '--repeats', '2', '--class-weight', 'other=2'])
      .ended;
    expect(stderr).toContain('The classes are "state-ill"');
    await until(async () => (await fleet.jobs('active')).length === 0);
    await expectNoTrace(fleet);
  });

  test.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('keeps nothing after %s, even of a task that ends later', async ([signal, status], context) => {
    const fleet = await fleetFor(context);
    const [worker, run] = [await fleet.startWorker(), fleet.start(['compare', ...READ, '--repeats', '50'])];
    await until(async () => (await fleet.events('completed')).length > 0);
    await freezeMidTask(fleet, worker);
    run.child.kill(signal);
    expect((await run.ended).status).toBe(status);
    worker.child.kill('SIGCONT');
    await until(async () => (await fleet.jobs('active')).length === 0);
    await expectNoTrace(fleet);
  });

  test('as a cluster is refused at once, by the command and by a worker', async (context) => {
    const fleet = await fleetFor(context, `--cluster-enabled yes --cluster-port ${await freePort()}`);
    await fleet.redis.call('cluster', 'addslotsrange', 0, 16383);
    for (const words of [['tune', sample('iris')], ['worker']]) {
      expect(await fleet.start(words).ended).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('is a Redis Cluster'),
      });
    }
  });

  test.skipIf(lacks('openssl'))(
    "is reached by TLS whatever the scheme's case, by name, and only with a trusted certificate",
    async (context) => {
      const fleet = await fleetFor(context, '--requirepass sesame');
      const [key, cert] = [folder.path('key.pem'), folder.path('cert.pem')];
      const request =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
      execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
      const names = new Set();
      // It ends TLS in front of Redis, as a hosted service does, and passes on nothing that came in the clear.
      const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
        names.add(socket.servername);
        const inner = connect(Number(new URL(fleet.url).port), '127.0.0.1');
        socket
          .on('error', () => inner.destroy())
          .pipe(inner.on('error', () => socket.destroy()))
          .pipe(socket);
      }).listen(0, 'localhost');
      context.onTestFinished(() => void server.close());
      await once(server, 'listening');
      const place = `://:sesame@localhost:${server.address().port}`;
      const tune = ['tune', sample('iris'), ...GRID];

      expect(await fleet.start(tune, {}, `rediss${place}`).ended).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('SELF_SIGNED'),
      });
      fleet.start(['worker', '--threads', '1'], { NODE_EXTRA_CA_CERTS: cert }, `rediss${place}`);
      expect((await fleet.start(tune, { NODE_EXTRA_CA_CERTS: cert }, `REDISS${place}`).ended).status).toBe(0);
      expect([...names]).toEqual(['localhost']);
    },
  );
});
