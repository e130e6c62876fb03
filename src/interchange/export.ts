import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { FeatureInput } from '../data/features.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { notForTags } from '../data/tags.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames } from '../model/options.ts';
import type { ExportedModel } from './exported-model.ts';

export const EXPORT_FORMATS = ['libsvm', 'liblinear', 'onnx'] as const;

export type ExportFormat = 'libsvm' | 'liblinear' | 'onnx';

export interface ExportOptions {
  /** For ONNX, which knows categories only by name: rows that have the names which the model holds only as hashes. */
  data?: FeatureInput | DataInput;
}

/** The model as a file for another program. Rejects with an `InputError` where that could not give the model's labels. */
export async function exportModel(
  model: Model,
  format: ExportFormat,
  options: ExportOptions = {},
): Promise<ExportedModel> {
  internalsOf(model);
  checkOptionNames('exportModel', options, ['data']);
  if (!EXPORT_FORMATS.includes(format))
    throw optionError(`\`format\`: expected one of ${EXPORT_FORMATS.join(', ')} but found ${describeValue(format)}.`);
  if (options.data !== undefined && format !== 'onnx')
    throw optionError("`data` has no effect but with `format: 'onnx'`.");
  const { model: name, kernel } = model.spec as { model: string; kernel?: string };
  if (model.task === 'tags') throw notForTags('Exporting');
  if (kernel === 'custom')
    throw new InputError(
      'A custom kernel is code, which no model file holds. Train on its precomputed matrix instead.',
    );
  if (name === 'libsvm' || name === 'liblinear') {
    throw new InputError(
      `This model came from ${name.toUpperCase()}, and only one trained by marginkit can be exported. ` +
        "To save it in marginkit's own form, use `format: 'marginkit'` or saveModel.",
    );
  }
  if (model.decision && format !== 'onnx')
    throw new InputError(
      `A ${format.toUpperCase()} file cannot hold the threshold that \`cost\` chose. Train without it, or use \`format: 'onnx'\`.`,
    );
  const { exportOnnx, exportText } = await import('./formats.ts');
  return format === 'onnx' ? exportOnnx(model, options.data && toDataset(options.data)) : exportText(model, format);
}
