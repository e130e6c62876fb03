/** Work that calls no routine through a workspace, and yields wherever it may be paused or abandoned. */
export type Steps<Result> = Generator<void, Result, void>;

/** Runs it at once. */
export function finish<Result>(steps: Generator<unknown, Result, void>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
