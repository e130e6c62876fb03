export { comparisonFiles, comparisonReport } from './comparison-report.ts';
export { evaluationReport } from './evaluation-report.ts';
export { explanationReport } from './explanation-report.ts';
export { type MarginReportInput, marginReport } from './margin-report.ts';
export { residualReport } from './residuals.ts';
export { tagsReport } from './tags-report.ts';
