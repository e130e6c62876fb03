import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { DATA } from './datasets.ts';
import { THREADS } from './processes.ts';
import { benchAgreement } from './sections/agreement.ts';
import { benchAmounts } from './sections/amounts.ts';
import { benchBoosting } from './sections/boosting.ts';
import { benchBrowser } from './sections/browser.ts';
import { drawCharts } from './sections/charts.ts';
import { benchDecisions, benchSuspects } from './sections/decisions.ts';
import { benchMachineDefaults, benchTreeVariance } from './sections/defaults.ts';
import { benchHonesty } from './sections/honesty.ts';
import { benchApproximations, benchScaling } from './sections/large.ts';
import { benchLargeLdm, benchLdm, benchWholeMnistLdm } from './sections/ldm.ts';
import { benchLinear } from './sections/linear.ts';
import { benchNets } from './sections/nets.ts';
import { benchStartUp, benchThreads, benchTune } from './sections/overheads.ts';
import { benchPeak } from './sections/peak.ts';
import { benchQueue } from './sections/queue.ts';
import { benchReading } from './sections/reading.ts';
import { benchByteBudgets, benchLabelling, benchSmallModels, benchTags } from './sections/routing.ts';
import { benchDrift, benchSets, benchVersus } from './sections/service.ts';
import { benchBackground, benchOwnModel } from './sections/serving.ts';
import {
  benchAutoMillion,
  benchMillion,
  benchPredicting,
  benchProbabilities,
  benchShapes,
  benchTooManyThreads,
} from './sections/shapes.ts';
import { benchSvm, SVM_CASES } from './sections/svm.ts';
import { benchAutoParts, benchBestEffort, benchSmallTables, benchTables } from './sections/tables.ts';
import { benchAnomalies, benchRegression } from './sections/tasks.ts';
import { benchText } from './sections/text.ts';
import { benchTreeDefaults, benchTrees, benchTreesAtScale } from './sections/trees.ts';

const USUAL: Record<string, () => void | Promise<void>> = {
  ...Object.fromEntries(Object.keys(SVM_CASES).map((name) => [name, () => benchSvm(name)])),
  shapes: benchShapes,
  probabilities: benchProbabilities,
  predicting: benchPredicting,
  'too-many-threads': benchTooManyThreads,
  peak: benchPeak,
  ldm: benchLdm,
  linear: benchLinear,
  boosting: benchBoosting,
  trees: benchTrees,
  reading: benchReading,
  tune: benchTune,
  threads: benchThreads,
  'start-up': benchStartUp,
  agreement: benchAgreement,
  scaling: benchScaling,
  approximations: benchApproximations,
  nets: benchNets,
  browser: benchBrowser,
  queue: benchQueue,
  background: benchBackground,
  'own-model': benchOwnModel,
};
const SECTIONS: typeof USUAL = {
  ...USUAL,
  'large-ldm': benchLargeLdm,
  'ldm-60k': benchWholeMnistLdm,
  million: benchMillion,
  'auto-million': benchAutoMillion,
  'trees-at-scale': benchTreesAtScale,
  'tree-defaults': benchTreeDefaults,
  'tree-variance': benchTreeVariance,
  'machine-defaults': benchMachineDefaults,
  // It loads TensorFlow.js.
  'lopsided-losses': async () => (await import('./sections/lopsided-losses.ts')).benchLopsidedLosses(),
  decisions: benchDecisions,
  drift: benchDrift,
  sets: benchSets,
  versus: benchVersus,
  suspects: benchSuspects,
  honesty: benchHonesty,
  tables: benchTables,
  amounts: benchAmounts,
  'auto-parts': benchAutoParts,
  'best-effort': benchBestEffort,
  'small-tables': benchSmallTables,
  text: benchText,
  'small-models': benchSmallModels,
  'byte-budgets': benchByteBudgets,
  labelling: benchLabelling,
  tags: benchTags,
  regression: benchRegression,
  anomalies: benchAnomalies,
  charts: drawCharts,
};
const WITHOUT_DATA = [
  'reading',
  'shapes',
  'probabilities',
  'predicting',
  'too-many-threads',
  'million',
  'auto-million',
  'trees-at-scale',
  'peak',
  'start-up',
  'scaling',
  'nets',
  'browser',
  'queue',
  'honesty',
  'versus',
  'charts',
  'background',
  'own-model',
];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL);
const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". The sections are ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

console.log(
  `${cpus()[0].model}, ${THREADS} threads, Node ${process.version}. A ratio above 1 against a peer means faster than it.`,
);
for (const name of chosen) {
  if (existsSync(DATA) || WITHOUT_DATA.includes(name)) await SECTIONS[name]();
  else
    console.log(
      `Skipping ${name}: there is no data folder ${DATA}. Set BENCH_DATA; docs/performance.md gives its layout.`,
    );
}
