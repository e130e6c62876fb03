/**
 * Margin losses, the margins in every layer and a quick CPU engine, for any TensorFlow.js model.
 *
 * @module marginkit/deep
 */

export { useCpuEngine } from './cpu/use.ts';
export { layerMargins } from './layer-margins/index.ts';
export type { LayerMargins } from './layer-margins/measure.ts';
export { MarginCallback, type MarginCallbackOptions } from './margin-callback.ts';
export {
  type HalfwayOptions,
  halfwayLoss,
  type ModelLoss,
  mseLoss,
  type OdmLossOptions,
  odmLoss,
} from './model-losses.ts';
