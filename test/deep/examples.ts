import { fileURLToPath } from 'node:url';
import { randomNumbers } from '../support/data.ts';
import { idx } from '../support/idx.ts';

// These files stand for what users have saved, so they are never written again.
export const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/nets/${name}`, import.meta.url));

/** Noisy grey images: class 0 has stripes across, class 1 stripes down. */
export function stripes(rows: number, height = 4, width = 4, seed = 1) {
  const random = randomNumbers(seed);
  const y = Array.from({ length: rows }, (_, row) => row % 2);
  const pixel = (label: number, at: number) =>
    150 * ((label === 0 ? Math.floor(at / width) : at) % 2) + Math.floor(100 * random());
  return { x: y.map((label) => Array.from({ length: height * width }, (_, at) => pixel(label, at))), y };
}

/** Gives the arguments that name the two files. */
export function writeIdx(folder, { x, y }, shape: number[]) {
  const images = folder.write('images.idx', idx([x.length, ...shape], x.flat()));
  return [images, '--labels', folder.write('labels.idx', idx([y.length], y))];
}
