/**
 * The Halfway loss, for any TensorFlow.js model.
 *
 * @module marginkit/deep
 */

export { type HalfwayOptions, halfwayLoss } from './halfway-loss.ts';
export { MarginCallback, type MarginCallbackOptions } from './margin-callback.ts';
