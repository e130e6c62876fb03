import type { Block, CsvRow, Document, TableBlock } from '../../report/document.ts';
import { decimal, integer, NONE, percent } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import { ABOUT_TESTS, leadPanel, VERSUS_HEAD, versusCells } from '../contest/versus-document.ts';
import type { Reproduction } from '../study.ts';
import { learnerFigure, TITLES } from './figures.ts';
import {
  ALGORITHMS,
  type AlgorithmFindings,
  BOUNDS,
  type BoostingFindings,
  type Figure,
  type LearnerFindings,
  QUANTILE_STEPS,
  type SetFindings,
} from './findings.ts';
import type { TunedFindings } from './tuned.ts';

const COMPARED: [Figure, title: string, format: (value: number) => string][] = [
  ['testError', 'Test error', percent],
  ['min', 'Minimum margin', decimal],
  ['mean', 'Mean', decimal],
  ['median', 'Median', decimal],
  ['variance', 'Variance', decimal],
];
const BOUND_TITLES = ['Schapire', 'Breiman', 'Equilibrium', 'Gao–Zhou'];

function marginTable({ learner, sets }: LearnerFindings): TableBlock {
  return {
    kind: 'table',
    caption: `With ${learner}, after the last round: means over the splits. “Differ” counts the splits on which the two are not the same model.`,
    groups: [['', 2], ...COMPARED.map(([, title]): [string, number] => [title, 2])],
    head: ['Data', 'Differ', ...COMPARED.flatMap(() => ALGORITHMS.map((name) => TITLES[name]))],
    rows: sets.map(({ name, differing, splits, algorithms }) => [
      name,
      `${differing}/${splits}`,
      ...COMPARED.flatMap(([figure, , format]) => ALGORITHMS.map((one) => format(algorithms[one].last[figure]))),
    ]),
  };
}

function zeroTable({ learner, sets }: LearnerFindings): TableBlock {
  return {
    kind: 'table',
    caption: `AdaBoost with ${learner}, at the first round looked at that has no training error and at the end, over the splits that get there with rounds to spare.`,
    groups: [
      ['', 4],
      ['Test error', 2],
      ['Splits that ended early', 2],
    ],
    head: ['Data', 'Splits', 'Round', 'Last round', 'Then', 'At the end', ...ALGORITHMS.map((name) => TITLES[name])],
    rows: sets.map(({ name, splits, afterZero: zero, algorithms }) => [
      name,
      `${zero?.splits ?? 0}/${splits}`,
      zero ? integer(Math.round(zero.round)) : NONE,
      integer(algorithms.adaboost.last.round),
      percent(zero?.testError ?? null),
      percent(zero?.lastTestError ?? null),
      ...ALGORITHMS.map((one) => String(algorithms[one].endedEarly)),
    ]),
  };
}

function boundTable({ learner, sets }: LearnerFindings): TableBlock {
  const cells = ({ last, bounds }: AlgorithmFindings, splits: number): string[] => [
    decimal(last.testError),
    ...BOUNDS.map((name) => {
      const bound = bounds[name];
      return bound ? `${bound.mean.toFixed(bound.mean < 10 ? 2 : 0)}${bound.splits < splits ? '*' : ''}` : NONE;
    }),
  ];
  return {
    kind: 'table',
    caption:
      `The four bounds with ${learner}, beside the test error. A bound of 1 or more is vacuous, and Schapire's is only indicative. ` +
      `A dash means that the theorem's conditions fail, as all do for more than two classes; * that they fail on some splits.`,
    groups: [['', 2], ...ALGORITHMS.map((name): [string, number] => [TITLES[name], 5])],
    head: ['Data', 'Rows', ...ALGORITHMS.flatMap(() => ['Error', ...BOUND_TITLES])],
    rows: sets.map(({ name, trainingRows, splits, algorithms }) => [
      name,
      integer(trainingRows),
      ...ALGORITHMS.flatMap((one) => cells(algorithms[one], splits)),
    ]),
  };
}

