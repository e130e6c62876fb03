import { isIndex, isTexts } from '../base/checks.ts';
import { MAX_TABLE_COLUMNS } from '../base/limits.ts';
import { positionalName } from '../base/messages.ts';
import { range } from '../base/vectors.ts';
import { isMissing } from '../data/cells/plain.ts';

type Head = Record<string, unknown>;

interface Stored<Values> {
  head: Head;
  arrays: Record<string, Values>;
}

const CLASSIFIER = { task: 'classification', multiclass: 'one-vs-one' };
const ONE_VS_ONE = { multiclass: 'one-vs-one' };

/** What a spec of version 1 left unsaid, since there was no choice. */
const UNSAID = new Map<unknown, object>([
  ['svm', CLASSIFIER],
  ['ldm', CLASSIFIER],
  ['odm', CLASSIFIER],
  ['adaboost', ONE_VS_ONE],
  ['arc-gv', ONE_VS_ONE],
]);

/** Its only encoder was that of categories, which knew a spelling exactly, and took a gap for the commonest. */
function migratedPreparation(preparation: Head | undefined): Head | undefined {
  if (!Array.isArray(preparation?.encodings)) return preparation;
  const encodings = preparation.encodings.map((encoding) => {
    const { column, categories, fill } = Object(encoding);
    return {
      column,
      kind: 'category',
      categories,
      gap: fill < categories?.length ? fill : undefined,
      other: -1,
      isExact: true,
    };
  });
  return { ...preparation, encodings };
}

/** Version 2 hashed n-grams with no salt and with every mark, and took a date's share of a straight line, and its hour in UTC. */
function migratedEncoding(encoding: Head | undefined): Head | undefined {
  if (encoding?.kind === 'words') return { salt: 0, dropsMarks: false, ...encoding };
  if (encoding?.kind !== 'date') return encoding;
  const { first, last, ...rest } = encoding;
  return { clock: 'utc', knots: [first, last], levels: [0, Number(first !== last)], ...rest };
}

function withTodaysEncodings(head: Head): Head {
  const preparation = head.preparation as Head | undefined;
  if (!Array.isArray(preparation?.encodings)) return head;
  return { ...head, preparation: { ...preparation, encodings: preparation.encodings.map(migratedEncoding) } };
}

function fromVersion1(head: Head): Head {
  const spec = head.spec as Head | undefined;
  const unsaid = UNSAID.get(spec?.model);
  return {
    ...head,
    spec: unsaid ? { ...spec, ...unsaid } : spec,
    preparation: migratedPreparation(head.preparation as Head | undefined),
    // Every calibrated model gave its most probable class, whatever its class weights, and none kept kernel values.
    parameters: { ...Object(head.parameters), labelsByVote: false, kernelValues: [] },
  };
}

/** In version 2, `auto` was one linear or kernel model, whose outputs were final. That is a blend of one member. */
function withMembers<Values>({ head, arrays }: Stored<Values>): Stored<Values | Float64Array> {
  const spec = Object(head.spec);
  const { method, points: landmarks, kernels } = Object(spec.chosen);
  if (spec.model !== 'auto' || method === undefined) return { head, arrays };
  const isLinear = method === 'linear';
  const member = { kind: isLinear ? 'linear' : 'kernel', weight: 1 };
  const renamed = (name: string): string =>
    /^(?:intercepts|weights|points|(?:stretch|coefficients)\d+)$/.test(name)
      ? `member0.${name.replace('points', 'landmarks').replace('stretch', 'factor')}`
      : name;
  return {
    head: {
      ...head,
      spec: {
        ...spec,
        effort: 'normal',
        monotone: null,
        chosen: { members: [isLinear ? member : { ...member, landmarks }] },
      },
      parameters: {
        ...Object(head.parameters),
        texts: [],
        members: [{ ...member, parameters: { landmarks, kernels } }],
      },
    },
    arrays: {
      ...Object.fromEntries(Object.entries(arrays).map(([name, array]) => [renamed(name), array])),
      offsets: new Float64Array(Object(arrays.intercepts).length ?? 0),
    },
  };
}

