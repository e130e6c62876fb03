import * as Plot from '@observablehq/plot';
import type { Curves } from '../inspection/curves.ts';
import type { Evaluation } from '../inspection/evaluate.ts';
import { draw } from './draw.ts';
import { percent } from './format.ts';
import { type Html, html } from './html.ts';
import { figure, note } from './page.ts';
import { COLOURS } from './series.ts';

const [COLOUR] = COLOURS;
const GUIDE = { strokeDasharray: '4 3', strokeOpacity: 0.7 };
const DIAGONAL = [
  [0, 0],
  [1, 1],
];

function unitSquare(description: string, across: string, up: string, marks: Plot.Markish[]): Html {
  const share = (label: string): Plot.ScaleOptions => ({
    domain: [0, 1],
    label,
    labelArrow: false,
    ticks: 5,
    tickFormat: '.0%',
    grid: true,
  });
  return draw(description, {
    height: 330,
    marginTop: 28,
    marginLeft: 44,
    marginRight: 20,
    x: { ...share(across), labelAnchor: 'center' },
    y: share(up),
    r: { range: [2, 8] },
    marks,
  });
}

/** The area under the drawn curve, by trapezoids. */
const areaUnder = (points: Curves['points']): number =>
  points.reduce((area, { falseAlarms, recall }, at) => {
    const before = points[at - 1] ?? { falseAlarms: 0, recall: 0 };
    return area + ((falseAlarms - before.falseAlarms) * (recall + before.recall)) / 2;
  }, 0);

/** Without a positive class the curves pool the classes, so the means over the classes are not their areas. */
export function curveFigures({ points, share, calibration }: Curves, evaluation: Evaluation): Html {
  const { metrics, threshold, positive } = evaluation;
  const [area, average] =
    positive === null
      ? [`area ${percent(areaUnder(points))}`, '']
      : [`AUC ${percent(metrics.auc)}`, `average ${percent(metrics.averagePrecision)}`];
  const chosen = threshold === null ? [] : points.filter((point) => point.threshold >= threshold).slice(-1);
  const line = { stroke: COLOUR, strokeWidth: 2 };
  const ring = { r: 6, strokeWidth: 2 };
  const roc = unitSquare('ROC curve', 'False alarms', 'Recall', [
    Plot.line(DIAGONAL, GUIDE),
    Plot.line([{ falseAlarms: 0, recall: 0 }, ...points], { x: 'falseAlarms', y: 'recall', ...line }),
    Plot.dot(chosen, { x: 'falseAlarms', y: 'recall', ...ring }),
  ]);
  const precision = unitSquare('Precision against recall', 'Recall', 'Precision', [
    Plot.ruleY([share], GUIDE),
    Plot.line([{ ...points[0], recall: 0 }, ...points], { x: 'recall', y: 'precision', curve: 'step-before', ...line }),
    Plot.dot(chosen, { x: 'recall', y: 'precision', ...ring }),
  ]);
  const place = { x: 'predicted', y: 'observed' };
  const calibrated = calibration
    ? [
        unitSquare('Calibration', 'Predicted probability', 'How often it was so', [
          Plot.line(DIAGONAL, GUIDE),
          Plot.line(calibration, { ...place, stroke: COLOUR }),
          Plot.dot(calibration, { ...place, r: 'rows', fill: COLOUR }),
        ]),
        note('True probabilities lie on the dashed line. A larger dot stands for more rows.'),
      ]
    : note('This model has no probabilities.');
  return html`<div class="figures">
${figure(html`ROC <small>${area}</small>`, [roc, note('False alarms are the share of the other rows that are taken for the class. Guessing gives the dashed line.')])}
${figure(html`Precision against recall <small>${average}</small>`, [precision, note('Guessing gives the dashed line.')])}
${figure('Calibration', calibrated)}</div>`;
}
