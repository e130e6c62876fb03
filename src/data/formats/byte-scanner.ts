import { POWERS_OF_TEN } from '../cells/numbers.ts';

export const COLON = 58;
const [LINE_FEED, RETURN, SPACE, HASH, PLUS, MINUS, POINT, ZERO, LOWER_E] = [10, 13, 32, 35, 43, 45, 46, 48, 101];
const WINDOW_BYTES = 1 << 16;

export function endsToken(byte: number): boolean {
  return byte <= SPACE || byte === HASH;
}

/** Walks over lines of blank-separated tokens, in which `#` starts a comment. */
export class ByteScanner {
  readonly bytes: Uint8Array;
  position = 0;
  line = 1;
  private window = '';
  private windowStart = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** Moves to the line's next token, or to its end and returns false. */
  nextToken(): boolean {
    const { bytes } = this;
    let at = this.position;
    let inComment = false;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === LINE_FEED || byte === RETURN) break;
      if (byte === HASH) inComment = true;
      else if (byte > SPACE && !inComment) {
        this.position = at;
        return true;
      }
    }
    this.position = at;
    return false;
  }

  /** Moves to the next token on any line. */
  nextContentLine(): boolean {
    const { bytes } = this;
    while (!this.nextToken()) {
      if (this.position >= bytes.length) return false;
      if (bytes[this.position++] === LINE_FEED || bytes[this.position] !== LINE_FEED) this.line++;
    }
    return true;
  }

  /** The text of the token at `start`. Moves past it. */
  tokenAt(start: number): string {
    this.position = this.tokenEnd(start);
    return new TextDecoder().decode(this.bytes.subarray(start, this.position));
  }

  /**
   * Reads a token as a correctly rounded number, or NaN. A mantissa below 2⁵³ and a power of ten up to 10²² are both
   * exact doubles, so one product or quotient rounds once (Clinger's fast path). The rest is left to the runtime.
   */
  number(): number {
    const { bytes, position: start } = this;
    const { length } = bytes;
    const sign = start < length ? bytes[start] : 0;
    const first = sign === MINUS || sign === PLUS ? start + 1 : start;
    let at = first;
    let mantissa = 0;
    let point = -1;
    for (; at < length; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) mantissa = mantissa * 10 + digit;
      else if (digit === POINT - ZERO && point < 0) point = at;
      else break;
    }
    let valid = at - first > (point < 0 ? 0 : 1);
    let power = point < 0 ? 0 : point + 1 - at;
    if (at + 1 < length && (bytes[at] | 32) === LOWER_E) {
      const exponentSign = bytes[++at];
      if (exponentSign === MINUS || exponentSign === PLUS) at++;
      const digitsStart = at;
      let exponent = 0;
      for (; at < length && bytes[at] >= ZERO && bytes[at] <= ZERO + 9; at++)
        exponent = exponent * 10 + bytes[at] - ZERO;
      valid &&= at > digitsStart;
      power += exponentSign === MINUS ? -exponent : exponent;
    }
    if (!valid || (at < length && !endsToken(bytes[at]))) return Number.NaN;
    this.position = at;
    if (mantissa > 9e15 || power < -22 || power > 22) return Number(this.ascii(start, at));
    const size = power < 0 ? mantissa / POWERS_OF_TEN[-power] : mantissa * POWERS_OF_TEN[power];
    return sign === MINUS ? -size : size;
  }

  private tokenEnd(start: number): number {
    let end = start;
    while (end < this.bytes.length && !endsToken(this.bytes[end])) end++;
    return end;
  }

  /** Decoding a window at a time is much cheaper than a call for each number. */
  private ascii(start: number, end: number): string {
    if (start < this.windowStart || end > this.windowStart + this.window.length) {
      this.window = new TextDecoder('latin1').decode(this.bytes.subarray(start, end + WINDOW_BYTES));
      this.windowStart = start;
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }
}
