import { isIndex, isTexts } from '../../base/checks.ts';
import { modelError } from '../../base/errors.ts';
import { MAX_COLUMNS } from '../../base/limits.ts';
import type { Encoding } from '../encoders/all.ts';
import { ENCODERS } from '../encoders/all.ts';
import { inputsOf, isSchema } from '../schema/schema.ts';
import type { Ranks } from './ranks.ts';
import type { Preparation } from './shape.ts';

const ARRAY_NAMES = ['shift', 'divisor', 'fill', 'low', 'high', 'used'] as const;
const RANK_ARRAYS = { columns: 'rankColumns', starts: 'rankStarts', knots: 'rankKnots', levels: 'rankLevels' } as const;
type ArrayName = (typeof ARRAY_NAMES)[number];
type StoredArrays = Record<string, Float64Array | Int32Array>;

/** The JSON part of a stored preparation. An encoding's array is stored apart, and `{ array: NAME }` takes its place. */
type PreparationHead = Omit<Preparation, ArrayName | 'ranks' | 'files' | 'labelCodes'> & {
  /** Which arrays go with it, so that a lost one is noticed. */
  readonly arrays: readonly (ArrayName | 'ranks')[];
};

const mapValues = <Given extends object>(given: Given, map: (value: unknown, key: string) => unknown): Given =>
  Object.fromEntries(Object.entries(given).map(([key, value]) => [key, map(value, key)])) as Given;

/** The hashes of rare categories are stored only with `keepsRare`, for a model that tells those apart. */
export function storePreparation(
  preparation: Preparation,
  { keepsRare = false } = {},
): { head: PreparationHead; arrays: StoredArrays } {
  const { shift, divisor, fill, low, high, used, ranks, files, labelCodes, ...fields } = preparation;
  const listed = ARRAY_NAMES.filter((name) => preparation[name]);
  const arrays: StoredArrays = Object.fromEntries(listed.map((name) => [name, preparation[name] as Float64Array]));
  for (const [part, name] of Object.entries(ranks ? RANK_ARRAYS : {}))
    arrays[name as string] = Reflect.get(ranks as Ranks, part);
  const encodings = fields.encodings.map((encoding) =>
    mapValues(encoding, (value, key) => {
      if (key === 'rare' && !keepsRare) return undefined;
      if (!ArrayBuffer.isView(value)) return value;
      const array = `column${encoding.column}.${key}`;
      arrays[array] = value as Float64Array;
      return { array };
    }),
  );
  // In one order of keys, however the preparation was made.
  const head = Object.entries({ ...fields, encodings, arrays: ranks ? [...listed, 'ranks'] : listed }).sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
  return { head: JSON.parse(JSON.stringify(Object.fromEntries(head))), arrays };
}

/** Arrays that the head does not name are ignored. */
export function restorePreparation(stored: unknown, arrays: Readonly<Record<string, unknown>>): Preparation {
  demand(typeof stored === 'object' && stored !== null, 'description');
  const head = structuredClone(stored) as PreparationHead;
  const {
    layout,
    width,
    names,
    labelName,
    schema,
    labelTexts,
    firstIndex,
    declaredWidth,
    findsFirstIndex,
    hasSpeltLabels,
  } = head;
  demand(layout === 'dense' || layout === 'sparse', 'layout');
  demand(isIndex(width, MAX_COLUMNS + 1) && width > 0, 'width');
  demand(names === undefined || (isTexts(names) && names.length === width), 'list of names');
  demand(labelName === undefined || typeof labelName === 'string', 'label name');
  demand(schema === undefined || (isSchema(schema) && inputsOf(schema).length === width), 'schema');
  demand(labelTexts === undefined || isTexts(labelTexts), 'list of labels');
  demand(firstIndex === undefined || firstIndex === 0 || firstIndex === 1, 'first index');
  demand(
    [findsFirstIndex, hasSpeltLabels].every((flag) => flag === undefined || flag === true),
    'switch',
  );
  demand(
    Array.isArray(head.arrays) && head.arrays.every((name) => name === 'ranks' || ARRAY_NAMES.includes(name)),
    'list of arrays',
  );

  const own: Pick<Preparation, ArrayName> = {};
  for (const name of ARRAY_NAMES.filter((name) => head.arrays.includes(name))) {
    const values = arrays[name];
    const holds = name === 'divisor' ? (value: number): boolean => value > 0 : Number.isFinite;
    demand(
      values instanceof (name === 'used' ? Int32Array : Float64Array) && values.length === width && values.every(holds),
      name,
    );
    Object.assign(own, { [name]: values });
  }
  const encodings = restoreEncodings(head.encodings, arrays, width);
  const texts = new Set(encodings.flatMap(({ kind, column }) => (kind === 'number' ? [] : column)));
  demand(
    schema ? inputsOf(schema).every(({ kind }, column) => (kind === 'number') !== texts.has(column)) : texts.size === 0,
    'schema',
  );
  const shifted = own.divisor !== undefined && (layout === 'dense' || encodings.length > 0);
  demand(shifted === (own.shift !== undefined), 'shift');
  demand(
    own.used
      ? isIndex(declaredWidth, MAX_COLUMNS + 1) && areAscending(own.used, declaredWidth as number)
      : declaredWidth === undefined,
    'list of columns',
  );
  const ranks = head.arrays.includes('ranks') ? restoreRanks(arrays, width) : undefined;
  return {
    layout,
    width,
    names,
    labelName,
    schema,
    encodings,
    labelTexts,
    firstIndex,
    declaredWidth,
    findsFirstIndex,
    hasSpeltLabels,
    ...own,
    ranks,
  };
}

function demand(holds: boolean, part: string): asserts holds {
  if (!holds) throw modelError(`The model is damaged: its preparation has no valid ${part}. Copy or train it again.`);
}

const areAscending = (values: Int32Array, limit: number): boolean =>
  values.every((value, at) => value < limit && value > (at === 0 ? -1 : values[at - 1]));

function restoreEncodings(
  stored: readonly Encoding[],
  arrays: Readonly<Record<string, unknown>>,
  width: number,
): Encoding[] {
  demand(
    Array.isArray(stored) && stored.every((encoding) => Object.hasOwn(ENCODERS, encoding?.kind)),
    'list of encoders',
  );
  const encodings = stored.map((encoding: Encoding) =>
    mapValues(encoding, (value) => arrays[Object(value).array] ?? value),
  );
  const isValid = (encoding: Encoding, at: number): boolean =>
    isIndex(encoding.column, width) &&
    (at === 0 || encoding.column > encodings[at - 1].column) &&
    ENCODERS[encoding.kind].isValid(encoding);
  demand(encodings.every(isValid), 'list of encoders');
  return encodings;
}

function restoreRanks(arrays: Readonly<Record<string, unknown>>, width: number): Ranks {
  const ranks = mapValues<object>(RANK_ARRAYS, (name) => arrays[name as string]) as Ranks;
  const { columns, starts, knots, levels } = ranks;
  demand(
    [columns, starts].every((values) => values instanceof Int32Array),
    'ranks',
  );
  demand(
    [knots, levels].every((values) => values instanceof Float64Array && values.every(Number.isFinite)),
    'ranks',
  );
  demand(columns.length > 0 && areAscending(columns, width) && starts.length === columns.length + 1, 'ranks');
  demand(areAscending(starts, knots.length + 1) && levels.length === knots.length, 'ranks');
  return ranks;
}
