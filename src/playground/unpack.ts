import { InputError } from '../base/errors.ts';
import { MAX_TEXT_BYTES } from '../base/limits.ts';
import type { FileBytes } from '../data/formats/options.ts';

export async function unpacked(file: File): Promise<FileBytes> {
  const { name: source } = file;
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const stream =
    first === 0x1f && second === 0x8b ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file.stream();
  const [reader, parts]: [ReadableStreamDefaultReader<Uint8Array>, BlobPart[]] = [stream.getReader(), []];
  for (let size = 0; size <= MAX_TEXT_BYTES; ) {
    const { value } = await reader
      .read()
      .catch(() => Promise.reject(new InputError(`${source} is cut off or damaged.`)));
    if (!value) return { source, bytes: new Uint8Array(await new Blob(parts).arrayBuffer()) };
    parts.push(value as BlobPart);
    size += value.length;
  }
  await reader.cancel();
  throw new InputError(`${source} holds more than ${MAX_TEXT_BYTES / 2 ** 20} MB.`);
}
