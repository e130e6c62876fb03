import { writeFileSync } from 'node:fs';
import { freezeMidTask, startFleet, until } from '../../test/queue/fleet.ts';
import { blobs, toCsv } from '../../test/support/data.ts';
import { available, run, scratch } from '../processes.ts';
import * as show from '../table.ts';

const FOLDS = 5;
/** The difference between two runs leaves out starting up. Each γ and fold is a task. */
const GAMMAS = [400, 1600];
const TASKS = FOLDS * (GAMMAS[1] - GAMMAS[0]);
const KILLS = 5;

function tableOf(rows: number, width: number): string {
  const path = scratch(`queue-${rows}.csv`);
  writeFileSync(path, toCsv(blobs(rows, 2, { width })));
  return path;
}

const tuning = (path: string, gammas: number, seed = 0): string[] => {
  const grid = Array.from({ length: gammas }, (_, at) => (1 + at / gammas).toFixed(4)).join();
  return ['tune', path, '--model', 'svm', '--C', '1', '--gamma', grid, '--threads', '1', '--seed', String(seed)];
};

/** A process's user and system time, which the kernel counts in hundredths of a second. */
const cpuSeconds = (pid: unknown): number =>
  run(['cat', `/proc/${pid}/stat`])
    .stdout.split(' ')
    .slice(13, 15)
    .reduce((total, ticks) => total + Number(ticks) / 100, 0);

async function benchOverhead(): Promise<void> {
  const path = tableOf(20, 2);
  const fleet = await startFleet();
  const worker = await fleet.startWorker();
  const redisPid = /process_id:(\d+)/.exec(await fleet.redis.info('server'))?.[1];
  const measure = (gammas: number, seed: number): number[] => {
    const command = [process.execPath, 'dist/cli.js', ...tuning(path, gammas, seed), '--json'];
    const local = run(command).seconds;
    const before = [redisPid, worker.child.pid].map(cpuSeconds);
    // The shell's `times` gives its child's CPU time.
    const queued = run(['sh', '-c', '"$@" >/dev/null && times', 'sh', ...command, '--queue', fleet.url]);
    const times = Array.from(queued.stdout.matchAll(/(\d+)m([\d.]+)s/g), ([, m, s]) => 60 * Number(m) + Number(s));
    const [redis, serving] = [redisPid, worker.child.pid].map((pid, at) => cpuSeconds(pid) - before[at]);
    return [local, queued.seconds, times[2] + times[3], redis, serving];
  };
  measure(GAMMAS[0], 2);
  const [few, many] = GAMMAS.map(measure);
  await fleet.close();
  const each = many.map((seconds, at) => (1000 * (seconds - few[at])) / TASKS);
  const headings = ['Local', 'Queued', "The command's CPU", "Redis's CPU", "Worker's CPU", 'Queued over local'];
  show.startTable('Milliseconds for a task of 16 rows, on one thread', headings)(
    ...each.map((ms) => ms.toFixed(2)),
    show.ratio(each[1], each[0]),
  );
}

async function benchTakeOver(): Promise<void> {
  const path = tableOf(3000, 20);
  const delays: number[] = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const fleet = await startFleet();
    const first = await fleet.startWorker();
    fleet.start(tuning(path, 1));
    const held = await freezeMidTask(fleet, first);
    first.child.kill('SIGKILL');
    const start = performance.now();
    await fleet.startWorker();
    await until(async () => (await fleet.events('active')).filter((id) => id === held).length > 1);
    delays.push((performance.now() - start) / 1000);
    await fleet.close();
  }
  const row = show.startTable("Seconds until a killed worker's task runs again", ['Least', 'Most', 'Kills']);
  row(show.seconds(Math.min(...delays)), show.seconds(Math.max(...delays)), KILLS);
}

export async function benchQueue(): Promise<void> {
  if (!available('Redis', ['redis-server', '--version'])) return;
  await benchOverhead();
  await benchTakeOver();
}