function tunedBlocks({ models, sets, matches }: TunedFindings): Block[] {
  const legend = matches.map(({ challenger, rival }, at) => ({
    label: `${challenger} over ${rival}`,
    colour: COLOURS[at],
  }));
  const series = matches.map((match, at) => ({
    colour: COLOURS[at],
    leads: match.sets.map(({ difference }) => difference),
  }));
  const panel = leadPanel(
    'Tuned',
    sets.map(({ name }) => name),
    series,
    'Lead in test accuracy, points',
  );
  return [
    { kind: 'heading', text: 'Narrowing the margins on purpose' },
    {
      kind: 'table',
      caption:
        "Each model is tuned by cross-validation on half of the rows, and tested on the others. The variation is the training margins' deviation over their mean.",
      groups: [
        ['', 1],
        ['Test accuracy', models.length],
        ['Variation', models.length],
      ],
      head: ['Data', ...models, ...models],
      rows: sets.map(({ name, accuracies, variations }) => [
        name,
        ...accuracies.map(percent),
        ...variations.map(decimal),
      ]),
    },
    {
      kind: 'table',
      caption: 'Model against model.',
      keys: 2,
      head: ['Challenger', 'Rival', ...VERSUS_HEAD],
      rows: matches.map((match) => [match.challenger, match.rival, ...versusCells(match)]),
    },
    {
      kind: 'figure',
      name: 'tuned-leads',
      caption: 'Mean lead in test accuracy on each set.',
      legend,
      panels: [panel],
    },
    { kind: 'note', text: ABOUT_TESTS },
  ];
}

export function boostingMarginsDocument({ findings: { learners, tuned } }: Reproduction<BoostingFindings>): Document {
  const csvOf = (rows: (own: AlgorithmFindings, set: SetFindings) => CsvRow[]): CsvRow[] =>
    learners.flatMap(({ depth, signed, sets }) =>
      sets.flatMap((set) =>
        ALGORITHMS.flatMap((model) =>
          rows(set.algorithms[model], set).map((row) => ({ data: set.name, depth, signed, model, ...row })),
        ),
      ),
    );
  return {
    title: 'The margins of AdaBoost and arc-gv',
    summary:
      "Reyzin and Schapire's experiment, as Zhou (2014) tells it: AdaBoost and arc-gv boost the same weak learner on the same " +
      'splits. Stumps hold its complexity fixed; trees of limited depth only cap it. The first run, whose arc-gv heeds the ' +
      'minimum margin ϱ whatever its sign, is the test of their claims. In the other two ϱ is held at 0 or above, so arc-gv ' +
      'is AdaBoost for as long as a training row is wrong. The two are compared on the sets where they differ.',
    blocks: [
      ...learners.flatMap((one): Block[] => [
        { kind: 'heading', text: `With ${one.learner}` },
        ...(one.signed ? [marginTable] : [marginTable, zeroTable, boundTable]).map((table) => table(one)),
      ]),
      ...(tuned ? tunedBlocks(tuned) : []),
      { kind: 'heading', text: 'Round by round' },
      ...learners.map(learnerFigure),
    ],
    csv: {
      ...(tuned && {
        tuned: tuned.sets.flatMap(({ name, accuracies, variations }) =>
          tuned.models.map((model, at) => ({ data: name, model, accuracy: accuracies[at], variation: variations[at] })),
        ),
      }),
      rounds: csvOf(({ curve }) => curve),
      distributions: csvOf(({ quantiles }) =>
        quantiles.map((margin, step) => ({ share: step / QUANTILE_STEPS, margin })),
      ),
      bounds: csvOf(({ bounds, last }, { trainingRows }) =>
        BOUNDS.map((bound) => ({
          trainingRows,
          testError: last.testError,
          bound,
          mean: null,
          least: null,
          splits: 0,
          ...bounds[bound],
        })),
      ),
    },
  };
}
