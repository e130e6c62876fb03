import { readFileSync, writeFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import type { LegendEntry, Panel } from '../../src/report/document.ts';
import { drawFigure } from '../../src/report/formats/svg.ts';
import { COLOURS } from '../../src/report/series.ts';

const [OURS, OURS_TOO, OTHERS] = [COLOURS[0], COLOURS[6], COLOURS[7]];

/** The cells of the first table under a heading, without its rule. */
function tableUnder(page: string, heading: string): string[][] {
  const [table] = /^\|.*(\n\|.*)+/m.exec(readFileSync(page, 'utf8').split(`\n${heading}\n`)[1]) as string[];
  const cellsOf = (line: string): string[] =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.replaceAll('`', '').trim());
  return table.split('\n').toSpliced(1, 1).map(cellsOf);
}

function write(name: string, caption: string, panels: Panel[], legend?: LegendEntry[]): void {
  writeFileSync(`docs/results/${name}.svg`, drawFigure({ kind: 'figure', name, caption, panels, legend }).file);
}

function drawAccuracy(): void {
  const [head, ...rows] = tableUnder('docs/results/tables.md', '## The default model');
  const panels = [1, 2, 3].map((column): Panel => {
    const dots = rows.map((row) => ({
      model: row[0],
      value: Number(row[column]),
      colour: row[0].startsWith('auto') ? OURS : OTHERS,
    }));
    const at = { x: 'value', y: 'model' };
    const marks = [
      Plot.dot(dots, { ...at, r: 5, fill: 'colour' }),
      Plot.text(dots, { ...at, text: ({ value }) => value.toFixed(0), dx: 24 }),
    ];
    const y = { domain: dots.map(({ model }) => model), label: null, tickSize: 0 };
    const x = {
      label: "% of CatBoost's; less is better",
      labelArrow: false,
      ticks: 2,
      nice: true,
      insetLeft: 8,
      insetRight: 36,
    };
    return { title: head[column], plot: { width: 290, height: 170, marginLeft: 112, marginTop: 6, x, y, marks } };
  });
  write('accuracy', 'Test error and training time on public tables', panels);
}

function drawSpeed(): void {
  const [head, ...rows] = tableUnder('docs/performance.md', '## Summary');
  const legend = [OTHERS, OURS_TOO, OURS].map((colour, at) => ({ label: head[at + 2], colour }));
  const bars = rows.flatMap((row) =>
    legend.map(({ colour }, at) => ({ set: row[0], at, colour, value: Number.parseFloat(row[at + 2]) })),
  );
  const at = { fx: 'set', x: 'at', y: 'value' };
  const plot: Plot.PlotOptions = {
    width: 890,
    height: 250,
    fx: { domain: rows.map(([set]) => set), label: null, padding: 0.2, axis: 'bottom' },
    x: { axis: null },
    y: { label: 'Times as fast as LIBSVM', labelArrow: false, ticks: 5, insetTop: 12 },
    marks: [
      Plot.barY(bars, { ...at, fill: 'colour' }),
      Plot.text(bars, { ...at, text: 'value', dy: -8 }),
      Plot.ruleY([0]),
    ],
  };
  write('speed', 'Training an RBF SVM, against LIBSVM', [{ plot }], legend);
}

/** The README's two pictures, from the tables of the manual. */
export function drawCharts(): void {
  drawAccuracy();
  drawSpeed();
}
