/**
 * Training, tuning, comparing and margin statistics, for Node and the browser.
 *
 * @module marginkit
 */

export type { AutoModel, AutoSpec } from './auto/spec.ts';
export { type ErrorCode, InputError, type Place } from './base/errors.ts';
export type { BoostedModel, DecisionTree, MarginsByRoundOptions } from './boosting/boosted-model.ts';
export type { BoostingSpec } from './boosting/spec.ts';
export type { Resources } from './compute/pool.ts';
export type { Dataset } from './data/dataset.ts';
export type { FeatureInput } from './data/features.ts';
export { type DataInput, type LabelledInput, selectRows } from './data/input.ts';
export type { Scale } from './data/preparation/scaling.ts';
export type { ColumnKinds, ColumnOptions } from './data/schema/options.ts';
export type { ColumnSchema } from './data/schema/schema.ts';
export type { DataRecord, DenseMatrix, Label, SparseMatrix } from './data/types.ts';
export type { Net } from './deep/net.ts';
export type { LossFunction, LossName, NetSpec } from './deep/spec.ts';
export type { HeldOutMargins, Sweep, SweepChoice, SweepMargins, SweepPoint } from './experiments/sweep/result.ts';
export { type SweepOptions, sweep } from './experiments/sweep/sweep.ts';
export type { KeepOptions } from './families/final-fit.ts';
export type { Spec } from './families/registry.ts';
export { train } from './families/train.ts';
export { type CompressOptions, type CompressResult, compress } from './inspection/compress.ts';
export type { Curves } from './inspection/curves.ts';
export { type ColumnShift, type Drift, type DriftOptions, drift } from './inspection/drift.ts';
export { type EvaluateOptions, type Evaluation, evaluate, type TagEvaluation } from './inspection/evaluate.ts';
export { type ExplainedRow, type ExplainOptions, type Explanation, explain } from './inspection/explain.ts';
export { type ClassAnswers, classificationMetrics, regressionMetrics } from './inspection/foreign-metrics.ts';
export { type Answers, type DecideOptions, predict } from './inspection/predict.ts';
export type { Shift } from './inspection/shifts.ts';
export { type Suspect, type Suspects, suspects } from './inspection/suspects.ts';
export type { ThresholdRow } from './inspection/threshold-table.ts';
export { type Uncertain, type UncertainOptions, uncertain } from './inspection/uncertain.ts';
export type { Versus } from './inspection/versus.ts';
export { type ExportFormat, type ExportOptions, exportModel } from './interchange/export.ts';
export type { ExportedModel } from './interchange/exported-model.ts';
export { type ImportOptions, loadModel } from './interchange/load.ts';
export type { KernelMachine } from './kernel-machines/kernel-machine.ts';
export type { KernelMachineSpec, KernelName, LdmSpec, OdmSpec, SvmSpec } from './kernel-machines/spec.ts';
export * from './margin/index.ts';
export type { Assessment } from './model/assessment.ts';
export type { Accuracy, Baseline } from './model/baseline.ts';
export type { Multiclass } from './model/decoders/scheme.ts';
export type { Metadata } from './model/metadata.ts';
export type { Metric, MetricFunction, MetricName } from './model/metrics.ts';
export type {
  Approximation,
  AsyncPredictOptions,
  Decision,
  Detector,
  FitSummary,
  LinearWeights,
  Model,
  PredictOptions,
  Regressor,
} from './model/model.ts';
export type { CheckpointStore, LoadOptions, Progress, TrainOptions } from './model/options.ts';
export type { Quality } from './model/quality.ts';
export type { Errors, MeanBaseline } from './model/regression-errors.ts';
export type { ResidualAssessment } from './model/residual-assessment.ts';
export type { TagQuality } from './model/tag-quality.ts';
export type { TaskName } from './model/targets.ts';
export type { Costs } from './model/threshold.ts';
export { type CompareOptions, type ComparisonGrid, compare, type NamedData } from './selection/compare.ts';
export type { Comparison, DatasetComparison, ModelResult } from './selection/comparison-result.ts';
export type { Grid } from './selection/grid.ts';
export type { Learned, Learner } from './selection/learner.ts';
export { kFolds, type RowSplit, trainTestSplit } from './selection/splits.ts';
export { type TuneOptions, type TuneResult, tune } from './selection/tune.ts';
export { type ValidateOptions, type Validation, validate } from './selection/validate.ts';
export type { TagValidation } from './selection/validate-tags.ts';
export type { Tagger, TagsSpec } from './tags/spec.ts';
export type { TreesModel, TreesSpec } from './trees/spec.ts';
