import { type Command, Option } from 'commander';
import { counted } from '../../base/messages.ts';
import { NET_ENGINES } from '../../deep/engines/names.ts';
import { addCommonFlags, addMemoryFlag, type CommonFlags, countFlag } from '../flags.ts';
import { interruption, type Session, stopGently, withSession } from '../session.ts';

type Flags = CommonFlags & { queue: string; tasks?: number };

async function run(session: Session, flags: Flags): Promise<void> {
  const { serveQueue } = await import('../../queue/worker.ts');
  const { queue, threads, memory, engine, tasks } = flags;
  stopGently();
  await serveQueue(queue, {
    threads,
    memory,
    engine,
    tasks,
    signal: interruption.signal,
    onEvent: (text) => session.status(text),
    onReady: (service) =>
      void session.finish(service, () => [
        `Serving ${service.engines.join(', ')} at ${service.address}: ` +
          `${counted(service.tasks, 'task')} at a time, on ${counted(service.threadsEach, 'thread')} each. Ctrl-C stops.`,
      ]),
  });
}

export function addWorker(program: Command): void {
  const command = program
    .command('worker')
    .description('run the tasks that tune, compare and reproduce put in a queue')
    .requiredOption('--queue <url>', 'the Redis server, such as redis://host:6379')
    .option('--tasks <n>', 'how many tasks at a time; they share the threads (default: one a thread)', countFlag)
    .addOption(new Option('--engine <name>', 'also train nets there (default: cpu only)').choices(NET_ENGINES));
  addCommonFlags(addMemoryFlag(command), [
    'worker --queue redis://10.0.0.5:6379',
    'worker --queue redis://10.0.0.5:6379 --tasks 2 --engine webgpu',
  ]).action((flags: Flags) => withSession(flags, (session) => run(session, flags)));
}
