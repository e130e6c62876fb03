import type { TableKernel } from './protocols.ts';

type Printed = [svm: number, svmStd: number, ldm: number, ldmStd: number, ldmWins: boolean];

/** Table 1 of Z.-H. Zhou, "Large Margin Distribution Learning" (2014), in thousandths. LDM loses on no set there. */
const TABLE: Record<string, Record<TableKernel, Printed>> = {
  promoters: { linear: [723, 71, 721, 69, false], RBF: [684, 100, 715, 74, true] },
  'planning-relax': { linear: [683, 31, 706, 34, true], RBF: [708, 35, 707, 34, false] },
  colic: { linear: [814, 35, 832, 26, true], RBF: [822, 33, 841, 18, true] },
  parkinsons: { linear: [846, 38, 865, 30, true], RBF: [929, 29, 927, 29, false] },
  'colic.ORIG': { linear: [618, 27, 619, 42, false], RBF: [638, 43, 641, 44, false] },
  sonar: { linear: [725, 39, 736, 36, false], RBF: [842, 34, 846, 32, false] },
  vote: { linear: [934, 22, 970, 14, true], RBF: [946, 16, 968, 13, true] },
  house: { linear: [942, 15, 968, 11, true], RBF: [953, 20, 964, 13, true] },
  heart: { linear: [799, 29, 791, 30, false], RBF: [808, 25, 822, 29, true] },
  'breast-cancer': { linear: [717, 33, 725, 27, true], RBF: [729, 30, 753, 27, true] },
  haberman: { linear: [734, 30, 738, 20, false], RBF: [727, 24, 731, 27, false] },
  vehicle: { linear: [959, 12, 959, 13, false], RBF: [992, 7, 993, 6, false] },
  clean1: { linear: [803, 35, 814, 19, true], RBF: [890, 20, 891, 24, false] },
  wdbc: { linear: [963, 12, 968, 11, true], RBF: [951, 11, 961, 10, true] },
  isolet: { linear: [995, 3, 997, 2, true], RBF: [998, 2, 998, 2, false] },
  'credit-a': { linear: [861, 14, 864, 13, true], RBF: [858, 14, 861, 13, false] },
  austra: { linear: [857, 13, 859, 15, false], RBF: [853, 13, 857, 14, true] },
  australian: { linear: [844, 19, 866, 14, true], RBF: [815, 14, 854, 16, true] },
  fourclass: { linear: [724, 14, 723, 14, false], RBF: [998, 3, 998, 3, false] },
  german: { linear: [711, 30, 738, 16, true], RBF: [731, 19, 743, 16, true] },
};

export const PAPER_SETS: string[] = Object.keys(TABLE);

/** Our copy of it is `vote` again, so it is no further evidence. */
export const REPEATED_SET = 'house';

export const DISTINCT_SETS: string[] = PAPER_SETS.filter((name) => name !== REPEATED_SET);

export interface PaperCell {
  svm: { mean: number; std: number };
  ldm: { mean: number; std: number };
  ldmWins: boolean;
}

export function paperCell(set: string, kernel: TableKernel): PaperCell {
  const [svm, svmStd, ldm, ldmStd, ldmWins] = TABLE[set][kernel];
  return { svm: { mean: svm / 1000, std: svmStd / 1000 }, ldm: { mean: ldm / 1000, std: ldmStd / 1000 }, ldmWins };
}
