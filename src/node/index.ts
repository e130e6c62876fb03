/**
 * Data and models in files.
 *
 * @module marginkit/node
 */

export type { FileOptions } from '../data/formats/options.ts';
export { checkpointFile } from './checkpoints.ts';
export { type ReadModelOptions, readModel, type SaveModelOptions, saveModel } from './model-files.ts';
export { type DataFiles, type ReadOptions, readData } from './read-data.ts';
export { type StreamResult, trainStream } from './train-stream.ts';
