// What exports and LIBSVM's commands load on first use. It is one module, since each lazy entry splits shared code further.
export { ImportedModel } from './imported/imported-model.ts';
export { importModel, readModelFile } from './imported/open.ts';
export { exportText } from './libsvm/export.ts';
export { encodeLines } from './libsvm/text.ts';
export * as training from './libsvm/training.ts';
export { exportOnnx } from './onnx/export.ts';
