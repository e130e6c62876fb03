import { workerData } from 'node:worker_threads';
import type { RoutineSetup } from './binding.ts';
import { bindRoutines } from './engine.ts';
import { JobBoard } from './job-board.ts';

const setup: RoutineSetup = workerData;
new JobBoard(setup.memory, bindRoutines(setup), setup.thread).serve();
