/** The data, a file or an option is at fault, not the program. The message says where, what, and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Neither the input nor the program is at fault, but a disk, a thread or a server. The message needs no stack. */
export class MachineError extends Error {}
