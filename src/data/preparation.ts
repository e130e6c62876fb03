export { applyPreparation } from './preparation/apply.ts';
export { fitPreparation } from './preparation/fit.ts';
export { featureNames, inputWidth, outputWidth, type Preparation, type Scale } from './preparation/shape.ts';
export { restorePreparation, storePreparation } from './preparation/store.ts';
