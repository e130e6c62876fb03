// The routines of the boosted trees. They are a module of their own, so that nothing else loads them.
import { FIRST_ROUTINE, JOB_FIELDS, RECORD_FIELDS, WASM_BASE64 } from './generated/tree-routines.ts';
import type { Heap } from './heap.ts';
import { type FieldValues, fieldNumbers, singleRoutines } from './single-job.ts';

type RecordName = keyof typeof RECORD_FIELDS;
export type TreeRecord<Name extends RecordName> = FieldValues<(typeof RECORD_FIELDS)[Name]>;

export const { routines: TREE_ROUTINES, job: treeJob } = singleRoutines(JOB_FIELDS, WASM_BASE64, FIRST_ROUTINE);

/** Puts a list of records in the heap. */
export function storeTreeRecords<Name extends RecordName>(
  heap: Heap,
  name: Name,
  records: readonly TreeRecord<Name>[],
): Float64Array {
  const fields = RECORD_FIELDS[name];
  const stored = heap.reserve(Float64Array, records.length * fields.length);
  for (const [at, record] of records.entries()) stored.set(fieldNumbers(fields, record), at * fields.length);
  return stored;
}

export const FIT_FIELDS: (typeof RECORD_FIELDS)['FitRecord'] = RECORD_FIELDS.FitRecord;

/** Lists of rows are padded to a multiple of 64, as in split.h. */
export const paddedRows = (rows: number): number => Math.ceil(rows / 64) * 64;

/** A split as split.h has it, after its feature: the rows of `leaf` move whose bins are among `low` to `low + span`. */
export const splitWord = (leaf: number, low: number, span: number): number => leaf | (low << 8) | (span << 16);
