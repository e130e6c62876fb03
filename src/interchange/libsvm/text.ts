import { limitError, modelError } from '../../base/errors.ts';
import { MAX_BYTES } from '../../base/limits.ts';
import { counted, describeValue } from '../../base/messages.ts';
import { ByteScanner } from '../../data/formats/byte-scanner.ts';
import { MAX_CLASSES } from '../../model/pairs.ts';

/** Both programs keep a label in a C int. */
export const isIntLabel = (label: unknown): label is number => typeof label === 'number' && (label | 0) === label;

/** Reads the lines of a model or range file. Nothing is allocated on the word of a count: lists grow as they are read. */
export class TextReader extends ByteScanner {
  readonly #place: string;

  constructor(bytes: Uint8Array, place = 'line') {
    super(bytes);
    this.#place = place;
  }

  fail(problem: string): never {
    throw modelError(`${this.#place} ${this.line}: ${problem}`, { place: { line: this.line } });
  }

  damaged(problem: string): never {
    this.fail(`${problem}. The file is cut off or damaged; copy or make it again.`);
  }

  startLine(expected: string): void {
    if (!this.nextContentLine()) this.damaged(`expected ${expected}, but the file ends`);
  }

  endLine(): void {
    if (this.nextToken()) this.damaged(`expected the end of the line but found ${describeValue(this.word())}`);
  }

  /** Only the last line end tells a whole file from one cut off within its last number. */
  endFile(): void {
    const { position } = this;
    if (this.nextContentLine()) this.damaged(`expected the end of the file but found ${describeValue(this.word())}`);
    if (this.position === position) this.damaged('the last line has no line end');
  }

  word(): string {
    return this.nextToken() ? this.tokenAt(this.position) : '';
  }

  finite(what: string): number {
    const value = this.nextToken() ? this.number() : this.damaged(`expected ${what}, but the line ends`);
    if (Number.isFinite(value)) return value;
    this.damaged(`expected ${what} but found ${describeValue(Number.isNaN(value) ? this.word() : value)}`);
  }

  whole(what: string, least: number, most: number): number {
    const value = this.finite(what);
    if (Number.isInteger(value) && value >= least && value <= most) return value + 0;
    this.damaged(`expected ${what}, a whole number from ${least} to ${most}, but found ${value}`);
  }

  list(count: number, read: () => number): number[] {
    const values: number[] = [];
    while (values.length < count) values.push(read());
    return values;
  }

  classCount(): number {
    const count = this.whole('the number of classes', 1, 2 ** 31);
    if (count <= MAX_CLASSES) return count;
    this.fail(`the model has nr_class ${count}, and marginkit takes up to ${MAX_CLASSES} classes.`);
  }

  labels(count: number): number[] {
    const labels = this.list(count, () => this.whole('a label', -(2 ** 31), 2 ** 31 - 1));
    if (new Set(labels).size < count) this.damaged('a label occurs twice');
    return labels;
  }

  /** Reads `name value…` lines up to the line `last`. A field's reader may ask for the fields above it. */
  header<Fields>(readers: FieldReaders<Fields>, last: string): Header<Fields> {
    const found: Partial<Fields> = {};
    const header: Header<Fields> = {
      found,
      need: (name) => found[name] ?? this.damaged(`expected a line ${String(name)} before this one`),
    };
    for (;;) {
      this.startLine(`the line ${last}`);
      const name = this.word() as keyof Fields & string;
      if (name !== last) {
        if (!Object.hasOwn(readers, name) || name in found) this.damaged(`did not expect ${describeValue(name)}`);
        found[name] = readers[name](header);
      }
      this.endLine();
      if (name === last) return header;
    }
  }
}

interface Header<Fields> {
  found: Partial<Fields>;
  need<Name extends keyof Fields>(name: Name): Fields[Name];
}

type FieldReaders<Fields> = { [Name in keyof Fields]: (header: Header<Fields>) => Fields[Name] };

/** Text as runs of bytes, without ever holding it as one string, whose length is limited. */
export function* encodedLines(lines: Iterable<string>): Iterable<Uint8Array> {
  let [text, size] = ['', 0];
  const flush = (): Uint8Array => {
    const bytes = new TextEncoder().encode(text);
    [text, size] = ['', size + bytes.length];
    if (size <= MAX_BYTES) return bytes;
    throw limitError(`The file would have more than ${counted(MAX_BYTES, 'byte')}. Compress the model first.`);
  };
  for (const line of lines) {
    text += `${line}\n`;
    if (text.length > 2 ** 18) yield flush();
  }
  yield flush();
}

export function encodeLines(lines: Iterable<string>): Uint8Array {
  const chunks = [...encodedLines(lines)];
  const bytes = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  for (let i = 0, at = 0; i < chunks.length; at += chunks[i++].length) bytes.set(chunks[i], at);
  return bytes;
}
