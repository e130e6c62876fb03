import { modelError } from '../../base/errors.ts';
import { MAX_COLUMNS } from '../../base/limits.ts';
import type { Encoding, Preparation, SourceLayout } from './shape.ts';

const ARRAY_NAMES = ['shift', 'divisor', 'fill'] as const;

type ArrayName = (typeof ARRAY_NAMES)[number];
type StoredArrays = Record<string, Float64Array | Int32Array>;

/** The JSON part of a stored preparation. Model files hold it, so a field may be added but never changed. */
export type PreparationHead = Omit<Preparation, ArrayName | 'files' | 'labelCodes'> & {
  /** Which arrays go with it, so that a lost one is noticed. */
  readonly arrays: readonly ArrayName[];
};

export function storePreparation(preparation: Preparation): { head: PreparationHead; arrays: StoredArrays } {
  const { layout, width, names, labelName, onlyIds, encodings, source, firstIndex } = preparation;
  const arrays: StoredArrays = {};
  for (const name of ARRAY_NAMES) if (preparation[name]) arrays[name] = preparation[name];
  const head = { layout, width, names, labelName, onlyIds, encodings, source, firstIndex, arrays: Object.keys(arrays) };
  return { head: JSON.parse(JSON.stringify(head)), arrays };
}

/** Arrays that the head does not name are ignored. */
export function restorePreparation(stored: unknown, arrays: Readonly<Record<string, unknown>>): Preparation {
  demand(typeof stored === 'object' && stored !== null, 'description');
  const head = structuredClone(stored) as PreparationHead;
  const { layout, width, names, labelName, onlyIds, encodings, source, firstIndex } = head;
  demand(layout === 'dense' || layout === 'sparse', 'layout');
  demand(isIndex(width, MAX_COLUMNS + 1) && width > 0, 'width');
  demand(names === undefined || (isTexts(names) && names.length === width), 'list of names');
  demand(labelName === undefined || typeof labelName === 'string', 'label name');
  demand(onlyIds === undefined || isTexts(onlyIds), 'list of ids');
  demand(areEncodings(encodings, width), 'list of categories');
  demand(source === undefined || isSourceLayout(source, width), 'list of positions');
  demand(firstIndex === undefined || firstIndex === 0 || firstIndex === 1, 'first index');
  demand(Array.isArray(head.arrays) && head.arrays.every((name) => ARRAY_NAMES.includes(name)), 'list of arrays');

  const scaling: { [name in ArrayName]?: Float64Array } = {};
  for (const name of ARRAY_NAMES.filter((name) => head.arrays.includes(name))) {
    const values = arrays[name];
    demand(values instanceof Float64Array && values.length === width && values.every(Number.isFinite), name);
    scaling[name] = values;
  }
  demand(scaling.divisor?.every((value) => value > 0) ?? true, 'divisor');
  const shifted = scaling.divisor !== undefined && (layout === 'dense' || encodings.length > 0);
  demand(shifted === (scaling.shift !== undefined), 'shift');
  return { layout, width, names, labelName, onlyIds, encodings, source, firstIndex, ...scaling };
}

function demand(holds: boolean, part: string): asserts holds {
  if (!holds) throw modelError(`The model is damaged: its preparation has no valid ${part}. Copy or train it again.`);
}

function isIndex(value: unknown, limit: number): boolean {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < limit;
}

function isTexts(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

function areEncodings(encodings: readonly Encoding[], width: number): boolean {
  const isValid = (encoding: Encoding, i: number): boolean =>
    isIndex(encoding?.column, width) &&
    (i === 0 || encoding.column > encodings[i - 1].column) &&
    isTexts(encoding.categories) &&
    isIndex(encoding.fill, encoding.categories.length);
  return Array.isArray(encodings) && encodings.every(isValid);
}

function isSourceLayout(source: SourceLayout, width: number): boolean {
  return (
    isIndex(source?.width, MAX_COLUMNS + 1) &&
    Array.isArray(source.positions) &&
    source.positions.length === width &&
    source.positions.every((position) => isIndex(position, source.width)) &&
    (source.label === undefined || isIndex(source.label, source.width)) &&
    (source.labels === undefined || isTexts(source.labels))
  );
}
