import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Effort } from '../src/auto/spec.ts';
import { train } from '../src/families/train.ts';
import { type Contender, ours, peer, type Result, resultOf } from './contenders.ts';
import { DATA } from './datasets.ts';
import { THREADS } from './processes.ts';

const autoAt = (effort: Effort): Contender => ours((rows, task) => train(rows, { task, effort }, { threads: THREADS }));
const CONTENDERS: Record<string, Contender> = {
  normal: autoAt('normal'),
  quick: autoAt('quick'),
  best: autoAt('best'),
  'without logarithms': ours((rows, task) => train(rows, { task, transform: 'none' }, { threads: THREADS })),
  CatBoost: peer('CatBoost'),
  LightGBM: peer('LightGBM'),
};
export const of = (name: string, path: string): Promise<Result> => resultOf(name, CONTENDERS[name], path);

export interface FieldTable {
  name: string;
  path: string;
  /** Whether `auto`'s constants were chosen on it. */
  isSeen: boolean;
  /** CatBoost's, from a file. */
  recorded: Result;
}

/** The tables of `field` that are not in time order and have a figure for CatBoost. */
export function fieldTables(): FieldTable[] {
  const file = join(DATA, '../expected/field.json');
  if (!existsSync(file)) console.log(`Skipping the tables of field: there is no ${file}.`);
  const tables: Record<string, { catboost?: Result }> = existsSync(file)
    ? JSON.parse(readFileSync(file, 'utf8')).tables
    : {};
  return Object.entries(tables).flatMap(([key, { catboost: recorded }]) => {
    const [name, path] = [basename(key), join(DATA, 'field', `${key}.csv.gz`)];
    return recorded && !key.startsWith('time/') ? [{ name, path, recorded, isSeen: SEEN.includes(name) }] : [];
  });
}

const SEEN = [
  ...['bird-strikes', 'cat-adoption', 'heloc', 'in-vehicle-coupon', 'maternal-health-risk', 'pumpkin-seeds'],
  ...['students-dropout', 'amazon-employee-access', 'magic', 'king-county-houses', 'chocolate-ratings', 'nyc-airbnb'],
  ...['coffee-ratings', 'food-delivery', 'qsar-fish-toxicity', 'toyota-corolla'],
];
