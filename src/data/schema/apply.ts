import { dataError, errorInCell } from '../../base/errors.ts';
import { aboutData, describeColumn, describeValue, positionalName } from '../../base/messages.ts';
import { labelsOf } from '../classes.ts';
import type { Dataset } from '../dataset.ts';
import { leadingColumn } from '../disclosure.ts';
import { trusted } from '../features.ts';
import { typedInputs } from '../preparation/match.ts';
import type { Preparation } from '../preparation/shape.ts';
import type { Source } from '../sources/source.ts';
import { groupsFrom, timesFrom } from '../splits/keys.ts';
import type { Column, Table } from '../table.ts';
import { allColumns, cellText, isTable, ownSchema, textColumn } from '../table.ts';
import { separatorIn, tagsInColumn } from '../tags.ts';
import type { Label } from '../types.ts';
import { columnNamed, findColumns } from './column-list.ts';
import type { Inferred } from './infer.ts';
import { inferSchema } from './infer.ts';
import type { Kind } from './kinds.ts';
import { guessKind, numberKind } from './kinds.ts';
import type { Labels } from './labels.ts';
import { labelsFrom } from './labels.ts';
import { hasIdName } from './names.ts';
import type { SchemaOptions } from './options.ts';
import type { Roles } from './roles.ts';
import { assignRoles } from './roles.ts';
import { guessesOf, isInput } from './schema.ts';
import { withGuessedTime } from './time-order.ts';
import type { Sheet } from './typing.ts';
import { asText, typed } from './typing.ts';

export function labelsOfRoles(sheet: Sheet, { label, guess }: Partial<Roles>, options: SchemaOptions): Labels {
  const { like, text, tagSeparator = like?.schema?.find(({ role }) => role === 'label')?.tagSeparator } = options;
  if (guess?.doubt) return { whyNoLabels: aboutData(sheet, guess.doubt) };
  if (!label) {
    const expected = like?.labelName ? ` (in training it was ${describeColumn(like.labelName)})` : '';
    return sheet.source
      ? { whyNoLabels: `${sheet.source} has no label column${expected}. Add one, or name it with \`label\`.` }
      : {};
  }
  const spelt: Kind = { kind: 'category', reason: '' };
  const kind = findColumns(sheet, text, 'text', true).has(label)
    ? { ...spelt, gaps: ['?'] }
    : like?.hasSpeltLabels
      ? spelt
      : undefined;
  return labelsFrom(label, sheet, { kind, isTraining: !like, tagSeparator });
}

const ownLabels = (y: Label[], { tagSeparator }: SchemaOptions): Labels =>
  tagSeparator === undefined
    ? { y }
    : { y, tags: tagsInColumn(textColumn('y', 0, y.map(String)), y.length, tagSeparator) };

export function weightsFrom(given: Column, sheet: Sheet): Float64Array {
  const kind = numberKind(given, sheet);
  const column = kind?.kind === 'number' ? typed(given, kind, sheet) : asText(given, { kind: 'category' });
  const weights =
    column.kind === 'number'
      ? column.values
      : Float64Array.from(column.codes, (code) => Number(column.categories[code]));
  const bad = weights.findIndex((weight) => !(weight >= 0 && Number.isFinite(weight)));
  if (bad < 0) return weights;
  const problem = `a weight must be a number of 0 or more, but found ${describeValue(cellText(given, bad) ?? '')}. Correct it.`;
  throw errorInCell(sheet, bad, given.name, problem);
}

function idsFrom(column: Column, rows: number): Dataset['ids'] {
  const values = Array.from({ length: rows }, (_, row) => cellText(column, row) ?? '');
  return { name: column.name === positionalName(column.position) ? 'id' : column.name, values };
}

