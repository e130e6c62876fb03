import { addPredict } from './commands/predict.ts';
import { addTrain } from './commands/train.ts';
import { addTune } from './commands/tune.ts';
import { runProgram } from './program.ts';

// These can be over in a tenth of a second, and parsing the other commands' code would add a fifth to that.
void runProgram([addTrain, addPredict, addTune]);
