import { errorInData } from '../../base/errors.ts';
import { columnArgument, describeColumn, optionName, positionalName } from '../../base/messages.ts';
import { isMissing } from '../cells/plain.ts';
import { matchTable } from '../preparation/match.ts';
import type { Column } from '../table.ts';
import { distinctCount, isEmpty, spelledOut } from '../table.ts';
import { columnNamed, findColumn, findColumns } from './column-list.ts';
import { hasIdName, LABEL_NAMES } from './names.ts';
import type { SchemaOptions } from './options.ts';
import type { Sheet } from './typing.ts';

/** The roles that the user, the source or a model has settled, and the label. */
export interface Roles {
  /** All the columns that count as part of the table. */
  readonly present: readonly Column[];
  /** Unless a model has settled them, they may still include ids. */
  readonly features: readonly Column[];
  readonly label?: Column;
  /** Why it is the label, if that is a guess; and what to ask, if another column is as likely. */
  readonly guess?: { reason: string; doubt?: string };
  readonly weight?: Column;
  readonly group?: Column;
  readonly time?: Column;
  readonly ignored: ReadonlySet<Column>;
  readonly kept: ReadonlySet<Column>;
}

/** Below this many rows, an empty column of a headerless file may be a feature that happens to be missing. */
const FEW_ROWS = 10;

export function assignRoles(sheet: Sheet, options: SchemaOptions): Roles {
  const { like, weightsOptional } = options;
  const { columns, named, shape } = sheet.x;
  const [ignored, kept] = (['ignore', 'keep'] as const).map((key) =>
    findColumns(sheet, options[key], key, like !== undefined),
  );
  const given =
    options.label === undefined
      ? columns.find(({ role }) => role === 'label')
      : findColumn(sheet, options.label, 'label');
  const [group, time, weight] = (['group', 'time', 'weightColumn'] as const).map((key) => {
    const wanted = like && key !== 'weightColumn' ? undefined : options[key];
    if (wanted === undefined || (key === 'time' && wanted === false)) return undefined;
    const [column] = weightsOptional
      ? findColumns(sheet, [wanted as string], key, true)
      : [findColumn(sheet, wanted as string, key)];
    if (column && column === given)
      throw errorInData(sheet, `\`label\` and ${optionName(key)} both name ${describeColumn(column.name)}.`);
    return column;
  });
  for (const column of columns)
    if (column.role === 'ignored' && !kept.has(column) && column !== given) ignored.add(column);
  const filled = columns.filter((column) => column.name !== positionalName(column.position) || !isEmpty(column));
  const isFree = (column: Column): boolean => !ignored.has(column) && ![weight, given, group].includes(column);
  const settled = { weight, ignored, kept };

  if (like) {
    const label = given ?? (like.labelName ? columnNamed(columns, like.labelName) : undefined);
    const rest = filled.filter(isFree);
    const match = matchTable(like, sheet, {
      filled,
      free: rest,
      label: named && like.names && like.labelName ? label : (given ?? namedLabel(rest)),
    });
    return { ...settled, present: filled, features: match.inputs, label: given ?? match.label };
  }
  const present = !named && shape[0] < FEW_ROWS ? columns.slice(0, (filled.at(-1)?.position ?? -1) + 1) : filled;
  const free = present.filter(isFree);
  const guess =
    given || !options.guessesLabel
      ? undefined
      : guessLabel(
          free.filter((column) => !column.role),
          time,
        );
  const label = given ?? guess?.label;
  return { ...settled, present, features: free.filter((column) => column !== label), label, guess, group, time };
}

function namedLabel(columns: readonly Column[]): Column | undefined {
  const byName = (wanted: string): Column | undefined => columns.find(({ name }) => name.toLowerCase() === wanted);
  // Beside x, y is a coordinate.
  return LABEL_NAMES.filter((name) => name !== 'y' || !byName('x') || byName('y') === columns.at(-1))
    .map(byName)
    .find(Boolean);
}

function isYesOrNo(column: Column): boolean {
  const values = distinctCount(column, 5) < 5 ? spelledOut(column).categories.filter((text) => !isMissing(text)) : [];
  return values.length === 2 && values.every((text) => /^(?:yes|no|y|n|true|false|[01](?:\.0)?)$/i.test(text));
}

function guessLabel(
  columns: readonly Column[],
  time?: Column,
): (NonNullable<Roles['guess']> & { label: Column }) | undefined {
  const named = namedLabel(columns);
  const last =
    columns.findLast((column) => column !== time && !hasIdName(column.name) && !isEmpty(column)) ?? columns.at(-1);
  if (!last) return undefined;
  const [nominal, otherNominal] = columns.filter(({ declared }) => declared === 'categories');
  // A class is as often a ticket's or a ship's. In an ARFF file, the only attribute of two declared values may stand first.
  const rival = named
    ? /^(?:class|y)$/i.test(named.name) &&
      named !== last &&
      isYesOrNo(last) &&
      columns.every((column) => column === last || !isYesOrNo(column)) &&
      named
    : nominal !== last && nominal === columns[0] && !otherNominal && distinctCount(nominal, 3) === 2 && nominal;
  const [one, other] = [rival || last, last].map(({ name }) => `\`label: ${columnArgument(name)}\``);
  const doubt = rival
    ? `the label may be ${describeColumn(rival.name)} or the last column. Say which, with ${one} or ${other}.`
    : undefined;
  return { label: named ?? last, reason: named ? 'is named like a label' : 'is the last column', doubt };
}
