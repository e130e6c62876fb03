export { comparisonReport } from './comparison-report.ts';
export { type MarginReportInput, marginReport } from './margin-report.ts';
export { residualReport } from './residuals.ts';
