import { bindModule, type RoutineSetup } from './binding.ts';
import { JobBoard } from './job-board.ts';

self.onmessage = ({ data: setup }: MessageEvent<RoutineSetup>): never =>
  new JobBoard(setup.memory, bindModule(setup), setup.thread).serve();
