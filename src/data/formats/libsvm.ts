import { dataError, errorAtLine } from '../../base/errors.ts';
import { checkRows, MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import { sortEntries } from '../csr.ts';
import type { Dataset } from '../dataset.ts';
import { type SparseFeatures, trusted } from '../features.ts';
import type { Label } from '../types.ts';
import { ByteScanner, COLON, endsToken } from './byte-scanner.ts';
import type { FileBytes } from './options.ts';
import { passedOver } from './passed-over.ts';

/** Lines of `label index:value index:value ...`, read from the bytes straight into sparse rows. */
export function parseLibsvm({ source, bytes }: FileBytes, numbering?: 0 | 1): Dataset {
  const scanner = new ByteScanner(bytes);
  const capacity = countColons(bytes);
  const row: RowReader = {
    source,
    scanner,
    data: new Float64Array(capacity),
    indices: new Int32Array(capacity),
    count: 0,
    largest: 0,
    hasZero: false,
  };
  const indptr = [0];
  const lines: number[] = [];
  const labels: (Label | undefined)[] = [];
  while (scanner.nextContentLine()) {
    checkRows(lines.push(scanner.line), source);
    labels.push(readLabel(row));
    readEntries(row);
    indptr.push(row.count);
  }
  if (lines.length === 0) throw dataError(`${source} is empty: it has no rows.`);

  if (numbering === 1 && row.hasZero) throw dataError(`${source} has a feature 0, so \`firstIndex\` cannot be 1.`);
  const firstIndex = row.hasZero ? 0 : (numbering ?? 1);
  const indices = row.indices.subarray(0, row.count);
  if (firstIndex === 1) for (let k = 0; k < indices.length; k++) indices[k]--;
  const x = trusted<SparseFeatures>({
    data: row.data.subarray(0, row.count),
    indices,
    indptr: new Int32Array(indptr),
    shape: [lines.length, row.largest + 1 - firstIndex],
    firstIndex,
    ...(numbering !== undefined && { isNumberingGiven: true }),
  });
  const place = { source, lines: new Int32Array(lines) };
  // Without labels, an empty first line may be meant as a row of zeros.
  const common = { x, ...place, ...passedOver(place, labels[0] === undefined ? 1 : lines[0]) };
  const gap = labels.indexOf(undefined);
  if (gap >= 0)
    return {
      ...common,
      someLabels: labels,
      whyNoLabels: `${source}, line ${lines[gap]}: the label is missing. Start the line with it.`,
    };
  const word = labels.findIndex((label) => typeof label === 'string');
  if (word < 0 || labels.every((label) => typeof label === 'string')) return { ...common, y: labels as Label[] };
  throw errorAtLine(
    source,
    lines[word],
    `expected a number as the label, as on other lines, but found ` +
      `${describeValue(labels[word])}. Correct it, or start a comment with #.`,
  );
}

interface RowReader {
  readonly source: string;
  readonly scanner: ByteScanner;
  readonly data: Float64Array;
  readonly indices: Int32Array;
  count: number;
  largest: number;
  hasZero: boolean;
}

function countColons(bytes: Uint8Array): number {
  let count = 0;
  for (let i = 0; i < bytes.length; i++) count += +(bytes[i] === COLON);
  return count;
}

function readLabel(row: RowReader): Label | undefined {
  const { scanner } = row;
  const start = scanner.position;
  const value = scanner.number();
  if (Number.isFinite(value)) return value + 0;
  const token = scanner.tokenAt(start);
  if (token.includes(':')) {
    scanner.position = start;
    return undefined;
  }
  if (/^[+-]?\d+(?:,[+-]?\d+)+$/.test(token)) fail(row, `the row has several labels (${token}). Keep one.`);
  if (/^[+-]?(?:nan|inf)/i.test(token) && token.length <= 4) fail(row, `the label is ${token}. Correct it.`);
  return token === '?' ? undefined : token;
}

function readEntries(row: RowReader): void {
  const { scanner, data, indices } = row;
  const { bytes } = scanner;
  const first = row.count;
  let count = first;
  let ascending = true;
  let previous = -1;
  while (scanner.nextToken()) {
    const start = scanner.position;
    let at = start;
    let index = 0;
    for (; at < bytes.length && bytes[at] >= 48 && bytes[at] <= 57; at++) index = index * 10 + bytes[at] - 48;
    if (at === start || bytes[at] !== COLON || index > MAX_COLUMNS - 1) {
      skipQueryId(row, start);
      continue;
    }
    scanner.position = at + 1;
    const value = scanner.number();
    if (!Number.isFinite(value)) {
      const found = endsToken(bytes[at + 1] ?? 0) ? 'nothing' : describeValue(scanner.tokenAt(at + 1));
      fail(row, `expected a finite number for feature ${index} but found ${found}. Correct it, or remove the entry.`);
    }
    if (index <= previous) ascending = false;
    previous = index;
    indices[count] = index;
    data[count++] = value;
  }
  row.count = count;
  if (count === first) return;
  const repeated = ascending ? -1 : sortEntries(indices, data, first, count);
  if (repeated >= 0) fail(row, `feature ${repeated} occurs twice. Keep one.`);
  row.hasZero ||= indices[first] === 0;
  row.largest = Math.max(row.largest, indices[count - 1]);
}

/** Any other token that is not `index:value` is an error. */
function skipQueryId(row: RowReader, start: number): void {
  const token = row.scanner.tokenAt(start);
  if (/^qid:\S+$/.test(token)) return;
  const index = token.split(':')[0];
  if (token.includes(':') && parsePlainNumber(index) >= MAX_COLUMNS) {
    fail(row, `the feature index ${index} is above the limit of ${MAX_COLUMNS - 1}. Renumber the features.`);
  }
  fail(row, `expected index:value, such as 3:0.5, but found ${describeValue(token)}. Correct it.`);
}

function fail({ source, scanner }: RowReader, problem: string): never {
  throw errorAtLine(source, scanner.line, `${problem}`);
}
