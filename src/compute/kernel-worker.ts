import { workerData } from 'node:worker_threads';
import type { KernelSetup } from './binding.ts';
import { bindKernels } from './engine.ts';
import { JobBoard } from './job-board.ts';

const setup: KernelSetup = workerData;
new JobBoard(setup.memory, bindKernels(setup), setup.thread).serve();
