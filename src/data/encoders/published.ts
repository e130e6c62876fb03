import { largest } from '../../base/vectors.ts';
import type { Column, TextColumn } from '../table.ts';
import type { CategoryEncoding } from './category.ts';
import type { NumberEncoding } from './number.ts';

/** One column for every spelling, and the commonest for a gap. */
function publishedCategories({ categories: texts, codes }: TextColumn, weights?: Float64Array): CategoryEncoding {
  const totals = new Map<string, number>();
  for (const [row, code] of codes.entries())
    if (code >= 0) totals.set(texts[code], (totals.get(texts[code]) ?? 0) + (weights?.[row] ?? 1));
  const categories = [...totals.keys()].sort();
  const sizes = Float64Array.from(categories, (text) => totals.get(text) as number);
  return { kind: 'category', categories, gap: sizes.indexOf(largest(sizes)), other: -1, isExact: true };
}

/** As the papers encode a column: any text is a category, and a gap is filled without being marked. */
export const publishedEncoding = (column: Column, weights?: Float64Array): NumberEncoding | CategoryEncoding =>
  column.kind === 'number' ? { kind: 'number' } : publishedCategories(column, weights);
