import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { dataError, errorAtLine } from '../../base/errors.ts';
import { MAX_TEXT_BYTES } from '../../base/limits.ts';
import type { FileBytes } from './options.ts';

/** Text in an encoding that extends ASCII, with no byte-order mark and no end-of-file padding. */
export function asciiCompatible(bytes: Uint8Array): Uint8Array {
  const text = getBOMEncoding(bytes)?.startsWith('utf-16') ? new TextEncoder().encode(legacyHookDecode(bytes)) : bytes;
  let start = 0;
  let end = text.length;
  while (getBOMEncoding(text.subarray(start)) === 'utf-8') start += 3;
  while (end > start && (text[end - 1] === 0 || text[end - 1] === 0x1a)) end--;
  return text.subarray(start, end);
}

export function looksBinary(bytes: Uint8Array): boolean {
  const sample = bytes.subarray(0, 4096);
  let controls = 0;
  for (const byte of sample) if (byte < 9 || (byte > 13 && byte < 26)) controls++;
  return controls > sample.length / 50;
}

/** UTF-8, else Windows-1252, with `\n` ending every line. */
export function decodeText({ source, bytes }: FileBytes): string {
  checkTextSize(source, bytes.length);
  const text = decode(bytes);
  const lines = text.includes('\r') ? text.replace(/\r\r\n|\r\n?/g, '\n') : text;
  const nul = lines.indexOf('\0');
  if (nul < 0) return lines;
  const line = lines.slice(0, nul).split('\n').length;
  throw errorAtLine(source, line, `found a NUL byte, which text never holds. Remove it, or save the file again.`);
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return legacyHookDecode(bytes, 'windows-1252');
  }
}

export function checkTextSize(source: string, size: number): void {
  if (size <= MAX_TEXT_BYTES) return;
  throw dataError(
    `${source} holds ${Math.ceil(size / 2 ** 20)} MB of text; the most for a table is ${MAX_TEXT_BYTES / 2 ** 20} MB. ` +
      'Save it as Parquet or npy.',
  );
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** JSON as it is pasted, with its comment lines and Markdown's fences emptied. No line of JSON itself starts so. */
export const withoutComments = (text: string): string => text.replace(/(?<![^\n])[ \t]*(?:\/\/|#|```)[^\n]*/g, '');
