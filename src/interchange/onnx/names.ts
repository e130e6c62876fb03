import { errorInData, optionError } from '../../base/errors.ts';
import { counted, describeColumn } from '../../base/messages.ts';
import type { Dataset } from '../../data/dataset.ts';
import { namesAmong } from '../../data/encoders/hidden-names.ts';
import { matchColumns } from '../../data/preparation/match.ts';
import { inputName, type Preparation } from '../../data/preparation/shape.ts';
import { isTable, spelledOut } from '../../data/table.ts';
import { categoryEncodings } from './inputs.ts';

/** The preparation with a name for every category. Those that it holds as hashes are looked for in `data`. */
export function withAllNames(preparation: Preparation, data: Dataset | undefined, notices: string[]): Preparation {
  if (!categoryEncodings(preparation).some(({ hidden }) => hidden)) return preparation;
  const columns = data && isTable(data.x) ? matchColumns(preparation, data.x, data) : undefined;
  const encodings = preparation.encodings.map((encoding) => {
    if (encoding.kind !== 'category' || !encoding.hidden) return encoding;
    const column = describeColumn(inputName(preparation, encoding.column));
    const wanted = `${counted(encoding.hidden.exact.length, 'value')} of ${column}`;
    if (!data || !columns)
      throw optionError(
        `ONNX needs ${wanted} that the model holds only as hashes. Give the training rows as \`data\`.`,
      );
    const names = namesAmong(encoding.hidden, spelledOut(columns[encoding.column]).categories);
    if (!names.every((name) => name !== undefined))
      throw errorInData(data, `it lacks some of the ${wanted} that the model holds as hashes. Give the training rows.`);
    notices.push(`The ONNX file holds ${wanted} that the model's own file does not name. Guard it as you do the data.`);
    return { ...encoding, categories: [...encoding.categories, ...names], hidden: undefined };
  });
  return { ...preparation, encodings };
}
