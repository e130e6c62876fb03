import * as z from 'zod/mini';
import { toDataset } from '../../data/dataset.ts';
import { InputError } from '../../data/errors.ts';
import { NET_ENGINES } from '../../deep/engines/names.ts';
import { CHOICES, RULE_NAMES } from '../../experiments/cross-validation.ts';
import type { TaskData } from '../../experiments/fold-task.ts';
import { combinations } from '../../experiments/grid.ts';
import { METRICS } from '../../experiments/metrics.ts';
import type { Task } from '../../experiments/tasks.ts';
import { checkSpec } from '../../families/registry.ts';
import { nonNegative, positive, SHARED_OPTIONS, wholeUpTo } from '../../model/spec-check.ts';
import type { Order } from './protocol.ts';
import { fromText } from './wire.ts';

/** Every field of a task must be listed, or this does not compile. */
type ShapeOf<Kind extends Task['kind']> = Record<Exclude<keyof Extract<Task, { kind: Kind }>, 'kind'>, z.ZodMiniType>;

const checkedBy = (check: (value: unknown) => void): z.ZodMiniType =>
  z.custom((value) => {
    check(value);
    return true;
  });
const listOf = (item: z.ZodMiniType): z.ZodMiniType => z.array(item).check(z.minLength(1));

const spec = checkedBy(checkSpec);
const entrant = checkedBy((given) => {
  const { width, gammaFactor, lambdaPerRow, ...options } = Object(given);
  for (const point of combinations(options)) checkSpec(point);
  const factors = [width, gammaFactor, lambdaPerRow].flat().filter((value) => value !== undefined);
  if (!factors.every((value) => Number.isFinite(value) && value > 0)) throw new InputError('a factor is not positive.');
});
const count = z.int().check(z.gte(0));
const share = positive().check(z.lt(1));
const metric = z.enum(METRICS);
const engine = z.optional(z.enum(NET_ENGINES));
const [dataset, testDataset, seed] = [z.literal(0), z.literal(1), z.int()];

const SHAPES: { [Kind in Task['kind']]: ShapeOf<Kind> } = {
  fold: {
    dataset,
    seed,
    specs: listOf(spec),
    inFull: z.optional(z.boolean()),
    fold: count,
    folds: count,
    metric,
    positive: z.optional(count),
  },
  split: {
    dataset,
    seed,
    model: z.string(),
    given: listOf(spec),
    repeat: count,
    testFraction: share,
    folds: count,
    metric,
    positive: z.optional(count),
    chooseBy: z.enum(CHOICES),
  },
  contest: {
    dataset,
    seed,
    entrants: listOf(entrant),
    damage: z.optional(z.strictObject({ flipped: z.optional(nonNegative()), imbalance: z.optional(nonNegative()) })),
    metric,
    rules: listOf(z.enum(RULE_NAMES)),
    tol: share,
    folds: count,
    repeat: count,
  },
  boosting: {
    dataset,
    testDataset: z.optional(testDataset),
    seed,
    testFraction: share,
    mostRows: count,
    depth: wholeUpTo(16),
    rounds: wholeUpTo(100_000),
    signed: z.boolean(),
    delta: share,
  },
  sweep: {
    dataset,
    testDataset,
    seed,
    C: positive(),
    scale: SHARED_OPTIONS.scale,
    tol: share,
    folds: count,
    deltas: z.optional(listOf(positive())),
    unit: z.optional(positive()),
    groups: z.optional(z.array(z.number())),
  },
  halfway: { dataset, testDataset, seed, spec, byObject: z.boolean(), engine },
  margins: { dataset, seed, spec, engine, repeat: count },
};

const ORDER = z.strictObject({
  engine: z.string(),
  data: z.array(z.string().check(z.regex(/^[\da-f]{64}$/))).check(z.minLength(1), z.maxLength(2)),
  task: z.discriminatedUnion(
    'kind',
    Object.entries(SHAPES).map(([kind, shape]) => z.strictObject({ kind: z.literal(kind), ...shape })) as never,
  ),
});

/** What came out of Redis, once it is known to be a task for `queue`. */
export function checkOrder(text: unknown, queue: string): Order & { task: Task } {
  try {
    const order = fromText(text as string) as Order & { task: Task };
    const fault = ORDER.safeParse(order).error?.issues[0];
    if (fault) {
      const fields = fault.code === 'unrecognized_keys' ? [...fault.path, fault.keys[0]] : fault.path;
      throw new Error(`${fields.join('.') || 'it'} is wrong.`);
    }
    if (order.engine !== queue) throw new Error(`it is for another engine than ${queue}.`);
    if ('testDataset' in order.task !== order.data.length > 1) throw new Error('it does not name all its data.');
    return order;
  } catch (cause) {
    throw new InputError(`This is not a valid task: ${(cause as Error).message}`, { cause });
  }
}

/** The kernels trust every index, so data from Redis is checked as a caller's would be. */
export function checkTaskData(given: unknown): TaskData {
  const whole = Object(given) as TaskData;
  const data = toDataset(whole.data);
  const { classes, index } = whole;
  const isClass = (position: number): boolean => position >= -1 && position < classes.length;
  if (Array.isArray(classes) && index instanceof Int32Array && index.every(isClass)) {
    // Test rows may go by their labels alone.
    if (index.length === data.x.shape[0] || index.length === 0) return { ...whole, data };
  }
  throw new InputError('This is not a valid task: its rows and their classes do not match.');
}
