import type { Provenance } from './messages.ts';
import { aboutData, describeColumn, describeRow, fileOfRow, optionsNamedIn } from './messages.ts';

/** What is at fault: an option, the data, a model file, a size past a limit, a file that cannot be used, or some other input. */
export type ErrorCode = 'bad-option' | 'bad-data' | 'bad-model' | 'too-large' | 'bad-file' | 'bad-input';

/** Where a fault lies, as far as that is known. Lines and rows count from 1. */
export interface Place {
  file?: string;
  line?: number;
  /** Of data that is not a text file. */
  row?: number;
  column?: string;
}

/** The data, a file or an option is at fault, not the program. The message says where, what, and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly code: ErrorCode;
  readonly place: Place;
  /** The options that the message names, each written there as `key` or `key: value` in backticks. */
  readonly options: readonly string[];

  /** What `details` leave out is taken from their cause. */
  constructor(message: string, details: { cause?: unknown; code?: ErrorCode; place?: Place } = {}) {
    super(message, details);
    const inner = details.cause instanceof InputError ? details.cause : undefined;
    this.code = details.code ?? inner?.code ?? 'bad-input';
    this.place = { ...inner?.place, ...details.place };
    this.options = optionsNamedIn(message);
  }
}

/** An `InputError` as it passes between threads. */
export type Refusal = Pick<InputError, 'message' | 'code' | 'place'>;

export const refusalOf = ({ message, code, place }: InputError): Refusal => ({ message, code, place });

const withCode =
  (code: ErrorCode) =>
  (message: string, details?: { cause?: unknown; place?: Place }): InputError =>
    new InputError(message, { ...details, code });

export const optionError = withCode('bad-option');
export const dataError = withCode('bad-data');
export const modelError = withCode('bad-model');
export const limitError = withCode('too-large');
export const fileError = withCode('bad-file');

export const errorInData = (data: Provenance, problem: string): InputError =>
  dataError(aboutData(data, problem), { place: { file: data.source } });

export const errorAtLine = (file: string, line: number, problem: string): InputError =>
  dataError(`${file}, line ${line}: ${problem}`, { place: { file, line } });

/** `row` counts from 0. */
function placeOfRow(data: Provenance, row: number): Place {
  const { source: file, lines, lineWord = 'line', origin } = fileOfRow(data, row);
  return lines ? { file, [lineWord]: lines[row] } : { file, row: (origin?.[row] ?? row) + 1 };
}

export const errorInRow = (data: Provenance, row: number, problem: string): InputError =>
  dataError(`${describeRow(data, row)}: ${problem}`, { place: placeOfRow(data, row) });

export const errorInCell = (data: Provenance, row: number, column: string, problem: string): InputError =>
  dataError(`${describeRow(data, row)}, ${describeColumn(column)}: ${problem}`, {
    place: { ...placeOfRow(data, row), column },
  });

/** Neither the input nor the program is at fault, but a disk, a thread or a server. The message needs no stack. */
export class MachineError extends Error {}
