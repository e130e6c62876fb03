import { createReadStream, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../base/errors.ts';
import { shuffled } from '../base/random.ts';
import { writeInPlace } from './output/temporary.ts';
import { readError } from './read-bytes.ts';

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const SPACE = 0x20;
const CELL_EDGES = new Set(Buffer.from(',;\t|\r\n'));
const BLOCK_BYTES = 2 ** 22;
const MAX_RECORD_BYTES = 2 ** 28;

/** Whether a file is gzipped, and about how many bytes it holds unpacked. */
export async function sizeUp(path: string): Promise<{ gzipped: boolean; bytes: number }> {
  try {
    const file = await open(path);
    try {
      const { size } = await file.stat();
      const edge = Buffer.alloc(4);
      await file.read(edge, 0, 2, 0);
      if (size < 18 || edge.readUInt16BE() !== 0x1f8b) return { gzipped: false, bytes: size };
      // The trailer holds the unpacked size only modulo 4 GiB.
      await file.read(edge, 0, 4, size - 4);
      return { gzipped: true, bytes: Math.max(edge.readUInt32LE(), 3 * size) };
    } finally {
      await file.close();
    }
  } catch (cause) {
    throw readError(path, cause);
  }
}

/** The file's text in blocks that end with a line. */
export async function* blocksOf(path: string, gzipped: boolean): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: BLOCK_BYTES });
  // An error reaches the loop below, so the callback has nothing to do.
  const stream = gzipped ? pipeline(file, createGunzip({ chunkSize: BLOCK_BYTES }), () => {}) : file;
  let rest: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of stream) {
      rest = Buffer.concat([rest, chunk]);
      if (rest.length > MAX_RECORD_BYTES) throw new InputError(`${path} has no line ends, so it cannot be streamed.`);
      const end = rest.length < BLOCK_BYTES ? 0 : endOfRecords(rest);
      if (end > 0) yield rest.subarray(0, end);
      rest = rest.subarray(end);
    }
  } catch (cause) {
    throw readError(path, cause);
  }
  if (rest.length > 0) yield rest.at(-1) === NEWLINE ? rest : Buffer.concat([rest, Buffer.of(NEWLINE)]);
}

/** Whether only spaces lie between `at` and its cell's edge, in the direction of `step`. */
function isAtEdge(text: Buffer, at: number, step: 1 | -1): boolean {
  let next = at + step;
  while (text[next] === SPACE) next += step;
  return next < 0 || CELL_EDGES.has(text[next]);
}

/** Where the record that starts at `start` ends, or 0 if it does not. A quoted cell may hold line ends. */
function endOfRecord(text: Buffer, start: number, hasQuotes: boolean): number {
  if (!hasQuotes) return text.indexOf(NEWLINE, start) + 1;
  for (let at = start, quoted = false; at < text.length; at++) {
    if (text[at] === NEWLINE && !quoted) return at + 1;
    if (text[at] !== QUOTE) continue;
    // A quote within a cell, as in 5" disk, opens nothing.
    if (!quoted) quoted = isAtEdge(text, at, -1);
    else if (text[at + 1] === QUOTE) at++;
    else quoted = text[at + 1] !== SPACE && !isAtEdge(text, at, 1);
  }
  return 0;
}

function endOfRecords(text: Buffer): number {
  if (!text.includes(QUOTE)) return text.lastIndexOf(NEWLINE) + 1;
  let end = 0;
  for (let next = endOfRecord(text, 0, true); next > 0; next = endOfRecord(text, end, true)) end = next;
  return end;
}

/** A text file's records, dealt at random into files, so that each is a fair sample however the file is sorted. */
export class DealtLines {
  readonly #folder: string;
  readonly #parts: number;
  readonly #preambleLines: number;
  /** The files that got a record. Long records may be fewer than the files. */
  readonly #filled = new Set<number>();
  #preamble: Buffer = Buffer.alloc(0);
  #line = 0;

  /** The first `preambleLines`, such as a header, start every part. */
  constructor(folder: string, parts: number, preambleLines: number) {
    this.#folder = folder;
    this.#parts = parts;
    this.#preambleLines = preambleLines;
  }

  get parts(): number {
    return this.#filled.size;
  }

  deal(block: Buffer, seed: number): void {
    let start = 0;
    for (; this.#line < this.#preambleLines; this.#line++) start = block.indexOf(NEWLINE, start) + 1;
    if (start > 0) this.#preamble = Buffer.from(block.subarray(0, start));
    const hasQuotes = block.includes(QUOTE);
    const records: { text: Buffer; lines: number[] }[] = [];
    while (start < block.length) {
      const text = block.subarray(start, endOfRecord(block, start, hasQuotes) || block.length);
      const lines: number[] = [];
      for (let at = text.indexOf(NEWLINE); at >= 0; at = text.indexOf(NEWLINE, at + 1)) lines.push(++this.#line);
      if (text.some((byte) => byte > SPACE)) records.push({ text, lines });
      start += text.length;
    }
    const order = shuffled(records.length, seed);
    for (const [hand, part] of shuffled(this.#parts, seed + 1).entries()) {
      const [first, end] = [hand, hand + 1].map((edge) => Math.floor((edge * order.length) / this.#parts));
      if (first === end) continue;
      this.#filled.add(part);
      const own = Array.from(order.subarray(first, end), (at) => records[at]);
      const numbers = new Float64Array(own.flatMap(({ lines }) => lines));
      writeInPlace(this.#path(part, 'text'), Buffer.concat(own.map(({ text }) => text)), 'a');
      writeInPlace(this.#path(part, 'lines'), new Uint8Array(numbers.buffer), 'a');
    }
  }

  /** Runs `use` on a part's text. Its errors, and what it passes through `renumbered`, get the whole file's line numbers. */
  async read<Result>(
    index: number,
    use: (text: Uint8Array, renumbered: (message: string) => string) => Promise<Result>,
  ): Promise<Result> {
    const part = [...this.#filled][index];
    const renumbered = (message: string): string => {
      const lines = new Float64Array(new Uint8Array(readFileSync(this.#path(part, 'lines'))).buffer);
      return message.replace(
        /\bline (\d+)/g,
        (_, line) => `line ${lines[Number(line) - this.#preambleLines - 1] ?? line}`,
      );
    };
    try {
      return await use(Buffer.concat([this.#preamble, readFileSync(this.#path(part, 'text'))]), renumbered);
    } catch (cause) {
      throw cause instanceof InputError ? new InputError(renumbered(cause.message), { cause }) : cause;
    }
  }

  #path(part: number, kind: string): string {
    return join(this.#folder, `${part}.${kind}`);
  }
}
