import { addBuildNative } from './commands/build-native.ts';
import { addCompare } from './commands/compare.ts';
import { addCompress } from './commands/compress.ts';
import { addData } from './commands/data.ts';
import { addDoctor } from './commands/doctor.ts';
import { addDrift } from './commands/drift.ts';
import { addEvaluate } from './commands/evaluate.ts';
import { addExplain } from './commands/explain.ts';
import { addExport } from './commands/export.ts';
import { addMargins } from './commands/margins.ts';
import { addPlayground } from './commands/playground.ts';
import { addPredict } from './commands/predict.ts';
import { addReproduce } from './commands/reproduce.ts';
import { addSuspects } from './commands/suspects.ts';
import { addSvmPredict } from './commands/svm-predict.ts';
import { addSvmTrain } from './commands/svm-train.ts';
import { addSweep } from './commands/sweep.ts';
import { addTrain } from './commands/train.ts';
import { addTune } from './commands/tune.ts';
import { addUncertain } from './commands/uncertain.ts';
import { addValidate } from './commands/validate.ts';
import { addWorker } from './commands/worker.ts';
import { runProgram } from './program.ts';

void runProgram([
  addTrain,
  addPredict,
  addEvaluate,
  addExplain,
  addDrift,
  addSuspects,
  addUncertain,
  addMargins,
  addValidate,
  addTune,
  addCompare,
  addSweep,
  addCompress,
  addExport,
  addSvmTrain,
  addSvmPredict,
  addReproduce,
  addData,
  addWorker,
  addPlayground,
  addDoctor,
  addBuildNative,
]);
