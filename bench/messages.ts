import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { cellText, type Table } from '../src/data/table.ts';
import { readData } from '../src/node/read-data.ts';
import { DATA } from './datasets.ts';
import { scratch } from './processes.ts';

export const TEXT_SETS = ['banking77', 'trec6', 'sms-spam', 'clinc150', 'sentiment-sentences'];

const pathOf = (name: string): string | undefined =>
  ['tables', 'more-tables'].map((collection) => join(DATA, collection, 'text', `${name}.csv.gz`)).find(existsSync);

/** Each is a text and its label. */
export async function messagesOf(path: string): Promise<string[][]> {
  const { x, y = [] } = await readData(path);
  return y.map((label, row) => [cellText((x as Table).columns[0], row) ?? '', String(label)]);
}

export function saved(name: string, messages: string[][]): string {
  writeFileSync(scratch(name), Papa.unparse([['text', 'target'], ...messages]));
  return scratch(name);
}

/** The training file and the test file. Of a set that is one file, every third row is a test row. */
export async function filesOf(name: string): Promise<string[]> {
  const whole = pathOf(name);
  if (!whole) return [pathOf(`${name}-train`), pathOf(`${name}-test`)] as string[];
  const messages = await messagesOf(whole);
  return [false, true].map((isTest) =>
    saved(
      `${name}-${isTest}.csv`,
      messages.filter((_, row) => (row % 3 === 2) === isTest),
    ),
  );
}
