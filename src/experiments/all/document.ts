import * as Plot from '@observablehq/plot';
import type { Block, Document, LegendEntry, Panel } from '../../report/document.ts';
import { counted, decimal, percent } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import type { Reproduction } from '../study.ts';
import type { AllFindings, ModelMargins } from './study.ts';

const PARTS: Record<'train' | 'test', LegendEntry> = {
  test: { label: 'Held-out rows', colour: COLOURS[0] },
  train: { label: 'Training rows', colour: COLOURS[1], mark: 'line' },
};

function panelOf({ name, train, test }: ModelMargins, peak: number): Panel {
  const edge = (bin: number): number => (2 * bin) / test.shares.length - 1;
  const outline = [...train.shares, 0].map((share, bin) => [edge(bin), 100 * share]);
  return {
    title: `${name}: ${percent(test.accuracy)} accurate`,
    plot: {
      height: 200,
      x: { domain: [-1, 1], label: 'Margin / largest margin', labelArrow: false, ticks: 5 },
      y: {
        type: 'sqrt',
        domain: [0, 100 * peak],
        label: 'Share of rows, %',
        labelArrow: false,
        grid: true,
        ticks: [0, 1, 5, 10, 20, 40, 70, 100].filter((tick) => tick <= 100 * peak),
      },
      marks: [
        Plot.rectY(test.shares, {
          x1: (_, bin) => edge(bin),
          x2: (_, bin) => edge(bin + 1),
          y2: (share) => 100 * share,
          fill: PARTS.test.colour,
          fillOpacity: 0.75,
        }),
        Plot.line(outline, { curve: 'step-after', stroke: PARTS.train.colour }),
        Plot.ruleX([0], { stroke: '#c93c37' }),
        Plot.ruleY([0]),
      ],
    },
  };
}

function setBlocks({ name, trainingRows, models }: AllFindings['sets'][number], at: number): Block[] {
  const peak = Math.max(...models.flatMap(({ train, test }) => [...train.shares, ...test.shares]));
  return [
    { kind: 'heading', text: `${name}, ${counted(trainingRows, 'training row')}` },
    {
      kind: 'figure',
      name: `margins-${at + 1}`,
      caption: `Margins on ${name}, on a square-root scale. Rows left of the red line are errors.`,
      legend: Object.values(PARTS),
      panels: models.map((model) => panelOf(model, peak)),
    },
    {
      kind: 'table',
      caption: 'Means over the splits.',
      groups: [
        ['', 1],
        ['Training rows', 4],
        ['Held-out rows', 4],
      ],
      head: ['Model', ...[0, 1].flatMap(() => ['Accuracy', 'Minimum', 'Mean', 'NMV'])],
      rows: models.map(({ name, train, test }) => [
        name,
        percent(train.accuracy),
        ...[train.min, train.mean, train.nmv].map(decimal),
        `${percent(test.accuracy)} ± ${(100 * test.std).toFixed(1)}`,
        ...[test.min, test.mean, test.nmv].map(decimal),
      ]),
    },
  ];
}

export function allDocument({ findings: { sets, repeats } }: Reproduction<AllFindings>): Document {
  const margins = sets.flatMap(({ name: data, models }) =>
    models.flatMap((model) =>
      (['train', 'test'] as const).map((rows) => {
        const { accuracy, min, mean, nmv } = model[rows];
        return { data, model: model.name, rows, accuracy, min, mean, nmv };
      }),
    ),
  );
  return {
    title: 'Every family on the same data',
    summary:
      `Kernel machines, boosting and nets, each with its default settings, on the same ${counted(repeats, 'half-and-half split')} of each set. ` +
      "Each model's margins are divided by their largest size, so that their shapes can be compared. For tuned accuracies, use marginkit compare.",
    blocks: sets.flatMap(setBlocks),
    csv: { margins },
  };
}
