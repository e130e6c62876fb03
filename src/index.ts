/**
 * Training, tuning, comparing and margin statistics, for Node and the browser.
 *
 * @module marginkit
 */

export type { BoostedModel, DecisionTree, MarginsByRoundOptions } from './boosting/boosted-model.ts';
export type { BoostingSpec } from './boosting/spec.ts';
export type { Resources } from './compute/pool.ts';
export type { DataInput, Dataset, LabelledInput } from './data/dataset.ts';
export { InputError } from './data/errors.ts';
export type { FeatureInput } from './data/features.ts';
export type { Scale } from './data/preparation.ts';
export type { DataRecord, DenseMatrix, Label, SparseMatrix } from './data/types.ts';
export type { Net } from './deep/net.ts';
export type { LossName, NetSpec } from './deep/spec.ts';
export type { Assessment } from './experiments/assessment.ts';
export type { Accuracy, Baseline } from './experiments/baseline.ts';
export { type CompareOptions, type ComparisonGrid, compare, type NamedData } from './experiments/compare.ts';
export type { Comparison, DatasetComparison, ModelResult } from './experiments/comparison-result.ts';
export { type CompressOptions, type CompressResult, compress } from './experiments/compress.ts';
export type { Grid } from './experiments/grid.ts';
export type { Metric } from './experiments/metrics.ts';
export type { HeldOutMargins, Sweep, SweepChoice, SweepPoint } from './experiments/sweep/result.ts';
export { type SweepOptions, sweep } from './experiments/sweep/sweep.ts';
export { type TuneOptions, type TuneResult, tune } from './experiments/tune.ts';
export type { Spec } from './families/registry.ts';
export { train } from './families/train.ts';
export { type ExportedModel, type ExportFormat, exportModel } from './interchange/export.ts';
export { type ImportOptions, loadModel } from './interchange/load.ts';
export type { KernelMachine } from './kernel-machines/kernel-machine.ts';
export type { KernelMachineSpec, KernelName, LdmSpec, OdmSpec, SvmSpec } from './kernel-machines/spec.ts';
export * from './margin/index.ts';
export type {
  Approximation,
  AsyncPredictOptions,
  FitSummary,
  LinearWeights,
  Model,
  PredictOptions,
} from './model/model.ts';
export type { CheckpointStore, LoadOptions, Progress, TrainOptions } from './model/options.ts';
