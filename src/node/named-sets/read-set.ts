import { InputError } from '../../base/errors.ts';
import type { Dataset } from '../../data/dataset.ts';
import { type SparseFeatures, trusted } from '../../data/features.ts';
import { parseData } from '../../data/formats/parse.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import { isIn, type SetName } from '../../data/named/names.ts';
import type { Folder } from './folder.ts';
import { readImageSet } from './read-images.ts';

export async function readSet(name: SetName, folder: Folder): Promise<NamedSet> {
  const { train, test, ...set } = await readParts(name, folder);
  return { ...set, train: { ...train, asPublished: true }, ...(test && { test: { ...test, asPublished: true } }) };
}

async function readParts(name: SetName, folder: Folder): Promise<NamedSet> {
  if (isIn('images', name)) return readImageSet(name, folder);
  if (isIn('libsvm', name)) return readLibsvmSet(name, folder);
  const options = { format: 'csv', header: true, label: 'label' } as const;
  return { name, train: labelled(await parseData(await folder.read(`${name}.csv`), options)) };
}

async function readLibsvmSet(name: string, folder: Folder): Promise<NamedSet> {
  const read = async (file: string) => labelled(await parseData(await folder.read(file), { format: 'libsvm' }));
  const train = await read(name);
  if (!(await folder.find(`${name}.t`))) return { name, train };
  const test = await read(`${name}.t`);
  // A file is as wide as its largest index, which one split may never use.
  const width = Math.max(train.x.shape[1], test.x.shape[1]);
  const widened = (data: Dataset): Dataset => ({
    ...data,
    x: trusted<SparseFeatures>({ ...(data.x as SparseFeatures), shape: [data.x.shape[0], width] }),
  });
  return { name, train: widened(train), test: widened(test) };
}

function labelled(data: Dataset): Dataset {
  if (typeof data.y?.[0] === 'number') return data;
  throw new InputError(data.whyNoLabels ?? `${data.source}: the labels of a named set must be numbers.`);
}
