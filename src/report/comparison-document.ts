import * as Plot from '@observablehq/plot';
import { isShare, metricFacts } from '../model/metrics.ts';
import type { LabelledTask } from '../selection/by-task.ts';
import type { Comparison } from '../selection/comparison-result.ts';
import { meanAndDeviation, metricTitle, protocolText, pValue } from './comparison-summary.ts';
import type { Cell, Document, FigureBlock, Panel, TableBlock } from './document.ts';
import { nameAxis } from './draw.ts';
import { listed, modelTitle, NONE, tick } from './format.ts';
import { COLOURS } from './series.ts';

type Compared = Comparison<LabelledTask>;

/** A panel for each data set. */
export function meansFigure({ protocol: { models, metric }, datasets }: Compared): FigureBlock {
  const factor = isShare(metric) ? 100 : 1;
  const { marginLeft, text } = nameAxis(models.map(modelTitle));
  const panels = datasets.map(({ name, positive, results }): Panel => {
    const rows = models.map((model, at) => ({ ...results[model], at, colour: COLOURS[at % COLOURS.length] }));
    type Row = (typeof rows)[number];
    const end =
      (side: number) =>
      ({ mean, std }: Row): number =>
        factor * (mean + side * std);
    const splits = rows.flatMap((row) => row.values.map((value) => ({ ...row, value: factor * value })));
    const marks = [
      Plot.axisY({ ...text, tickSize: 0 }),
      Plot.dot(splits, { x: 'value', y: 'at', dy: 9, r: 2, fill: 'colour', fillOpacity: 0.45 }),
      Plot.ruleY(rows, { x1: end(-1), x2: end(1), y: 'at', stroke: 'colour', strokeWidth: 2, marker: 'tick' }),
      Plot.dot(rows, { x: end(0), y: 'at', r: 4.5, fill: 'colour' }),
    ];
    const label = `Held-out ${metricTitle(metric, positive)}${isShare(metric) ? ' (%)' : ''}`;
    const x = { label, labelArrow: false, grid: true, nice: true, ticks: 5, tickFormat: tick };
    const y = { type: 'point', padding: 0.6, label: null } as const;
    return { title: name, plot: { height: 56 + 32 * models.length, marginLeft, marginTop: 6, x, y, marks } };
  });
  const caption =
    'The mean over the splits, with a bar of one standard deviation each way. The small dots are the splits.';
  return { kind: 'figure', name: 'means', caption, panels };
}

function meansTable({ protocol: { models, metric, repeats }, datasets }: Compared): TableBlock {
  const rows = datasets.flatMap(({ name, results }) =>
    models.map((model): Cell[] => {
      const { versusFirst: test } = results[model];
      const text = meanAndDeviation(results[model], metric);
      const tested = test && repeats > 1 ? [test.outcome, pValue(test.p)] : [NONE, NONE];
      return [name, modelTitle(model), test && test.outcome !== 'tie' ? { text, tone: test.outcome } : text, ...tested];
    }),
  );
  const { title } = metricFacts(metric);
  return {
    kind: 'table',
    caption: `Held-out ${title}: the mean and the standard deviation over the splits.`,
    head: ['Data', 'Model', `Held-out ${title}`, `Against ${modelTitle(models[0])}`, 'p'],
    keys: 2,
    rows,
  };
}

/** A comparison's table, figure and numbers, for a paper. */
export function comparisonDocument(comparison: Compared): Document {
  const { protocol, datasets } = comparison;
  const { models, metric } = protocol;
  const results = datasets.flatMap(({ name, results }) =>
    models.map((model) => ({ key: { data: name, model, metric }, ...results[model] })),
  );
  return {
    title: listed(models.map(modelTitle)),
    summary: protocolText(protocol),
    blocks: [meansTable(comparison), meansFigure(comparison)],
    csv: {
      means: results.map(({ key, mean, std, versusFirst }) => ({
        ...key,
        mean,
        std,
        difference: null,
        p: null,
        outcome: null,
        ...versusFirst,
      })),
      splits: results.flatMap(({ key, values }) => values.map((value, at) => ({ ...key, split: at + 1, value }))),
    },
  };
}
