import { dataError } from '../../base/errors.ts';
import type { FileBytes } from '../formats/options.ts';
import { codesOf, type Images, labelledImages } from './images.ts';

const SIDE = 32;
const PLANE = SIDE * SIDE;
const RECORD = 1 + 3 * PLANE;
const CLASSES = 10;

/** Joins CIFAR-10 batches. A record is a label, then the red, the green and the blue plane, which are interleaved here. */
export function parseCifar(batches: readonly FileBytes[], source: string): Images {
  const labels = Uint8Array.from(batches.flatMap(labelsOf));
  const pixels = new Uint8Array(labels.length * 3 * PLANE);
  let to = 0;
  for (const { bytes } of batches) {
    for (let start = 1; start < bytes.length; start += RECORD) {
      for (let from = start; from < start + PLANE; from++) {
        pixels[to++] = bytes[from];
        pixels[to++] = bytes[from + PLANE];
        pixels[to++] = bytes[from + 2 * PLANE];
      }
    }
  }
  return labelledImages(
    { source, shape: [labels.length, SIDE, SIDE, 3], values: pixels },
    { source, shape: [labels.length], values: labels },
    CLASSES,
  );
}

function labelsOf({ source, bytes }: FileBytes): number[] {
  const length = bytes.length / RECORD;
  if (length === 0 || !Number.isInteger(length)) {
    throw dataError(
      `${source} is cut off, or is no CIFAR-10 batch: its ${bytes.length} bytes are not whole records of ${RECORD}. Get it again.`,
    );
  }
  const values = Uint8Array.from({ length }, (_, row) => bytes[row * RECORD]);
  return codesOf({ source, shape: [length], values }, CLASSES);
}
