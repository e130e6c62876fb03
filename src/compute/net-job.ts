// The routines of the nets. They are a module of their own, so that nothing else loads them.
import { engine, type RoutineGroup } from './engine.ts';
import { JOB_FIELDS, WASM_BASE64 } from './generated/net-routines.ts';
import { type Job, ROUTINE_VARIANTS } from './job.ts';

export type NetRoutineName = keyof typeof JOB_FIELDS;

/** Each field is a number, a flag or an array in the workspace; one that is left out is 0. */
export type NetJobFields<Name extends NetRoutineName> = {
  [Field in (typeof JOB_FIELDS)[Name][number]]?: number | boolean | ArrayBufferView;
};

const NAMES = Object.keys(JOB_FIELDS);

export const NET_ROUTINES: RoutineGroup = {
  wasmBase64: WASM_BASE64,
  variants: NAMES.map((name) => `${name}_f32`),
  first: ROUTINE_VARIANTS.length,
};

/** How many numbers a vector of this process's engine holds. */
export const lanes = (): number => ({ avx512: 16, avx2: 8 })[engine().instructionSet] ?? 4;

export function netJob<Name extends NetRoutineName>(
  name: Name,
  values: NetJobFields<Name>,
  chunks: number,
  cost: number,
): Job {
  const fields = JOB_FIELDS[name].map((field) => {
    const value = (values as Record<string, number | boolean | ArrayBufferView | undefined>)[field] ?? 0;
    return typeof value === 'object' ? value.byteOffset : Number(value);
  });
  return { routine: NET_ROUTINES.first + NAMES.indexOf(name), fields, chunks, cost };
}
