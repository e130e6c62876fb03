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
  if (head.formatVersion !== 2) return head;
  // Its runs began without the rule of five rows.
  if (head.checkpointVersion !== undefined) return { isExact: true, ...head };
  const preparation = head.preparation as Head | undefined;
  if (!Array.isArray(preparation?.encodings)) return head;
  return { ...head, preparation: { ...preparation, encodings: preparation.encodings.map(migratedEncoding) } };
}

function fromVersion1(head: Head): Head {
  if (head.formatVersion === 1 && head.checkpointVersion !== undefined) return { ...head, asPublished: true };
  if (head.formatVersion !== 1 || typeof head.parameters !== 'object' || head.parameters === null) return head;
  const spec = head.spec as Head | undefined;
  const unsaid = UNSAID.get(spec?.model);
  return {
    ...head,
    spec: unsaid ? { ...spec, ...unsaid } : spec,
    preparation: migratedPreparation(head.preparation as Head | undefined),
    // Every calibrated model gave its most probable class, whatever its class weights, and none kept kernel values.
    parameters: { ...head.parameters, labelsByVote: false, kernelValues: [] },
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
      spec: { ...spec, chosen: { members: [isLinear ? member : { ...member, landmarks }] } },
      parameters: { ...Object(head.parameters), members: [{ ...member, parameters: { landmarks, kernels } }] },
    },
    arrays: {
      ...Object.fromEntries(Object.entries(arrays).map(([name, array]) => [renamed(name), array])),
      offsets: new Float64Array(Object(arrays.intercepts).length ?? 0),
    },
  };
}

/** Brings a file of an earlier format version to today's form. No other code knows that it was old. */
export const migrated = <Values>({ head, arrays }: Stored<Values>): Stored<Values | Float64Array> =>
  withMembers({ head: withTodaysEncodings(fromVersion1(head)), arrays });
