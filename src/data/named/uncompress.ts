import { dataError, type InputError } from '../../base/errors.ts';
import type { FileBytes } from '../formats/options.ts';

const HEADER_BYTES = 3;
const FIRST_WIDTH = 9;
const CLEAR = 256;

/** Undoes the Unix `compress` (LZW) of a `.Z` file. The format has no end mark: a cut-off file gives a cut-off text. */
export function uncompress({ source, bytes }: FileBytes, limit: number): Uint8Array {
  const damaged = (): InputError => dataError(`${source} is damaged, or is no .Z file.`);
  const widest = bytes[2] & 0x1f;
  if (bytes[0] !== 0x1f || bytes[1] !== 0x9d || bytes[2] < 0x80 || widest < FIRST_WIDTH || widest > 16) throw damaged();
  const output = new Uint8Array(limit);
  // Each code stands for a stretch of the output so far: what an earlier code gave, and the byte after that.
  const [starts, lengths] = [new Int32Array(1 << widest), new Int32Array(1 << widest)];
  let [size, next, width, previousLength] = [0, CLEAR + 1, FIRST_WIDTH, 0];
  let bit = 8 * HEADER_BYTES;
  let widthStart = bit;
  /** Codes are written eight at a time, and a change of width leaves the rest of the eight unused. */
  function setWidth(bits: number): void {
    bit = widthStart + 8 * width * Math.ceil((bit - widthStart) / (8 * width));
    [widthStart, width] = [bit, bits];
  }
  while (bit + width <= 8 * bytes.length) {
    const at = bit >>> 3;
    const code = ((bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16)) >> (bit & 7)) & ((1 << width) - 1);
    bit += width;
    if (code === CLEAR) {
      setWidth(FIRST_WIDTH);
      [next, previousLength] = [CLEAR + 1, 0];
      continue;
    }
    if (previousLength > 0 && next < starts.length) {
      starts[next] = size - previousLength;
      lengths[next++] = previousLength + 1;
    }
    if (code >= next) throw damaged();
    previousLength = code < CLEAR ? 1 : lengths[code];
    if (size + previousLength > limit) throw dataError(`${source} unpacks to more than ${limit} bytes.`);
    // Byte by byte, because the newest code's stretch ends in its own first byte.
    for (let k = 0; k < previousLength; k++) output[size++] = code < CLEAR ? code : output[starts[code] + k];
    if (next === 1 << width && width < widest) setWidth(width + 1);
  }
  return output.subarray(0, size);
}
