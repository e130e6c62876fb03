import { workerData } from 'node:worker_threads';
import { bindKernels, type KernelSetup } from './engine.ts';
import { JobBoard } from './job-board.ts';

const setup: KernelSetup = workerData;
new JobBoard(setup.memory, bindKernels(setup), setup.thread).serve();
