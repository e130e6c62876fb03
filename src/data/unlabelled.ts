import { describeValue } from '../base/messages.ts';
import type { Dataset } from './dataset.ts';
import { trusted } from './features.ts';
import type { Table } from './table.ts';
import { isTable } from './table.ts';

/** A column named y is as often a coordinate, so it is not among these. */
const SURELY_LABELS = /^(?:label|class|target)$/i;

export const guessedLabelNotice = (which: string, source: string | undefined): string =>
  `Took ${which} as the label of ${source}; choose another with \`label\`.`;

/** The rows of a file that needs no label: a column that the reader only guessed to be one is a feature again. */
export function unlabelled(data: Dataset): Dataset {
  const { x, labelName = '', source } = data;
  if (!isTable(x) || !x.setAside?.guessed || SURELY_LABELS.test(labelName)) return data;
  const { label, columns: aside } = x.setAside;
  const columns = [...x.columns, ...aside.filter(({ position }) => position === label)];
  const setAside = { columns: aside.filter(({ position }) => position !== label), guessed: false };
  const guess = guessedLabelNotice(x.named ? describeValue(labelName) : labelName, source);
  return {
    ...data,
    x: trusted<Table>({
      ...x,
      columns: columns.sort((a, b) => a.position - b.position),
      shape: [x.shape[0], columns.length],
      setAside,
    }),
    y: undefined,
    labelName: undefined,
    notices: data.notices.filter((notice) => notice !== guess),
  };
}
