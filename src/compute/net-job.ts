// The routines of the nets. They are a module of their own, so that nothing else loads them.
import { engine } from './engine.ts';
import { FIRST_ROUTINE, JOB_FIELDS, WASM_BASE64 } from './generated/net-routines.ts';
import { type FieldValues, singleRoutines } from './single-job.ts';

export type NetRoutineName = keyof typeof JOB_FIELDS;
export type NetJobFields<Name extends NetRoutineName> = FieldValues<(typeof JOB_FIELDS)[Name]>;

export const { routines: NET_ROUTINES, job: netJob } = singleRoutines(JOB_FIELDS, WASM_BASE64, FIRST_ROUTINE);

/** How many numbers a vector of this process's engine holds. */
export const lanes = (): number => ({ avx512: 16, avx2: 8 })[engine().instructionSet] ?? 4;
