import * as z from 'zod/mini';
import { NET_ENGINES } from '../deep/engines/names.ts';
import { checkSpec } from '../families/registry.ts';
import { METRIC_NAMES } from '../model/metrics.ts';

// Schemas for the fields that several kinds of task have.

export const checkedBy = (check: (value: unknown) => void): z.ZodMiniType =>
  z.custom((value) => {
    check(value);
    return true;
  });

export const listOf = (item: z.ZodMiniType): z.ZodMiniType => z.array(item).check(z.minLength(1));

export const FIELDS = {
  spec: checkedBy(checkSpec),
  count: z.int().check(z.gte(0)),
  metric: z.enum(METRIC_NAMES),
  engine: z.optional(z.enum(NET_ENGINES)),
};