/** Before version 3 the encoders said how a column is read, and only the places of the other columns were kept. */
function withSchema(stored: Head | undefined): Head | undefined {
  if (!Array.isArray(stored?.encodings)) return stored;
  const { source, onlyIds, ...preparation } = stored as Head & { encodings: Head[] };
  const { names, labelName, encodings, width } = Object(preparation);
  const layout = Object(source ?? { width, positions: range(isIndex(width, MAX_TABLE_COLUMNS + 1) ? width : 0) });
  const isTable = (source || names || encodings.length > 0) && isIndex(layout.width, MAX_TABLE_COLUMNS + 1);
  if (!isTable) return preparation;
  const reason = 'was read so in training';
  const ids = Array.isArray(onlyIds) ? [...onlyIds] : undefined;
  const schema = Array.from(
    { length: layout.width },
    (_, at): Head => ({ name: positionalName(at), kind: 'category', role: ids ? 'ignored' : 'id', reason }),
  );
  const encodingOf = new Map<number, Head>(encodings.map((encoding: Head) => [encoding?.column, encoding]));
  for (const [input, at] of Array.from<number>(layout.positions ?? []).entries()) {
    const { kind = 'number', decimal, unit, order, categories } = Object(encodingOf.get(input));
    const markers = isTexts(categories) ? categories.filter(isMissing) : [];
    const gaps = markers.length === 0 ? undefined : markers.includes('?') ? [] : ['?'];
    if (schema[at])
      schema[at] = {
        name: names?.[input] ?? schema[at].name,
        kind,
        role: 'feature',
        reason,
        decimal,
        unit,
        dateOrder: order,
        gaps,
      };
  }
  if (schema[layout.label]) schema[layout.label] = { name: labelName ?? '', kind: 'category', role: 'label', reason };
  for (const entry of schema)
    if (entry.role === 'ignored' && ids?.length) Object.assign(entry, { name: ids.shift(), role: 'id' });
  const own = encodings.map((encoding: Head) =>
    encoding?.kind === 'number' ? { ...encoding, decimal: undefined, unit: undefined } : encoding,
  );
  return JSON.parse(JSON.stringify({ ...preparation, encodings: own, schema, labelTexts: layout.labels }));
}

function fromVersion2(head: Head): Head {
  const preparation = withSchema(head.preparation as Head | undefined);
  const label = [preparation?.schema].flat().find((entry) => Object(entry).role === 'label');
  if (Object(head.spec).task !== 'regression') return { ...head, preparation };
  if (label) Object.assign(label, { kind: 'number' });
  const isOurs = !['libsvm', 'liblinear'].includes(Object(head.spec).model);
  return { ...head, spec: { ...Object(head.spec), ...(isOurs && { transform: 'none' }) }, preparation };
}

/** In version 2, a regression kept its held-out errors' sizes, with their sign turned. That is a spread of one width, alike on both sides. */
function withSpread<Values>({ head, arrays }: Stored<Values>): Stored<Values | Float64Array> {
  const { heldOutMargins: margins, ...others } = arrays;
  if (Object(head.spec).task !== 'regression' || !(margins instanceof Float64Array)) return { head, arrays };
  return {
    head: { ...head, reference: { ...Object(head.reference), spread: { terms: [], isAmount: false, bands: [] } } },
    arrays: {
      ...others,
      spreadMisses: margins.map((_, at) => (at + 1) / (margins.length + 1)),
      spreadEnds: Float64Array.from([...margins].flatMap((margin) => [margin, -margin])),
    },
  };
}

/** Brings a file of an earlier format version to today's form. No other code knows that it was old. */
export function migrated<Values>({ head, arrays }: Stored<Values>): Stored<Values | Float64Array> {
  const version = head.formatVersion as number;
  if (version === 1 && head.checkpointVersion !== undefined) return { head: { ...head, asPublished: true }, arrays };
  // Its runs began without the rule of five rows.
  if (version === 2 && head.checkpointVersion !== undefined) return { head: { isExact: true, ...head }, arrays };
  if (version > 2 || typeof head.parameters !== 'object' || head.parameters === null) return { head, arrays };
  return withSpread(
    withMembers({ head: fromVersion2(version === 1 ? fromVersion1(head) : withTodaysEncodings(head)), arrays }),
  );
}
