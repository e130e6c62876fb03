import { createHash } from 'node:crypto';
import { InputError } from '../../base/errors.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { FileBytes } from '../../data/formats/options.ts';
import { type ClassCounts, FACTS, rowCount } from '../../data/named/facts.ts';
import type { SetName } from '../../data/named/names.ts';
import type { FetchRecord } from './cache.ts';
import { memoryFolder } from './folder.ts';
import { readSet } from './read-set.ts';

/** The checksum of a CSV file's numbers, whatever their spelling and the order of the rows. */
function rowsChecksum(csv: Uint8Array): string {
  const lines = new TextDecoder().decode(csv).trim().split('\n').slice(1);
  const rows = lines.map((line) => line.split(',').map(Number).join(',')).sort();
  return createHash('sha256').update(rows.join('\n')).digest('hex').slice(0, 16);
}

/** Holds a table's files to what is known of the set, and throws an InputError if they are not it. */
export async function verifyTable(
  name: SetName,
  files: readonly FileBytes[],
): Promise<Pick<FetchRecord, 'verified' | 'notices'>> {
  const facts = FACTS[name];
  const { train, test } = await readSet(name, memoryFolder(files));
  checkSplit(train, facts.features, facts.train);
  if (test && facts.test) checkSplit(test, facts.features, facts.test);
  if (facts.checksum === undefined) return { verified: 'shape', notices: [] };
  if (rowsChecksum(files[0].bytes) === facts.checksum) return { verified: 'checksum', notices: [] };
  if (facts.confirmed) throw new InputError(`${files[0].source}: its values do not have the expected checksum.`);
  const notice = `${name} has the expected shape and class counts, but not every value of the copy that the manual's results were measured on.`;
  return { verified: 'shape', notices: [notice] };
}

function checkSplit({ source, x, y = [] }: Dataset, features: number, expected: ClassCounts): void {
  const [shape, expectedShape] = [x.shape.join(' × '), `${rowCount(expected)} × ${features}`];
  if (shape !== expectedShape)
    throw new InputError(`${source}: expected the shape ${expectedShape} but found ${shape}.`);
  for (const [label, count] of Object.entries(expected)) {
    const found = y.filter((value) => value === Number(label)).length;
    if (found !== count)
      throw new InputError(`${source}: expected ${count} rows of class ${label} but found ${found}.`);
  }
}
