import { dataError } from '../../base/errors.ts';
import type { Dataset } from '../dataset.ts';
import { trusted } from '../features.ts';
import { type NdArray, product, withLabels } from '../formats/arrays.ts';
import type { NamedSet } from './named-set.ts';

/** One split of an image set. */
export interface Images {
  data: Dataset;
  image: NonNullable<NamedSet['image']>;
}

/** `pixels` has the axes image, line, column and, if there is more than one, channel. */
export function labelledImages(pixels: NdArray, labels: NdArray, classes: number): Images {
  const { source, shape, values } = pixels;
  if (!(values instanceof Uint8Array) || shape.length < 3 || shape.length > 4 || values.length === 0) {
    throw dataError(`${source} does not hold images of bytes. Check that it is the right file.`);
  }
  const x = trusted({ data: values, shape: [shape[0], product(shape.slice(1))] as const });
  return {
    data: withLabels({ x, source, notices: [] }, codesOf(labels, classes), labels.source),
    image: [shape[1], shape[2], shape[3] ?? 1],
  };
}

/** One whole number below `limit` for each image. */
export function codesOf({ source, shape, values }: NdArray, limit: number): number[] {
  if (shape.length !== 1) {
    throw dataError(`${source} does not hold one number an image. Check that it is the right file.`);
  }
  return Array.from(values as ArrayLike<number>, (code, row) => {
    if (Number.isInteger(code) && code >= 0 && code < limit) return code;
    throw dataError(
      `${source}, row ${row + 1}: expected 0 to ${limit - 1} but found ${code}. The file is damaged: get it again.`,
    );
  });
}
