import { InputError } from '../base/errors.ts';
import { optionName } from '../base/messages.ts';
import { mix } from '../base/random.ts';
import { isSparse } from '../data/matrix.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import { SCALES } from '../data/preparation/scaling.ts';
import type { CheckpointStore } from '../model/options.ts';
import { isObject, parseStored, type StoredModel, toSafetensors } from '../model/stored.ts';
import type { NetProblem, TrainingState } from './problem.ts';
import { storedNetSpec } from './spec-schema.ts';
import { restoreWeights, storeWeights } from './stored-weights.ts';

/** Raise this for any change that an earlier release would misread, and keep a fixture of each version. */
const CHECKPOINT_VERSION = 1;
const PARTS = ['weights', 'first', 'second', 'best'] as const;

/** Tells one run's rows from another's. It guards against a slip, not against a forger. */
function fingerprint({ matrix, classIndex, weights }: NetProblem): string {
  const arrays = [matrix.data, classIndex, weights, ...(isSparse(matrix) ? [matrix.indices, matrix.indptr] : [])];
  let hash = 0;
  for (const array of arrays) {
    const { buffer, byteOffset, byteLength } = array;
    const words = array.BYTES_PER_ELEMENT < 4 ? array : new Int32Array(buffer, byteOffset, byteLength / 4);
    for (let at = 0; at < words.length; at++) hash = mix((hash + 0x9e3779b9) ^ words[at]);
  }
  return `${matrix.shape.join('x')}-${(hash >>> 0).toString(16)}`;
}

/** How the run's rows are prepared: as in a paper, or without the rule of five rows. */
interface Begun {
  asPublished?: boolean;
  isExact?: boolean;
}

const begunOf = ({ asPublished, isExact }: StoredModel['head']): Begun => ({
  ...(asPublished === true && { asPublished }),
  isExact: isExact === true,
});

/** A run goes on as it began, whatever the defaults have become. `restore` reports a checkpoint that cannot be read. */
export async function settingsOfRun(store: CheckpointStore): Promise<Begun & { scale?: Scale }> {
  const bytes = await store.read?.();
  try {
    const { head } = parseStored(bytes as Uint8Array);
    return { scale: SCALES.find((scale) => scale === Object(head.run).scale), ...begunOf(head) };
  } catch {
    return {};
  }
}

/** One run's saved state. A run may go on for more epochs, or with more patience, than it first had, but nothing else may change. */
export class Checkpoint {
  readonly #store: CheckpointStore;
  readonly #problem: NetProblem;
  readonly #run: Record<string, unknown>;
  #begun = begunOf({});

  constructor(store: CheckpointStore, problem: NetProblem) {
    if (typeof store?.read !== 'function' || typeof store.write !== 'function') {
      throw new InputError("checkpoint: expected a store, such as checkpointFile(path) from 'marginkit/node'.");
    }
    const { epochs, patience, probability, ...spec } = storedNetSpec(problem.spec);
    this.#store = store;
    this.#problem = problem;
    this.#run = { ...spec, seed: problem.seed, data: fingerprint(problem) };
  }

  save(state: TrainingState): Promise<void> {
    const { bestEpoch, losses, validationErrors } = state;
    const head = {
      checkpointVersion: CHECKPOINT_VERSION,
      run: this.#run,
      ...this.#begun,
      bestEpoch,
      losses,
      validationErrors,
    };
    const arrays = Object.assign({}, ...PARTS.map((part) => storeWeights(part, state[part])));
    return this.#store.write(toSafetensors({ head, arrays }));
  }

  /** Undefined where there is none yet. */
  async restore(): Promise<TrainingState | undefined> {
    const bytes = await this.#store.read();
    if (!bytes) return undefined;
    const stored = this.#intact(() => parseStored(bytes));
    const { checkpointVersion, run } = stored.head;
    this.#begun = begunOf(stored.head);
    if (typeof checkpointVersion !== 'number' || !isObject(run)) this.#refuse('is not a checkpoint');
    if (checkpointVersion > CHECKPOINT_VERSION) this.#refuse('comes from a later marginkit', 'Upgrade marginkit');
    for (const [key, value] of Object.entries(this.#run)) {
      const [theirs, ours] = [run[key], value].map((each) => JSON.stringify(each));
      if (theirs === ours) continue;
      const difference = key === 'data' ? 'other data' : `${optionName(key)} ${theirs}, not ${ours}`;
      this.#refuse(`belongs to a run with ${difference}`);
    }
    const state = this.#intact(() => this.#stateOf(stored));
    const [done, wanted] = [state.losses.length, this.#problem.spec.epochs];
    if (done > wanted) this.#refuse(`has had ${done} epochs, more than ${wanted}`, 'Raise `epochs`');
    return state;
  }

  #stateOf({ head, arrays }: StoredModel): TrainingState {
    const { bestEpoch, losses, validationErrors } = head as unknown as TrainingState;
    const { architecture, validation } = this.#problem;
    const holds =
      [...losses, ...validationErrors].every(Number.isFinite) &&
      validationErrors.length === (validation.length > 0 ? losses.length : 0) &&
      typeof bestEpoch === 'number' &&
      bestEpoch - 1 in losses;
    if (!holds) throw new Error('Its epochs do not add up.');
    const [weights, first, second, best] = PARTS.map((part) => restoreWeights(part, arrays, architecture));
    return { weights, first, second, best, bestEpoch, losses, validationErrors };
  }

  #intact<Value>(read: () => Value): Value {
    try {
      return read();
    } catch {
      this.#refuse('is damaged, or is not a checkpoint');
    }
  }

  #refuse(problem: string, remedy = 'Remove it to start afresh'): never {
    throw new InputError(`${this.#store.name} ${problem}. ${remedy}, or give another \`checkpoint\`.`);
  }
}
