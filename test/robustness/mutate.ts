import { expect } from 'vitest';
import { InputError } from '../../src/index.ts';
import { randomNumbers } from '../support/data.ts';

/** MARGINKIT_FUZZ=50 makes every run fifty times as long. */
const EFFORT = Number(process.env.MARGINKIT_FUZZ ?? 1);

const WORDS = [
  ...['', '0', '-1', '-0', '1e308', '-1e308', '1e-320', '1e999', '4294967296', '99999999999999999999', '0.5', '1,5'],
  ...['NaN', 'inf', 'null', 'true', '?', '__proto__', 'constructor', 'label', 'é', '\ufeff', '\0', '\\', '%', '#'],
  ...['"', "'", ',', ';', ':', ' ', '\t', '\n', '\r', '{', '}', '[]', '{}', '(', ')', '<', '>', '/'],
].map((word) => Buffer.from(word).toString('latin1'));

export type Mutate = (content: string | Uint8Array) => Uint8Array;

function mutator(random: () => number): Mutate {
  const below = (count: number) => Math.floor(random() * count);
  const oneOf = <Item>(items: Item[]) => items[below(items.length)];
  const spliced = (parts: string[], count: number, ...added: string[]) =>
    parts.toSpliced(below(parts.length), count, ...added).join('');
  const tokens = (text: string) => text.split(/([^\w.+-])/).filter(Boolean);
  const lines = (text: string) => text.split(/(?<=\n|<\/row>)/);
  const edits = [
    (text: string) => spliced([...text], 1, String.fromCharCode(below(256))),
    (text: string) => spliced([...text], 1, oneOf(['\0', '\x01', '\x7f', '\x80', '\xff'])),
    (text: string) => spliced([...text], 1, oneOf([...'0123456789'])),
    (text: string) => spliced(tokens(text), 1, oneOf(WORDS)),
    (text: string) => spliced(tokens(text), below(3), oneOf([...WORDS, ...tokens(text)])),
    (text: string) => spliced(lines(text), below(3), ...lines(text).filter(() => random() < 0.1)),
    (text: string) => text.replaceAll(oneOf(tokens(text)) ?? 'x', oneOf(WORDS)),
    (text: string) => text.slice(0, below(text.length)),
  ];
  return (content) => {
    let text = Buffer.from(content).toString('latin1');
    do text = oneOf(edits)(text);
    while (random() < 0.4);
    return new Uint8Array(Buffer.from(text, 'latin1'));
  };
}

/** Every attempt must end in a result or an InputError, and some in each, or the damage tests nothing. */
export async function fuzz(runs: number, attempt: (mutate: Mutate) => Promise<unknown>) {
  const outcomes = { results: 0, refusals: 0 };
  for (let seed = 0; seed < runs * EFFORT; seed++) {
    const mutate = mutator(randomNumbers(seed));
    let input: Uint8Array | undefined;
    try {
      await attempt((content) => {
        input = mutate(content);
        return input;
      });
      outcomes.results++;
    } catch (error) {
      const shown = JSON.stringify(Buffer.from(input ?? []).toString('latin1', 0, 1500));
      if (!(error instanceof InputError)) throw new Error(`Seed ${seed}: ${error}\n${shown}`, { cause: error });
      outcomes.refusals++;
    }
  }
  expect(Math.min(outcomes.results, outcomes.refusals), JSON.stringify(outcomes)).toBeGreaterThan(0);
}
