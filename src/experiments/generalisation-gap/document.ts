import * as Plot from '@observablehq/plot';
import type { Block, Document, FigureBlock, Panel, TableBlock } from '../../report/document.ts';
import { counted, NONE, withMinus } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import type { Reproduction } from '../study.ts';
import type { GapFindings, Population } from './findings.ts';
import { FAMILIES } from './population.ts';
import { CONTROLS, type Control, gapOf, PREDICTORS, type Predictor, predictedGaps } from './prediction.ts';

const TITLES: Record<Predictor, string> = {
  trainError: 'Training error',
  min: 'Minimum',
  mean: 'Mean',
  variance: 'Variance',
  meanAndVariance: 'Mean and variance',
  nmv: 'NMV',
  layers: 'Quartiles',
};
const CONTROL_TITLES: Record<Control, string> = {
  overall: 'Overall',
  withinGroups: 'Within groups',
  beyondTrainError: 'Beyond training error',
};
const DRAWN: Predictor[] = ['min', 'nmv', 'meanAndVariance', 'layers'];
const NOISE = [
  { label: 'true labels', colour: COLOURS[0] },
  { label: 'a fifth of the labels wrong', colour: COLOURS[1] },
];

function scoreTable(populations: Population[]): TableBlock {
  const cell = ({ scores }: Population, predictor: Predictor, control: Control): string =>
    predictor === 'trainError' && control === 'beyondTrainError'
      ? NONE
      : withMinus(scores[predictor][control].toFixed(2));
  return {
    kind: 'table',
    caption:
      'R² on models that the fit never saw: 1 predicts the gap exactly, and 0 or less adds nothing. “Within groups” is of what ' +
      'is left once the number of rows and the noise are known, and the last column of what is left once the training error is too.',
    groups: [['', 1], ...populations.map(({ set }): [string, number] => [set, CONTROLS.length])],
    head: ['Statistic', ...populations.flatMap(() => CONTROLS.map((control) => CONTROL_TITLES[control]))],
    rows: PREDICTORS.map((predictor) => [
      TITLES[predictor],
      ...populations.flatMap((population) => CONTROLS.map((control) => cell(population, predictor, control))),
    ]),
  };
}

function predictionPanel({ set, members }: Population, predictor: Predictor): Panel {
  const [predicted, gaps] = [predictedGaps(members, 'overall', predictor), members.map(gapOf)];
  const dots = members.map(({ noise }, at) => ({
    x: 100 * predicted[at],
    y: 100 * gaps[at],
    colour: NOISE[Number(noise > 0)].colour,
  }));
  const all = dots.flatMap(({ x, y }) => [x, y]);
  const domain = [Math.min(...all), Math.max(...all)];
  const axis = { domain, labelArrow: false, ticks: 4, nice: true };
  const marks = [
    Plot.line(domain, { x: Plot.identity, y: Plot.identity, stroke: COLOURS[7] }),
    Plot.dot(dots, { x: 'x', y: 'y', r: 2.2, fill: 'colour', fillOpacity: 0.75 }),
  ];
  const x = { ...axis, label: 'Predicted gap, points' };
  return {
    title: `${set}: ${TITLES[predictor]}`,
    plot: { width: 240, height: 220, x, y: { ...axis, label: 'Gap' }, marks },
  };
}

const predictionFigure = (populations: Population[]): FigureBlock => ({
  kind: 'figure',
  name: `gaps-${populations[0].family.replace(' ', '-')}`,
  caption:
    "Each model's gap, against what one statistic predicts from the other models. A good predictor keeps the dots near the line.",
  legend: NOISE,
  panels: populations.flatMap((population) => DRAWN.map((predictor) => predictionPanel(population, predictor))),
  columns: DRAWN.length,
});

export function generalisationGapDocument({ findings: { populations } }: Reproduction<GapFindings>): Document {
  return {
    title: 'Do the margins predict the generalisation gap?',
    summary:
      `On each data set, ${counted(populations[0].members.length, 'small net')} and as many kernel machines differ in their settings, ` +
      "their number of training rows and their share of wrong labels. A model's gap is its test error less its training error. " +
      'Each statistic of the training margins predicts that gap by a regression on all the other models. The minimum, the mean ' +
      "and the variance are of the distances in the last hidden layer, or in the kernel's space. A net's quartiles are from three layers.",
    blocks: FAMILIES.flatMap((family): Block[] => {
      const own = populations.filter((population) => population.family === family);
      return [{ kind: 'heading', text: `In ${family}` }, scoreTable(own), predictionFigure(own)];
    }),
    csv: {
      models: populations.flatMap(({ set, family, members }) =>
        members.map(({ layers, group, ...member }) => ({ set, family, ...member })),
      ),
      quartiles: populations.flatMap(({ set, family, members }) =>
        members.flatMap(({ layers }, model) =>
          layers.map(([lowerFence, first, median, third, upperFence], layer) => ({
            set,
            family,
            model: model + 1,
            layer,
            lowerFence,
            first,
            median,
            third,
            upperFence,
          })),
        ),
      ),
      scores: populations.flatMap(({ set, family, scores }) =>
        PREDICTORS.map((statistic) => ({ set, family, statistic, ...scores[statistic] })),
      ),
    },
  };
}
