import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { computeTraining } from '../compute/training.ts';
import { FILE_OPTIONS, type FileOptions } from '../data/formats/options.ts';
import { inputWidth } from '../data/preparation/shape.ts';
import { checkEffects } from '../families/effects.ts';
import { checkSpec, familyOf, type Spec } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import { UNKNOWN_DATA } from '../kernel-machines/data-facts.ts';
import { fillMachineSpec } from '../kernel-machines/defaults.ts';
import type { KernelMachine } from '../kernel-machines/kernel-machine.ts';
import type { MachineSpec } from '../kernel-machines/spec.ts';
import { trainOnParts } from '../kernel-machines/streaming.ts';
import { type Accuracy, accuracyFrom } from '../model/baseline.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import { withTemporaries } from './output/temporary.ts';
import { partFile } from './parted-file.ts';

/** The accuracy is that on the training rows. */
export interface StreamResult extends Accuracy {
  model: KernelMachine;
  rows: number;
  features: number;
}

/**
 * Trains a linear model by averaged SGD on a text file of any size, in bounded memory. The rows are shuffled into
 * the temporary folder, which needs room for about three times the unpacked file.
 */
export async function trainStream(
  path: string,
  spec: Spec = {},
  options: FileOptions & TrainOptions = {},
): Promise<StreamResult> {
  if (familyOf(spec.model) !== familyOf('svm')) {
    throw new InputError(`Streaming is for a linear kernel machine, not ${spec.model}. Leave out \`stream\`.`);
  }
  const checked = checkSpec({ kernel: 'linear', solver: 'asgd', ...spec }) as MachineSpec;
  const filled = fillMachineSpec(checked, 'classification', UNKNOWN_DATA);
  checkOptionNames('trainStream', options, [...FILE_OPTIONS, ...RUN_OPTIONS]);
  checkEffects([checked], [filled], options);
  checkSeed(options.seed);
  if (filled.solver !== 'asgd' || filled.probability || path === '-' || options.labels !== undefined) {
    throw new InputError(
      "Streaming needs `solver: 'asgd'` and a named file that holds its labels, and cannot fit `probability: true`.",
    );
  }
  return withTemporaries(async (temporaries) => {
    const folder = mkdtempSync(join(tmpdir(), 'marginkit-'));
    temporaries.add(folder);
    const data = await partFile(path, folder, filled.scale, options);
    const { model, scored } = await computeTraining(options, (workspace) =>
      trainOnParts(workspace, data, filled, options),
    );
    return { model, ...accuracyFrom(scored, model.classes), rows: data.rows, features: inputWidth(data.preparation) };
  });
}
