import { platform } from '#platform';
import type { Steps } from '../compute/steps.ts';
import type { NetEngine } from './engines/engine.ts';
import type { Tensor } from './tensorflow.ts';

const TURN_MILLISECONDS = 50;

/** Runs work on an engine between turns of the event loop, until a signal ends it. */
export class Driver {
  readonly engine: NetEngine;
  readonly #signal: AbortSignal | undefined;
  #lastTurn = performance.now();

  constructor(engine: NetEngine, signal?: AbortSignal) {
    this.engine = engine;
    this.#signal = signal;
  }

  get #isTurnDue(): boolean {
    return performance.now() - this.#lastTurn > TURN_MILLISECONDS;
  }

  async pause(): Promise<void> {
    if (this.#isTurnDue) {
      await platform.nextTurn();
      this.#lastTurn = performance.now();
    }
    this.#signal?.throwIfAborted();
  }

  async run<Result>(steps: Steps<Result>): Promise<Result> {
    // Switching to an engine is not free, so it keeps going until the turn is over.
    const advance = (): IteratorResult<void, Result> => {
      let step = steps.next();
      while (!step.done && !this.#isTurnDue) step = steps.next();
      return step;
    };
    try {
      for (;;) {
        await this.pause();
        const step = this.engine.run(advance);
        if (step.done) return step.value;
      }
    } catch (error) {
      this.engine.run(() => steps.return(undefined as never));
      throw error;
    }
  }

  /** A copy, since a backend may hand out the array that it goes on to change. */
  async read(tensor: Tensor): Promise<Float32Array> {
    return (await tensor.data<'float32'>()).slice();
  }

  readAll(tensors: readonly Tensor[]): Promise<Float32Array[]> {
    return Promise.all(tensors.map((tensor) => this.read(tensor)));
  }

  /** Reads a tensor, and disposes of it. */
  take(tensor: Tensor): Promise<Float32Array> {
    return this.read(tensor).finally(() => tensor.dispose());
  }
}
