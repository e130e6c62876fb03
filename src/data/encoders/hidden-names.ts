import { mix } from '../../base/random.ts';
import { parsePlainNumber, spellingKey } from '../cells/plain.ts';

// What too few rows share keeps its effect under a hash. Whoever guesses the text can test for it; the salt only keeps
// one list of hashed guesses from serving for every model.

/** 32 bits, which are too few to spell a text of any length out again. Stored models hold these, so it may not change. */
function saltedHash(text: string, salt: number): number {
  let hash = mix(salt + text.length);
  for (let at = 0; at < text.length; at++) hash = mix(hash + text.charCodeAt(at) + 1);
  return hash;
}

/** The same for the same texts in any order, so that one table always gives one model. */
export const saltOf = (texts: readonly string[]): number =>
  mix(texts.reduce((salt, text) => (salt + saltedHash(text, 0)) | 0, texts.length));

/** Tells 3.0 that it is 3, where that is all that differs. */
export function looseKey(text: string): string | number {
  const value = parsePlainNumber(text.trim());
  return Number.isNaN(value) ? spellingKey(text) : value;
}

/** The hash of each name's spelling, and that of its `looseKey`. */
export interface HiddenNames {
  readonly salt: number;
  readonly exact: readonly number[];
  readonly loose: readonly number[];
}

export function hiddenNamesOf(texts: readonly string[], salt: number): HiddenNames {
  // In the order of their hashes, since that of the alphabet would hint at them.
  const hashes = texts
    .map((text) => [saltedHash(text, salt), saltedHash(String(looseKey(text)), salt)])
    .sort(([a], [b]) => a - b);
  return { salt, exact: hashes.map(([exact]) => exact), loose: hashes.map(([, loose]) => loose) };
}

export function areHiddenNames(stored: unknown): boolean {
  const { salt, exact, loose } = Object(stored);
  const areHashes = (hashes: unknown): boolean => Array.isArray(hashes) && hashes.every(Number.isInteger);
  return [[salt], exact, loose].every(areHashes) && exact.length === loose.length;
}

export const placesOf = <Key>(keys: readonly Key[]): Map<Key, number> => new Map(keys.map((key, at) => [key, at]));

const places = new WeakMap<readonly number[], Map<number, number>>();

/** Where a text stands among the names: by its very spelling, or with `isLoose` by a like one. */
export function hiddenPlace({ salt, exact, loose }: HiddenNames, text: string, isLoose: boolean): number | undefined {
  const hashes = isLoose ? loose : exact;
  if (!places.has(hashes)) places.set(hashes, placesOf(hashes));
  return places.get(hashes)?.get(saltedHash(isLoose ? String(looseKey(text)) : text, salt));
}

/** Each of the names, if it is among `texts`. */
export function namesAmong({ salt, exact }: HiddenNames, texts: readonly string[]): (string | undefined)[] {
  const byHash = new Map(texts.map((text) => [saltedHash(text, salt), text]));
  return exact.map((hash) => byHash.get(hash));
}
