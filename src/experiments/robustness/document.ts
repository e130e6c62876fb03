import * as Plot from '@observablehq/plot';
import type { Block, CsvRow, Document, LegendEntry, Panel } from '../../report/document.ts';
import { brief, counted, percent } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import type { Tested } from '../contest/task.ts';
import { ABOUT_TESTS, VERSUS_HEAD, versusCells } from '../contest/versus-document.ts';
import type { Reproduction } from '../study.ts';
import type { Level, RobustnessFindings } from './study.ts';

const MEASURES: Record<keyof Tested, string> = {
  balancedAccuracy: 'Balanced accuracy',
  minorityRecall: 'Minority recall',
  accuracy: 'Accuracy',
};

type Label = (amount: number) => string;
const ratioLabel: Label = (ratio) => `${ratio} to 1`;
const shareLabel: Label = (share) => `${brief(100 * share)}%`;

const styleOf = (label: string): LegendEntry => ({
  label,
  colour: COLOURS[['SVM', 'LDM', 'ODM'].findIndex((model) => label.endsWith(model))],
  mark: label.startsWith('weighted') ? 'dashed' : 'line',
});

function panelOf(levels: Level[], measure: keyof Tested, axis: string, label: Label): Panel {
  const marks = levels[0].models.map(({ name }, model) => {
    const { colour, mark } = styleOf(name);
    const values = levels.map(({ amount, models }) => [label(amount), 100 * models[model][measure]]);
    return Plot.line(values, {
      stroke: colour,
      strokeWidth: 2,
      strokeDasharray: mark === 'dashed' ? '4 3' : undefined,
      marker: 'dot',
    });
  });
  const x = { type: 'point', domain: levels.map(({ amount }) => label(amount)), padding: 0.3, label: axis } as const;
  return { plot: { x, y: { label: `${MEASURES[measure]}, %`, labelArrow: false, grid: true, nice: true }, marks } };
}

function tablesOf(levels: Level[], axis: string, label: Label, judged: keyof Tested): Block[] {
  const measures = Object.keys(MEASURES) as (keyof Tested)[];
  return [
    {
      kind: 'table',
      caption: 'Means over the sets and splits.',
      keys: 2,
      head: [axis, 'Model', ...Object.values(MEASURES)],
      rows: levels.flatMap(({ amount, models }) =>
        models.map((model) => [label(amount), model.name, ...measures.map((measure) => percent(model[measure]))]),
      ),
    },
    {
      kind: 'table',
      caption: `${MEASURES[judged]}, model against model.`,
      keys: 3,
      head: [axis, 'Challenger', 'Rival', ...VERSUS_HEAD],
      rows: levels.flatMap(({ amount, matches }) =>
        matches.map((match) => [label(amount), match.challenger, match.rival, ...versusCells(match)]),
      ),
    },
  ];
}

export function robustnessDocument({ findings }: Reproduction<RobustnessFindings>): Document {
  const { sets, repeats, imbalance, flipped } = findings;
  const rowsOf = (levels: Level[], key: string): CsvRow[] =>
    levels.flatMap(({ amount, models }) =>
      models.flatMap(({ name, bySet }) =>
        bySet.map((tested, set) => ({ [key]: amount, model: name, data: sets[set], ...tested })),
      ),
    );
  const names = [...new Set([...flipped[0].models, ...imbalance[0].models].map(({ name }) => name))];
  return {
    title: 'Imbalanced classes and flipped labels',
    summary:
      `RBF machines on ${counted(sets.length, 'data set')}, with ${counted(repeats, 'half-and-half split')} of each. Only the training half is damaged, and ` +
      'each model is tuned on it over its default grid. A weighted model gives each class the same total weight; for LDM, the weights enter the mean and the variance too.',
    blocks: [
      {
        kind: 'figure',
        name: 'robustness',
        caption: 'Test results as the training rows get worse.',
        legend: names.map(styleOf),
        panels: [
          panelOf(imbalance, 'balancedAccuracy', 'Imbalance', ratioLabel),
          panelOf(imbalance, 'minorityRecall', 'Imbalance', ratioLabel),
          panelOf(flipped, 'accuracy', 'Labels flipped', shareLabel),
        ],
      },
      { kind: 'heading', text: 'Imbalance' },
      {
        kind: 'paragraph',
        text: 'The smallest class is cut down to the ratio, but never below five rows. Tuning goes by balanced accuracy.',
      },
      ...tablesOf(imbalance, 'Imbalance', ratioLabel, 'balancedAccuracy'),
      { kind: 'heading', text: 'Flipped labels' },
      {
        kind: 'paragraph',
        text: 'That share of the training labels is changed at random. Tuning goes by the held-out margins of those labels.',
      },
      ...tablesOf(flipped, 'Flipped', shareLabel, 'accuracy'),
      { kind: 'note', text: ABOUT_TESTS },
    ],
    csv: { imbalance: rowsOf(imbalance, 'ratio'), flipped: rowsOf(flipped, 'share') },
  };
}
