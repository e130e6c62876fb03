import { RECORD_FIELDS } from './generated/predicting.ts';
import type { Heap } from './heap.ts';

type RecordName = keyof typeof RECORD_FIELDS;
type FieldOf<Name extends RecordName> = (typeof RECORD_FIELDS)[Name][number];

/** Each field's place in one of the routines' records, which is a run of doubles. */
export function placesIn<Name extends RecordName>(name: Name): Record<FieldOf<Name> | 'length', number> {
  const fields: readonly string[] = RECORD_FIELDS[name];
  const places = [...fields, 'length'].map((field, at) => [field, at]);
  return Object.fromEntries(places) as Record<FieldOf<Name> | 'length', number>;
}

/**
 * Puts a record in the heap, at `place` if that is given, and gives its offset. A field is a number or an array in the
 * heap; one that is left out is 0.
 */
export function storeRecord<Name extends RecordName>(
  heap: Heap,
  name: Name,
  values: Partial<Record<FieldOf<Name>, number | ArrayBufferView>>,
  place: Float64Array = heap.reserve(Float64Array, RECORD_FIELDS[name].length),
): number {
  const fields: readonly FieldOf<Name>[] = RECORD_FIELDS[name];
  const numbers = fields.map((field) => {
    const value: number | ArrayBufferView = values[field] ?? 0;
    return typeof value === 'number' ? value : value.byteOffset;
  });
  place.set(numbers);
  return place.byteOffset;
}
