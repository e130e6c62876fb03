/** An IDX file of bytes. */
export const idx = (shape: number[], values: number[]) =>
  Buffer.concat([
    Buffer.of(0, 0, 8, shape.length),
    Buffer.from(Int32Array.from(shape).buffer).swap32(),
    Buffer.from(values),
  ]);
