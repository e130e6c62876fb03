// A signal's handler waits for the running code to end, and reading a large file does not pause. Only a program that
// owns its process may do something about that, so the command line supplies the means.
let guard: (<Result>(work: () => Result) => Result) | undefined;

export function interruptBy(given: typeof guard): void {
  guard = given;
}

/** Fewer bytes or cells are read too soon to matter. */
const LARGE = 2 ** 18;

/** For work that may be dropped at any point, as it changes nothing outside itself. */
export const interruptibly = <Result>(size: number, work: () => Result): Result =>
  guard && size >= LARGE ? guard(work) : work();
