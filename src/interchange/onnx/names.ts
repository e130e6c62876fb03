import { errorInData, optionError } from '../../base/errors.ts';
import { counted, describeColumn } from '../../base/messages.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { CategoryEncoding } from '../../data/encoders/category.ts';
import { type HiddenNames, namesAmong } from '../../data/encoders/hidden-names.ts';
import { matchColumns } from '../../data/preparation/match.ts';
import { inputName, type Preparation } from '../../data/preparation/shape.ts';
import { isTable, spelledOut } from '../../data/table.ts';
import type { ModelInternals } from '../../model/internals.ts';
import { categoryEncodings } from './inputs.ts';

/**
 * The preparation with a name for every category. Those that it holds as hashes are looked for in `data`. The rare
 * ones are needed only by a model that `readsCodes`.
 */
export function withAllNames(
  { preparation, readsCodes }: ModelInternals,
  data: Dataset | undefined,
  notices: string[],
): Preparation {
  const hashesOf = ({ hidden, rare }: CategoryEncoding): (HiddenNames | undefined)[] => [
    hidden,
    readsCodes() ? rare : undefined,
  ];
  if (!categoryEncodings(preparation).flatMap(hashesOf).some(Boolean)) return preparation;
  const columns = data && isTable(data.x) ? matchColumns(preparation, data.x, data) : undefined;
  const encodings = preparation.encodings.map((encoding) => {
    if (encoding.kind !== 'category' || !hashesOf(encoding).some(Boolean)) return encoding;
    const column = describeColumn(inputName(preparation, encoding.column));
    const count = hashesOf(encoding).reduce((total, hashes) => total + (hashes?.exact.length ?? 0), 0);
    const wanted = `${counted(count, 'value')} of ${column}`;
    if (!data || !columns)
      throw optionError(
        `ONNX needs ${wanted} that the model holds only as hashes. Give the training rows as \`data\`.`,
      );
    const [names, rareNames] = hashesOf(encoding).map((hashes) => {
      const found = hashes ? namesAmong(hashes, spelledOut(columns[encoding.column]).categories) : [];
      if (found.every((name) => name !== undefined)) return found;
      throw errorInData(data, `it lacks some of the ${wanted} that the model holds as hashes. Give the training rows.`);
    });
    notices.push(`The ONNX file holds ${wanted} that the model's own file does not name. Guard it as you do the data.`);
    return { ...encoding, categories: [...encoding.categories, ...names], hidden: undefined, rareNames };
  });
  return { ...preparation, encodings };
}
