import type { NumberColumn } from '../table.ts';
import type { Encoder } from './encoder.ts';

export interface NumberEncoding {
  readonly kind: 'number';
  /** Whether training had gaps, which then have a 0/1 column after all the others. */
  readonly hasGaps?: boolean;
}

export const numberEncoder: Encoder<NumberEncoding> = {
  fit(column, { data }) {
    const { values } = column as NumberColumn;
    const hasGaps =
      values.includes(Number.NaN) && values.some((value, row) => Number.isNaN(value) && data.weights?.[row] !== 0);
    return { kind: 'number', ...(hasGaps && { hasGaps }) };
  },
  apply: (_, column) => ({ numbers: (column as NumberColumn).values }),
  width: () => 1,
  names: (_, name) => [name],
  isValid: ({ hasGaps = false }) => typeof hasGaps === 'boolean',
};
