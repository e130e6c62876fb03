import type { Column } from '../table.ts';
import type { CategoryEncoding } from './category.ts';
import { categoryEncoder } from './category.ts';
import type { DateEncoding } from './date.ts';
import { dateEncoder } from './date.ts';
import type { Encoder } from './encoder.ts';
import type { NumberEncoding } from './number.ts';
import { numberEncoder } from './number.ts';
import { publishedEncoding } from './published.ts';
import type { WordsEncoding } from './words.ts';
import { wordsEncoder } from './words.ts';

type Learnt = NumberEncoding | CategoryEncoding | DateEncoding | WordsEncoding;

/** What was learnt of the input column at that place, from 0. */
export type Encoding = Learnt & { readonly column: number };

export const ENCODERS: Readonly<Record<Learnt['kind'], Encoder<Learnt>>> = {
  number: numberEncoder,
  category: categoryEncoder,
  date: dateEncoder,
  words: wordsEncoder,
};

function kindOf(column: Column): Learnt['kind'] {
  if (column.kind === 'number') return 'number';
  if (!column.holds) return 'category';
  return column.holds === 'dates' ? 'date' : 'words';
}

export const fitEncoding: Encoder<Learnt>['fit'] = (column, context) =>
  context.data.asPublished
    ? publishedEncoding(column, context.data.weights)
    : ENCODERS[kindOf(column)].fit(column, context);
