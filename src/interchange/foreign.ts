/** The bytes of a LIBSVM or LIBLINEAR model file, and undefined for anything else. */
export function foreignBytes(source: unknown): Uint8Array | undefined {
  const isForeign = (start: string): boolean => /^\s*(?:svm|solver)_type\s/.test(start);
  if (typeof source === 'string') return isForeign(source) ? new TextEncoder().encode(source) : undefined;
  const view = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!ArrayBuffer.isView(view)) return undefined;
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  return isForeign(new TextDecoder().decode(bytes.subarray(0, 64))) ? bytes : undefined;
}
