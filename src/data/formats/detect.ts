import { dataError } from '../../base/errors.ts';
import { MAX_BYTES, MAX_TEXT_BYTES } from '../../base/limits.ts';
import type { FileBytes, Format, SourceOptions } from './options.ts';
import { asciiCompatible, looksBinary, withoutComments } from './text.ts';
import type { Archive } from './zip.ts';

/** A file whose format is known. Text is in an encoding that extends ASCII. */
export type Detected =
  | { readonly format: 'xlsx' | 'npz'; readonly archive: Archive }
  | { readonly format: Exclude<Format, 'xlsx' | 'npz'>; readonly file: FileBytes };

const UNREADABLE: readonly [start: RegExp, advice: string][] = [
  [/^\xd0\xcf.\xe0/, 'an old Excel workbook (xls), or one with a password. Save it as xlsx or CSV, without one'],
  [/^BZh\d1AY/, 'packed with bzip2. Unpack it first, or pipe it in: bzcat FILE | marginkit train -'],
  [/^\xfd7zXZ/, 'packed with xz. Unpack it first, or pipe it in: xzcat FILE | marginkit train -'],
  [/^\(\xb5\/\xfd/, 'packed with Zstandard. Unpack it first, or pipe it in: zstdcat FILE | marginkit train -'],
  [/^(?:[ -~]\0){4}|^(?:\0[ -~]){4}/, 'UTF-16 without a byte-order mark. Save it as UTF-8'],
  [/^%PDF-/, 'a PDF. Save the table as CSV'],
  [/^\s*<(?:!doctype html|html|\?xml)/i, 'a web page or XML, not a table. If it was downloaded, check the address'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, not the data. Fetch it with git lfs pull'],
];

/** A file, or a stream. */
const ARROW = /^(?:ARROW1|\xff{4})/;
const isIdx = (bytes: Uint8Array): boolean => bytes[0] === 0 && bytes[1] === 0 && bytes[2] >= 8 && bytes[2] <= 14;

export async function detect(file: FileBytes, options: SourceOptions = {}): Promise<Detected> {
  const { source, bytes } = file;
  const given = options.format;
  const start = opening(bytes, 64);
  if (given === 'npy' || given === 'idx' || given === 'parquet' || given === 'arrow') return { format: given, file };
  if (given === 'xlsx' || given === 'npz' || start.startsWith('PK\x03\x04')) return detectArchive(file, options);
  if (!given && /^PAR1[^ -~]/.test(start)) return { format: 'parquet', file };
  if (!given && ARROW.test(start)) return { format: 'arrow', file };
  if (!given && start.startsWith('\x93NUMPY')) return { format: 'npy', file };
  if (!given && isIdx(bytes)) return { format: 'idx', file };

  const text = { source, bytes: asciiCompatible(bytes) };
  const advice = given ? undefined : UNREADABLE.find(([pattern]) => pattern.test(start))?.[1];
  if (advice) throw dataError(`${source} is ${advice}.`);
  if (text.bytes.every((byte) => byte <= 32)) throw dataError(`${source} is empty.`);
  if (looksBinary(text.bytes)) {
    throw dataError(
      `${source} is not in a format that can be read: CSV, TSV, JSON, Parquet, Arrow, LIBSVM, ARFF, xlsx, npy, npz or IDX.`,
    );
  }
  return { format: given ?? textFormat(text, options.expected?.names), file: text };
}

/** The most bytes of a file that starts so. */
export function sizeLimitOf(start: FileBytes, { format }: SourceOptions): number {
  const isArray = format
    ? !['csv', 'tsv', 'json', 'jsonl', 'arff'].includes(format)
    : /^(?:\x93NUMPY|PK|PAR1|ARROW1|\xff{4})/.test(opening(start.bytes, 8)) || isIdx(start.bytes);
  return isArray || (!format && textFormat(start) === 'libsvm') ? MAX_BYTES : MAX_TEXT_BYTES;
}

function opening(bytes: Uint8Array, length: number): string {
  return String.fromCharCode(...bytes.subarray(0, length));
}

async function detectArchive(file: FileBytes, options: SourceOptions): Promise<Detected> {
  const given = options.format;
  const archive = await (await import('./zip.ts')).openArchive(file);
  const members = [...archive.sizes.keys()];
  if (archive.sizes.has('xl/workbook.xml')) return { format: 'xlsx', archive };
  if (members.some((name) => name.endsWith('.npy'))) return { format: 'npz', archive };
  const bytes =
    members.length === 1 && given !== 'xlsx' && given !== 'npz' ? await archive.read(members[0]) : undefined;
  if (bytes && opening(bytes, 4) !== 'PK\x03\x04') return detect({ source: file.source, bytes }, options);
  throw dataError(
    `${file.source} is a zip file, but not an xlsx workbook, an npz or one packed table. Unpack it, or save it as xlsx or CSV.`,
  );
}

function textFormat(
  { source, bytes }: FileBytes,
  knownColumns?: readonly string[],
): 'arff' | 'libsvm' | 'json' | 'csv' {
  const sample = new TextDecoder().decode(bytes.subarray(0, 1 << 17));
  const bare = withoutComments(sample);
  if (
    /^\s*(?:\[\s*(?:[[{]|\]\s*$)|\{\s*["}])/.test(bare) ||
    (/^\s*[[{]/.test(bare) && /\.(?:nd)?jsonl?(?:\.gz)?$/i.test(source))
  )
    return 'json';
  const lines = sample
    .split(/[\r\n]+/, 2000)
    .map((line) => line.trim())
    .filter((line) => line !== '' && line[0] !== '%');
  if (/^@(?:relation|attribute)\s/i.test(lines[0] ?? '') || /\.arff(?:\.gz)?$/i.test(source)) return 'arff';
  // One column of cells such as 12:30 would pass for LIBSVM's pairs.
  if (knownColumns?.includes(lines[0])) return 'csv';
  // Rows without features are a lone label, and say nothing either way.
  const rows = lines
    .slice(0, 200)
    .map((line) => line.slice(0, 200).replace(/\s*#.*/, ''))
    .filter((line) => /[\s,;|:]/.test(line));
  const pairs = rows.filter((line) => /^(?:[^\s:;|]+\s+)?(?:qid:\S+\s+)?\d+:[^\s,;:|]+(?:\s+\d+:|$)/.test(line));
  return pairs.length > rows.length / 2 || /\.(?:libsvm|svmlight|svm)(?:\.gz)?$/i.test(source) ? 'libsvm' : 'csv';
}
