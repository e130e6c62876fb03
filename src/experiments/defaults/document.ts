import type { Block, Document } from '../../report/document.ts';
import { counted, integer } from '../../report/format.ts';
import { COLOURS } from '../../report/series.ts';
import { ABOUT_TESTS, leadPanel, RULE_TITLES, VERSUS_HEAD, versusCells } from '../contest/versus-document.ts';
import type { Reproduction } from '../study.ts';
import type { DefaultsFindings, DefaultsTable } from './study.ts';

const percentage = (fraction: number): string => (100 * fraction).toFixed(2);
const AGAINST_UNTUNED = [
  { label: 'LDM', colour: COLOURS[1] },
  { label: 'ODM', colour: COLOURS[2] },
  { label: 'tuned SVM', colour: COLOURS[0] },
];

function groupBlocks(tables: DefaultsTable[]): Block[] {
  const [{ seen, rows }] = tables;
  const names = rows.map(({ name }) => name);
  const panels = tables.map(({ kernel, models, rows }) => {
    const series = AGAINST_UNTUNED.map(({ label, colour }) => {
      return { colour, leads: rows.map(({ accuracies }) => accuracies[models.indexOf(label)] - accuracies[0]) };
    });
    return leadPanel(`${kernel} kernel`, names, series, 'Lead over an untuned SVM, points');
  });
  return [
    { kind: 'heading', text: `Sets that the defaults were ${seen ? '' : 'not '}chosen on` },
    {
      kind: 'table',
      caption: 'Mean test accuracy, %. A model is untuned unless it says otherwise.',
      groups: [['', 1], ...tables.map(({ kernel, models }): [string, number] => [`${kernel} kernel`, models.length])],
      head: ['Data', ...tables.flatMap(({ models }) => models)],
      rows: [
        ...names.map((name, set) => [name, ...tables.flatMap((table) => table.rows[set].accuracies.map(percentage))]),
        ['Mean', ...tables.flatMap(({ means }) => means.map(percentage))],
      ],
    },
    {
      kind: 'figure',
      name: seen ? 'leads-seen' : 'leads',
      caption: 'Mean lead in test accuracy on each set.',
      legend: AGAINST_UNTUNED,
      panels,
    },
    {
      kind: 'table',
      caption: 'Model against model.',
      keys: 3,
      head: ['Kernel', 'Challenger', 'Rival', ...VERSUS_HEAD],
      rows: tables.flatMap(({ kernel, matches }) =>
        matches.map((match) => [kernel, match.challenger, match.rival, ...versusCells(match)]),
      ),
    },
    {
      kind: 'table',
      caption:
        'Other ways to choose among the candidates, against choosing by validation accuracy, over the tuned models together.',
      keys: 2,
      head: ['Kernel', 'Chosen by', ...VERSUS_HEAD],
      rows: tables.flatMap(({ kernel, rules }) =>
        rules.map((each) => [kernel, RULE_TITLES[each.rule], ...versusCells(each)]),
      ),
    },
  ];
}

export function defaultsDocument({ findings: { tables, repeats, rows } }: Reproduction<DefaultsFindings>): Document {
  const groups = [false, true].map((seen) => tables.filter((table) => table.seen === seen));
  const accuracies = tables.flatMap(({ kernel, seen, models, rows }) =>
    rows.flatMap(({ name, accuracies }) =>
      models.map((model, at) => ({ kernel, data: name, chosenOn: seen, model, accuracy: accuracies[at] })),
    ),
  );
  return {
    title: 'The default settings',
    summary:
      `SVM, LDM and ODM as train gives them, and as tune gives them with its default grids: ${counted(repeats, 'half-and-half split')} ` +
      `of each set, or of a stratified sample that leaves ${integer(rows)} training rows.`,
    blocks: [
      ...groups.flatMap((group) => (group.length > 0 ? groupBlocks(group) : [])),
      { kind: 'note', text: ABOUT_TESTS },
    ],
    csv: { accuracies },
  };
}