/** Sorts a source's columns into features, label, weights, groups and ids: as a model's schema says, or else by inferring one. */
export function withSchema(data: Source & Dataset, options: SchemaOptions): Dataset {
  const { like, decimal } = options;
  const [{ x, source }, [rows]] = [data, data.x.shape];
  if (rows === 0 && !like && source) throw dataError(`${source} has a header but no rows of data.`);
  const sheet = { ...data, decimal };
  const roles = assignRoles(sheet, options);
  const labels = data.y ? ownLabels(data.y, options) : labelsOfRoles(sheet, roles, options);
  const weights = roles.weight ? weightsFrom(roles.weight, sheet) : data.weights;
  const plain: Inferred[] = like ? [] : inferSchema({ ...sheet, ...labels, weights }, roles, options);
  const guessesTime = options.time === undefined && !data.times && !data.groups;
  const inferred = guessesTime ? withGuessedTime(plain, sheet) : plain;
  const withRole = (...wanted: string[]): Column[] =>
    inferred.flatMap(({ entry, column }) => (wanted.includes(entry.role) ? column : []));
  const columns = like ? typedInputs(like, roles.features, sheet) : withRole('feature', 'time');
  const used = new Set(columns.map(({ position }) => position));
  const setAside = roles.present.filter(({ position }) => !used.has(position));
  const schema = like ? (like.schema?.filter(isInput) ?? ownSchema(columns)) : inferred.map(({ entry }) => entry);

  const ids = withRole('id', 'group').filter(({ position }) => position !== roles.group?.position);
  const id = like ? leadingColumn(setAside, roles, like.schema) : (ids.find(({ name }) => hasIdName(name)) ?? ids[0]);
  const time = inferred.find(({ column }) => column.position === roles.time?.position)?.column;
  const times = time ? timesFrom(time, data) : data.times;
  const group = roles.group ?? (times || data.groups ? undefined : withRole('group')[0]);
  const notices = [...data.notices, ...(like ? [] : guessesOf(schema))];
  if (options.weightColumn !== undefined && !roles.weight)
    notices.push(`${source} has no column of weights, so each row counts once.`);
  return {
    ...data,
    x: trusted<Table>({ ...x, columns, shape: [rows, columns.length], schema, setAside }),
    ...labels,
    weights,
    groups: group ? groupsFrom(asText(group, { kind: 'category', gaps: ['?'] })) : data.groups,
    times,
    labelName: roles.label?.name,
    ids: id && idsFrom(x.columns[id.position], rows),
    notices,
  };
}

/** Records that are measured against a model hold their labels under the name that those had in training. */
export function withOwnLabels(data: Dataset, like: Preparation): Dataset {
  const { x } = data;
  const label = isTable(x) && !x.schema && !data.y && like.labelName && columnNamed(x.columns, like.labelName);
  return label ? { ...data, ...labelsOfRoles({ ...data, x }, { label }, { like }) } : data;
}

/** Records get their schema only when they are trained on, since a model has its own. */
export const forTraining = (data: Dataset): Dataset =>
  isTable(data.x) && !data.x.schema ? withSchema(data as Source & Dataset, {}) : data;

/** Notes in the schema whether the labels were taken for a quantity or for classes, and why. */
export function withLabelKind(data: Dataset, kind: 'number' | 'category', why?: string): Dataset {
  if (!isTable(data.x)) return data;
  const schema = data.x.schema?.map((entry) =>
    entry.role === 'label'
      ? { ...entry, kind, reason: [entry.reason.split(', and ')[0], why ?? []].flat().join(', and ') }
      : entry,
  );
  return { ...data, x: trusted<Table>({ ...data.x, schema }) };
}

/** The rows with their tags. Labels that are no lists are split at `separator`, or at the one that they have. */
export function withTags(data: Dataset, separator?: string): Dataset & { tags: string[][] } {
  if (data.tags) return { ...data, tags: data.tags };
  const { x, labelName } = data;
  // A cell may be empty, which is no fault here.
  if (!data.someLabels) labelsOf(data);
  const column =
    (isTable(x) && x.setAside?.find(({ name }) => name === labelName)) ||
    textColumn('y', 0, labelsOf(data).map(String));
  const tagSeparator = separator ?? separatorIn(column, data);
  const tags = tagsInColumn(column, x.shape[0], tagSeparator) as string[][];
  const schema = isTable(x) && x.schema?.map((entry) => (entry.role === 'label' ? { ...entry, tagSeparator } : entry));
  const y = tags.map((own) => own.join(tagSeparator));
  return { ...data, x: schema ? trusted<Table>({ ...(x as Table), schema }) : x, y, tags, someLabels: undefined };
}

/** The rows of a table that needs no label. A column that was only guessed to be one is a feature again, unless its name leaves no doubt. */
export function unlabelled(data: Dataset): Dataset {
  const { x, labelName = '' } = data;
  const was = isTable(x) && x.schema?.find(({ overruledBy }) => overruledBy === 'label');
  if (!was || /^(?:label|class|target)$/i.test(labelName)) return data;
  const [sheet, label] = [{ ...data, x }, x.setAside?.find(({ name }) => name === labelName) as Column];
  const { fault, ...kind } = guessKind(label, sheet);
  if (fault) throw dataError(fault);
  const setAside = x.setAside?.filter((column) => column !== label);
  const columns = allColumns({ ...x, setAside: [typed(label, kind, sheet)] });
  const schema = x.schema?.map((entry) =>
    entry === was ? { name: labelName, role: 'feature' as const, ...kind } : entry,
  );
  const [guess] = guessesOf([was]);
  const table = trusted<Table>({ ...x, columns, shape: [x.shape[0], columns.length], schema, setAside });
  return {
    ...data,
    x: table,
    y: undefined,
    labelName: undefined,
    notices: data.notices.filter((notice) => notice !== guess),
  };
}
