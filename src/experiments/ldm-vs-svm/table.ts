import type { Rule } from '../../selection/cross-validation.ts';
import { combinations } from '../../selection/grid.ts';
import { meanAndStd, meanOf } from '../../selection/statistics.ts';
import type { RoundScores } from '../contest/contest.ts';
import { type Versus, versus } from '../contest/versus.ts';
import { type PaperCell, paperCell, REPEATED_SET } from './paper.ts';
import { COLUMNS, type Column, KERNELS, MATCHES, PROTOCOLS, type TableKernel } from './protocols.ts';

/** The table itself chooses by the first, as the paper does. */
export const RULES: Rule[] = ['metric', 'tie-break', 'smoothed', 'normal'];

export interface TableRow {
  name: string;
  cells: Record<Column, { mean: number; std: number; accuracies: number[] }>;
  paper: PaperCell | null;
}

export interface KernelTable {
  kernel: TableKernel;
  rows: TableRow[];
  means: Record<Column, number>;
  paperMeans: { svm: number; ldm: number } | null;
  matches: (Versus & { challenger: Column; rival: Column })[];
  /** Each other rule against choosing by accuracy. */
  rules: (Versus & { rule: Rule; column: Column })[];
  /** Each grid point's cross-validated accuracy, averaged over the sets and splits: how it would do as a default. */
  points: { column: Column; point: Record<string, unknown>; validation: number }[];
}

const byColumn = <Value>(value: (column: Column, at: number) => Value): Record<Column, Value> =>
  Object.fromEntries(COLUMNS.map((column, at) => [column, value(column, at)])) as Record<Column, Value>;

export async function tableOf(
  kernel: TableKernel,
  names: string[],
  scores: RoundScores,
  ownData: boolean,
): Promise<KernelTable> {
  const repeated = names.map((name) => !ownData && name === REPEATED_SET && names.includes('vote'));
  const accuracies = (column: Column, rule = 0): number[][] =>
    scores.map((set) => set[COLUMNS.indexOf(column)].map(({ tests }) => tests[rule].accuracy));
  const tested = byColumn((column) => accuracies(column));
  const rows = names.map(
    (name, set): TableRow => ({
      name,
      cells: byColumn((column) => ({ ...meanAndStd(tested[column][set]), accuracies: tested[column][set] })),
      paper: ownData ? null : paperCell(name, kernel),
    }),
  );
  const paperMean = (model: 'svm' | 'ldm'): number => meanOf(names.map((name) => paperCell(name, kernel)[model].mean));
  const matches = MATCHES.map(async ([challenger, rival]) => ({
    challenger,
    rival,
    ...(await versus(tested[challenger], tested[rival], repeated)),
  }));
  const rules = RULES.slice(1).flatMap((rule, at) =>
    COLUMNS.map(async (column) => ({
      rule,
      column,
      ...(await versus(accuracies(column, at + 1), tested[column], repeated)),
    })),
  );
  const points = COLUMNS.flatMap((column, entrant) => {
    const all = scores.flatMap((set, at) => (repeated[at] ? [] : set[entrant]));
    return combinations({ ...PROTOCOLS[column], ...KERNELS[kernel] }).map((point, at) => {
      return { column, point, validation: meanOf(all.map(({ validation }) => validation[at])) / 1000 };
    });
  });
  return {
    kernel,
    rows,
    means: byColumn((column) => meanOf(rows.map(({ cells }) => cells[column].mean))),
    paperMeans: ownData ? null : { svm: paperMean('svm'), ldm: paperMean('ldm') },
    matches: await Promise.all(matches),
    rules: await Promise.all(rules),
    points,
  };
}
