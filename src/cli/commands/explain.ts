import { basename } from 'node:path';
import type { Command } from 'commander';
import { optionError } from '../../base/errors.ts';
import { counted, describeValue } from '../../base/messages.ts';
import { positionsByKey, range } from '../../base/vectors.ts';
import { type Dataset, pickRows } from '../../data/dataset.ts';
import type { ExplainedRow, Explanation } from '../../inspection/explain.ts';
import { reasonsBySize } from '../../inspection/reasons.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { checkFiles, readModelWithRange, readToPredict } from '../files.ts';
import type { CommonFlags, ReadFlags } from '../flags.ts';
import { addCommonFlags, addForceFlag, addRangeFlag, addReadFlags, countFlag, gathered } from '../flags.ts';
import { figure, percent, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags &
  ReadFlags & { range?: string | false; report?: string; rows?: number; show?: string[]; showId?: string[] };

const [MOST_COLUMNS, MOST_REASONS] = [20, 4];
/** Unless rows are asked for. */
const FIRST_ROWS = { printed: 5, reported: 12 };

/** The rows that --show and --show-id name, counted from 0. */
function askedRows(
  {
    x: {
      shape: [count],
    },
    ids,
    source,
  }: Dataset,
  { show = [], showId = [] }: Flags,
): number[] {
  const items = (lists: string[]): string[] => lists.flatMap((list) => list.split(',')).map((item) => item.trim());
  const byNumber = items(show).flatMap((item) => {
    const [first, last = first] = /^\d+(-\d+)?$/.test(item) ? item.split('-').map(Number) : [0];
    if (first >= 1 && first <= last && last <= count)
      return Array.from(range(last - first + 1), (at) => first - 1 + at);
    throw optionError(
      `--show: expected rows such as 3,17-20 but found ${describeValue(item)}, and ${source} has ${counted(count, 'row')}. For an id, give --show-id.`,
    );
  });
  const byId = showId
    .flatMap((list) => (ids?.values.includes(list) ? list : items([list])))
    .flatMap((id) => {
      if (!ids) throw optionError(`--show-id: ${source} has no column of ids. Name one with --keep, or give --show.`);
      const own = ids.values.flatMap((value, row) => (value === id ? row : []));
      if (own.length > 0) return own;
      throw optionError(`--show-id: no row of ${source} has the ${ids.name} ${describeValue(id)}.`);
    });
  return [...new Set([...byNumber, ...byId])];
}

function describe({ importance, rows }: Explanation, shown: ExplainedRow[]): string[] {
  const signed = (value: number): string => `${value > 0 ? '+' : ''}${figure(value)}`;
  const lines = shown.map((row) => [
    row.id === undefined ? String(row.row) : `${row.row} (${row.id})`,
    (typeof row.answer === 'number' ? figure(row.answer) : String(row.answer)) +
      (row.probability === undefined ? '' : ` ${percent(row.probability)}`),
    figure(row.score),
    figure(row.baseline),
    reasonsBySize(row)
      .slice(0, MOST_REASONS)
      .map(([name, value]) => `${name} (${signed(value)})`)
      .join(', '),
  ]);
  return [
    ...table([
      ['Column', 'Importance'],
      ...importance.slice(0, MOST_COLUMNS).map(({ column, value }) => [column, percent(value)]),
    ]),
    '',
    ...table([['Row', 'Answer', 'Score', 'Baseline', 'Largest contributions'], ...lines]),
    ...(rows.length > shown.length || importance.length > MOST_COLUMNS
      ? ['For every row and column, add --json.']
      : []),
  ];
}

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { explain } = await import('../../inspection/explain.ts');
  const output = { path: flags.report, kind: KINDS.explanationReport };
  const policy = await checkFiles([modelPath, path, flags.labels, flags.range], flags, output);
  const model = await readModelWithRange(session, modelPath, flags.range);
  const all = await readToPredict(session, path, flags, model);
  const asked = askedRows(all, flags);
  const data =
    flags.rows === undefined
      ? all
      : pickRows(all, [...new Set([...range(Math.min(flags.rows, all.x.shape[0])), ...asked])]);
  const explanation = await explain(model, data, session.options);
  const placesOf = positionsByKey(explanation.rows.map(({ row }) => row - 1));
  const shown = (first: number): ExplainedRow[] =>
    asked.length > 0
      ? asked.flatMap((row) => placesOf.get(row) ?? []).map((at) => explanation.rows[at])
      : explanation.rows.slice(0, first);
  if (flags.report !== undefined) {
    const { explanationReport } = await import('../../report/index.ts');
    const content = explanationReport(
      { model, file: basename(modelPath), data: basename(path) },
      explanation,
      shown(FIRST_ROWS.reported),
    );
    await writeOutputs([{ ...output, path: flags.report, content }], policy);
  }
  const direction =
    model.task === 'tags'
      ? ['A row gets the tags whose scores are positive.']
      : model.classes.length === 2
        ? [`A positive score speaks for ${model.classes[1]}.`]
        : [];
  await session.finish(explanation, () => [
    ...describe(explanation, shown(FIRST_ROWS.printed)),
    ...direction,
    ...(flags.report ? [`Report: ${flags.report}`] : []),
  ]);
}

export function addExplain(program: Command): void {
  const command = program
    .command('explain')
    .description("say which columns matter to a model, and what each adds to each row's score")
    .argument('<model>', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'the rows; the label may be absent')
    .option('--rows <n>', 'explain only the first n rows, and any that are to be shown', countFlag)
    .option('--show <rows>', 'the rows whose reasons to show, such as 3,17-20 (default: the first few)', gathered)
    .option('--show-id <ids>', 'the same, by their cells in the id column', gathered)
    .option('--report <file>', 'write an HTML page with the figures');
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'explain model.json new.csv --report reasons.html',
    'explain model.json new.csv --show-id C1042',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
