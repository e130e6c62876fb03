// Jobs for the groups of routines that are compiled in single precision alone.
import type { RoutineGroup } from './engine.ts';
import type { Job } from './job.ts';

type FieldTable = Readonly<Record<string, readonly string[]>>;

/** Each field is a number, a flag or an array in the workspace; one that is left out is 0. */
export type FieldValues<Fields extends readonly string[]> = {
  [Field in Fields[number]]?: number | boolean | ArrayBufferView;
};

/** The values as a routine reads them. */
export const fieldNumbers = <Fields extends readonly string[]>(fields: Fields, values: FieldValues<Fields>): number[] =>
  fields.map((field: Fields[number]) => {
    const value = values[field] ?? 0;
    return typeof value === 'object' ? value.byteOffset : Number(value);
  });

export function singleRoutines<Table extends FieldTable>(
  table: Table,
  wasmBase64: string,
  first: number,
): {
  routines: RoutineGroup;
  job<Name extends keyof Table & string>(
    name: Name,
    values: FieldValues<Table[Name]>,
    chunks: number,
    cost: number,
  ): Job;
} {
  const names = Object.keys(table);
  return {
    routines: { wasmBase64, variants: names.map((name) => `${name}_f32`), first },
    job: (name, values, chunks, cost) => ({
      routine: first + names.indexOf(name),
      fields: fieldNumbers(table[name], values),
      chunks,
      cost,
    }),
  };
}
