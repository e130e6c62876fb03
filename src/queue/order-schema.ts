import * as z from 'zod/mini';
import { InputError } from '../base/errors.ts';
import { toDataset } from '../data/input.ts';
import { ALL_TASKS } from '../experiments/tasks.ts';
import type { Labelled } from '../model/targets.ts';
import type { Task, TaskData } from '../selection/task.ts';
import type { Order } from './protocol.ts';
import { fromText } from './wire.ts';

const ORDER = z.strictObject({
  engine: z.string(),
  data: z.array(z.string().check(z.regex(/^[\da-f]{64}$/))).check(z.minLength(1), z.maxLength(2)),
  task: z.looseObject({ kind: z.enum(Object.keys(ALL_TASKS)) }),
});

const EVERY_TASK = { kind: z.string(), dataset: z.literal(0), testDataset: z.optional(z.literal(1)), seed: z.int() };

function checkFields(schema: z.ZodMiniType, value: unknown): void {
  const fault = schema.safeParse(value).error?.issues[0];
  if (!fault) return;
  const fields = fault.code === 'unrecognized_keys' ? [...fault.path, fault.keys[0]] : fault.path;
  throw new Error(`${fields.join('.') || 'it'} is wrong.`);
}

/** What came out of Redis, once it is known to be a task for `queue`. */
export async function checkOrder(text: unknown, queue: string): Promise<Order & { task: Task }> {
  try {
    const order = fromText(text as string) as Order & { task: Task };
    checkFields(ORDER, order);
    const { shape } = await ALL_TASKS[order.task.kind]();
    checkFields(z.object({ task: z.strictObject({ ...EVERY_TASK, ...shape }) }), order);
    if (order.engine !== queue) throw new Error(`it is for another engine than ${queue}.`);
    if ('testDataset' in order.task !== order.data.length > 1) throw new Error('it does not name all its data.');
    return order;
  } catch (cause) {
    throw new InputError(`This is not a valid task: ${(cause as Error).message}`, { cause });
  }
}

function fitsRows(targets: Labelled, rows: number): boolean {
  if (targets.task === 'regression') {
    const { values } = targets;
    return values instanceof Float64Array && values.length === rows && values.every(Number.isFinite);
  }
  const { task, classes, classIndex } = targets;
  if (task !== 'classification' || !Array.isArray(classes) || !(classIndex instanceof Int32Array)) return false;
  // Test rows may go by their labels alone.
  return [rows, 0].includes(classIndex.length) && classIndex.every((index) => index >= -1 && index < classes.length);
}

/** The routines trust every index, so data from Redis is checked as a caller's would be. */
export function checkTaskData(given: unknown): TaskData<Labelled> {
  const whole = Object(given) as TaskData<Labelled>;
  const data = toDataset(whole.data);
  if (fitsRows(whole, data.x.shape[0])) return { ...whole, data };
  throw new InputError('This is not a valid task: its rows and their labels do not match.');
}
