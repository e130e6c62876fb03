import { bindModule, type KernelSetup } from './binding.ts';
import { JobBoard } from './job-board.ts';

self.onmessage = ({ data: setup }: MessageEvent<KernelSetup>): never =>
  new JobBoard(setup.memory, bindModule(setup), setup.thread).serve();
