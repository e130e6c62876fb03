/** A multiple of 3, so that only the last piece is padded; and few enough to pass as arguments. */
const PIECE_BYTES = 3 * 4096;

export function toBase64(bytes: Uint8Array): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    pieces.push(btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE_BYTES))));
  }
  return pieces.join('');
}

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Throws a SyntaxError for anything but padded base64. Node 20's own `atob` is a hundred times slower than this. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const digits = new Int8Array(128).fill(-1);
  for (let digit = 0; digit < 64; digit++) digits[ALPHABET.charCodeAt(digit)] = digit;
  const length = text.length - (text.endsWith('==') ? 2 : Number(text.endsWith('=')));
  const bytes = new Uint8Array((length * 3) >>> 2);
  let invalid = text.length % 4 !== 0;
  for (let at = 0, to = 0, held = 0, bits = 0; at < length && !invalid; at++) {
    const digit = digits[text.charCodeAt(at)];
    invalid = !(digit >= 0);
    held = (held << 6) | digit;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes[to++] = held >> bits;
  }
  if (invalid) throw new SyntaxError('Not base64.');
  return bytes;
}
