// TensorFlow.js is handed to whatever needs it, so that importing that code loads nothing.
export type { Tensor } from '@tensorflow/tfjs';
export type Tf = typeof import('@tensorflow/tfjs');
