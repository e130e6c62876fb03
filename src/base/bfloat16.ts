const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);

/** The nearest number whose single-precision form has a lower half of zeros. It is within 0.4%, and takes two bytes in a file. */
export function toBfloat16(value: number): number {
  single[0] = value;
  singleBits[0] = (singleBits[0] + 0x8000) & ~0xffff;
  return Number.isFinite(single[0]) ? single[0] : value;
}
