import { errorInCell, errorInData } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { knownCodes } from '../encoders/category.ts';
import { isSparse, toDense } from '../matrix.ts';
import { cellsOf, cellText, columnsOf, isTable } from '../table.ts';
import { matchColumns } from './match.ts';
import type { Preparation } from './shape.ts';
import { inputName, inputWidth } from './shape.ts';

/** Refuses the first cell that a model would have to guess at: a gap where training had none, an unknown category, or a number far out of range. */
export function checkStrictly(preparation: Preparation, data: Dataset, knowsRare: boolean): void {
  const [{ x }, { low, high }] = [data, preparation];
  if (!isTable(x) && isSparse(x) && (!low || x.shape[1] !== preparation.width)) {
    const shift = (x.firstIndex ?? 0) - (preparation.firstIndex ?? x.firstIndex ?? 0);
    if (x.indices.some((index) => index + shift < 0 || index + shift >= inputWidth(preparation)))
      throw errorInData(
        data,
        `it has features outside the ${inputWidth(preparation)} of training, which \`strict\` refuses.`,
      );
    return;
  }
  const columns = isTable(x) ? matchColumns(preparation, x, data) : columnsOf(isSparse(x) ? toDense(x) : x);
  const encodings = new Map(preparation.encodings.map((encoding) => [encoding.column, encoding]));
  for (const [input, column] of columns.entries()) {
    const encoding = encodings.get(input);
    const refuse = (row: number, problem: (cell: string) => string): void => {
      if (row >= 0)
        throw errorInCell(
          data,
          row,
          inputName(preparation, input),
          `${problem(cellText(column, row) ?? '')}, which \`strict\` refuses.`,
        );
    };
    const hadGaps =
      encoding?.kind === 'category'
        ? encoding.gap >= 0 && encoding.gap !== encoding.other && !encoding.isExact
        : encoding && 'hasGaps' in encoding && encoding.hasGaps;
    if (!hadGaps)
      refuse(
        cellsOf(column).findIndex((cell) => (column.kind === 'text' ? cell < 0 : Number.isNaN(cell))),
        () => 'the value is missing',
      );
    if (encoding?.kind === 'category')
      refuse(
        knownCodes(encoding, column, knowsRare).codes.indexOf(-2),
        (cell) => `${describeValue(cell)} is not a value that the model knows`,
      );
    else if (column.kind === 'number' && low && high && low[input] < high[input]) {
      const [least, most] = [low[input], high[input]];
      const range = [least, most].map((end) => Number(end.toPrecision(4))).join(' to ');
      refuse(
        column.values.findIndex((value) => value < 2 * least - most || value > 2 * most - least),
        (cell) => `${cell} lies far outside the training range of ${range}`,
      );
    }
  }
}
