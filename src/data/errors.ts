/** The data, a file or an option is at fault, not the program. The message says where, what, and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
