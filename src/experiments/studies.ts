import type { Document } from '../report/document.ts';
import type { Reproduction, Study } from './study.ts';

interface StudyEntry {
  description: string;
  study(): Promise<Study>;
  document(): Promise<(result: Reproduction<never>) => Document>;
}

/** What `reproduce` can run. Each part is loaded when it is needed. */
export const STUDIES: Record<string, StudyEntry> = {
  'boosting-margins': {
    description: 'the margins of AdaBoost and arc-gv, the four margin bounds, and whether narrower margins help',
    study: async () => (await import('./boosting-margins/study.ts')).boostingMargins,
    document: async () => (await import('./boosting-margins/document.ts')).boostingMarginsDocument,
  },
  'ldm-vs-svm': {
    description: "Zhou's Table 1 and Figures 1 and 2: SVM, LDM and ODM on 20 data sets",
    study: async () => (await import('./ldm-vs-svm/study.ts')).ldmVsSvm,
    document: async () => (await import('./ldm-vs-svm/document.ts')).ldmVsSvmDocument,
  },
  'delta-sweep': {
    description: 'Szymanski et al., Figures 1 to 3: can a margin statistic choose a kernel width?',
    study: async () => (await import('./delta-sweep/study.ts')).deltaSweep,
    document: async () => (await import('./delta-sweep/document.ts')).deltaSweepDocument,
  },
  halfway: {
    description: 'nets with the Halfway loss against softmax (Szymanski et al., Table 1 and Figures 4 and 5)',
    study: async () => (await import('./halfway/study.ts')).halfwayStudy,
    document: async () => (await import('./halfway/document.ts')).halfwayDocument,
  },
  'generalisation-gap': {
    description: 'which statistic of the training margins predicts the gap between training and test error?',
    study: async () => (await import('./generalisation-gap/study.ts')).generalisationGap,
    document: async () => (await import('./generalisation-gap/document.ts')).generalisationGapDocument,
  },
  defaults: {
    description: 'the default settings and grids, on other data sets than they were chosen on',
    study: async () => (await import('./defaults/study.ts')).defaults,
    document: async () => (await import('./defaults/document.ts')).defaultsDocument,
  },
  robustness: {
    description: 'SVM, LDM and ODM on imbalanced classes and flipped labels',
    study: async () => (await import('./robustness/study.ts')).robustness,
    document: async () => (await import('./robustness/document.ts')).robustnessDocument,
  },
  all: {
    description: 'SVM, LDM, ODM, boosting and both nets on the same data, with their margins side by side',
    study: async () => (await import('./all/study.ts')).all,
    document: async () => (await import('./all/document.ts')).allDocument,
  },
};
