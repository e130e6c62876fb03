import { InputError } from '../errors.ts';
import { MAX_TEXT_BYTES } from '../limits.ts';
import type { FileBytes } from './options.ts';

/** Windows-1252 from 0x80 to 0x9f. Some Node versions decode these bytes as Latin-1 control characters. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Text in an encoding that extends ASCII, with no byte-order mark and no end-of-file padding. */
export function asciiCompatible(bytes: Uint8Array): Uint8Array {
  const encoding = utf16Encoding(bytes);
  const text = encoding ? new TextEncoder().encode(new TextDecoder(encoding).decode(bytes)) : bytes;
  let start = 0;
  let end = text.length;
  while (text[start] === 0xef && text[start + 1] === 0xbb && text[start + 2] === 0xbf) start += 3;
  while (end > start && (text[end - 1] === 0 || text[end - 1] === 0x1a)) end--;
  return text.subarray(start, end);
}

function utf16Encoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const length = Math.min(bytes.length, 512);
  const zeros = [0, 0];
  for (let i = 0; i < length; i++) if (bytes[i] === 0) zeros[i % 2]++;
  if (zeros[1] > length / 4 && zeros[0] === 0) return 'utf-16le';
  return zeros[0] > length / 4 && zeros[1] === 0 ? 'utf-16be' : undefined;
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
  throw new InputError(
    `${source}, line ${line}: found a NUL byte, which text never holds. Remove it, or save the file again.`,
  );
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252')
      .decode(bytes)
      .replace(/[\x80-\x9f]/g, (c) => WINDOWS_1252[c.charCodeAt(0) - 0x80]);
  }
}

export function checkTextSize(source: string, size: number): void {
  if (size <= MAX_TEXT_BYTES) return;
  throw new InputError(
    `${source} holds ${Math.ceil(size / 2 ** 20)} MB of text; the most for a table is ${MAX_TEXT_BYTES / 2 ** 20} MB. ` +
      'Save it as npy or as LIBSVM text.',
  );
}
