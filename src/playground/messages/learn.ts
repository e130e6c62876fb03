import { InputError } from '../../base/errors.ts';
import { parseSource } from '../../data/formats/parse.ts';
import { cellText, spelledOut } from '../../data/table.ts';
import { train } from '../../families/train.ts';
import { uncertain } from '../../inspection/uncertain.ts';
import { unpacked } from '../unpack.ts';

export interface Message {
  text: string;
  label?: string;
}

/** What the page asks of a model that is trained on `labelled`. */
export interface Lesson {
  labelled: Required<Message>[];
  /** The texts to choose `count` from, and those to answer. */
  pool: string[];
  count: number;
  heldOut: string[];
}

export interface Learnt {
  /** Places in the pool, with the model's guesses. */
  offers: { place: number; guess: string }[];
  answers: string[];
  json: string;
}

/** Of a table, the column of the longest texts, and any that is named like a label. Any other file has a message a line. */
export async function readMessages(file: File): Promise<Message[] | string> {
  const bytes = await unpacked(file);
  if (/\.txt(\.gz)?$/i.test(file.name)) return new Blob([bytes.bytes as BlobPart]).text();
  const { columns, shape } = (await parseSource(bytes)).x;
  const lengths = columns.map((column) =>
    spelledOut(column).categories.reduce((total, { length }) => total + length, 0),
  );
  const texts = columns[lengths.indexOf(Math.max(...lengths))];
  if (texts?.kind !== 'text') throw new InputError(`${file.name} has no column of messages.`);
  const labels = columns.find((column) => column !== texts && /^(?:label|class|target|y)$/i.test(column.name));
  return Array.from({ length: shape[0] }, (_, row) => ({
    text: cellText(texts, row) ?? '',
    label: (labels && cellText(labels, row)) ?? undefined,
  }));
}

export async function learn({ labelled, pool, count, heldOut }: Lesson): Promise<Learnt> {
  const rowsOf = (texts: string[]): { text: string }[] => texts.map((text) => ({ text }));
  const data = { x: rowsOf(labelled.map(({ text }) => text)), y: labelled.map(({ label }) => label) };
  const model = await train(data, { task: 'classification', words: 'text' });
  const answersTo = (texts: string[]): string[] => (texts.length > 0 ? model.predict(rowsOf(texts)) : []);
  const places =
    pool.length > 0 ? (await uncertain(model, rowsOf(pool), { count })).rows.map(({ row }) => row - 1) : [];
  const guesses = answersTo(places.map((place) => pool[place]));
  return {
    offers: places.map((place, at) => ({ place, guess: guesses[at] })),
    answers: answersTo(heldOut),
    json: JSON.stringify(model),
  };
}
