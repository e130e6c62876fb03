import * as Plot from '@observablehq/plot';
import type { Block, LegendEntry, Panel } from '../../report/document.ts';
import { decimal } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import type { Aim, Scene, SeparatorFindings } from './separators.ts';

const LINES: Record<Aim, LegendEntry> = {
  minimum: { label: 'Best minimum (hard SVM)', colour: COLOURS[0], mark: 'line' },
  'soft minimum': { label: 'Soft SVM, C = 1', colour: COLOURS[0], mark: 'dashed' },
  mean: { label: 'Best mean', colour: COLOURS[2], mark: 'line' },
  distribution: { label: 'Best distribution (LDM)', colour: COLOURS[1], mark: 'line' },
};
const AIMS = Object.keys(LINES) as Aim[];
const REACH = 3.6;

function panelOf(title: string, { x, y, separators }: Scene, regular: number): Panel {
  const lines = AIMS.map((aim) => {
    const [a, b] = separators[aim].normal;
    const { offset } = separators[aim];
    const ends = [-2 * REACH, 2 * REACH].map((along) => [-offset * a - along * b, -offset * b + along * a]);
    const { colour, mark } = LINES[aim];
    return Plot.line(ends, {
      stroke: colour,
      strokeWidth: 2,
      strokeDasharray: mark === 'dashed' ? '4 3' : undefined,
      clip: true,
    });
  });
  const ofClass = (side: number): Scene['x'] => x.filter((_, at) => y[at] === side);
  const scale = { domain: [-REACH, REACH], axis: null };
  const marks = [
    Plot.frame({ strokeOpacity: 0.2 }),
    lines,
    Plot.dot(ofClass(1), { r: 3, fill: 'currentColor' }),
    Plot.dot(ofClass(-1), { r: 3, strokeWidth: 1 }),
    Plot.dot(x.slice(regular), { r: 8, stroke: '#c93c37' }),
  ];
  const margins = { marginLeft: 4, marginRight: 4, marginTop: 4, marginBottom: 4 };
  return { title, plot: { width: 380, height: 380, ...margins, x: scale, y: scale, marks } };
}

export function separatorBlocks({ clean, noisy, turns, draws }: SeparatorFindings): Block[] {
  const statistics = ({ separators }: Scene, aim: Aim): string[] =>
    (['min', 'mean', 'variance'] as const).map((name) => decimal(separators[aim][name]));
  return [
    { kind: 'heading', text: 'Three separators' },
    {
      kind: 'figure',
      name: 'separators',
      caption:
        "Zhou's Figures 1 and 2, solved on random points: the separators with the best minimum, mean and distribution of margins.",
      legend: Object.values(LINES),
      panels: [
        panelOf('Separable classes', clean, clean.x.length),
        panelOf('With two outliers, ringed', noisy, clean.x.length),
      ],
    },
    {
      kind: 'table',
      caption: `The distances of those points from each line, and how far the outliers turn it on average over ${draws} draws.`,
      groups: [
        ['', 1],
        ['Separable', 3],
        ['With outliers', 4],
      ],
      head: ['Separator', 'Minimum', 'Mean', 'Variance', 'Minimum', 'Mean', 'Variance', 'Turn'],
      rows: AIMS.map((aim) => [
        LINES[aim].label,
        ...statistics(clean, aim),
        ...statistics(noisy, aim),
        `${turns[aim].toFixed(1)}°`,
      ]),
    },
  ];
}
