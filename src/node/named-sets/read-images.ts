import { InputError } from '../../base/errors.ts';
import type { NdArray } from '../../data/formats/arrays.ts';
import { parseIdx } from '../../data/formats/idx.ts';
import type { FileBytes } from '../../data/formats/options.ts';
import { parseCifar } from '../../data/named/cifar.ts';
import { codesOf, type Images, labelledImages } from '../../data/named/images.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import type { SetName } from '../../data/named/names.ts';
import { NORB_STEMS, parseNorbCodes, parseNorbImages } from '../../data/named/norb.ts';
import { tarMembers } from '../../data/named/tar.ts';
import type { Folder } from './folder.ts';

interface Splits {
  train: Images;
  test: Images;
  /** Which toy each training image shows. */
  instances?: NdArray;
}

const CIFAR_ARCHIVE = 'cifar-10-binary.tar';
const CIFAR_BATCHES = [...[1, 2, 3, 4, 5].map((batch) => `data_batch_${batch}.bin`), 'test_batch.bin'];

/** Reads the publisher's files where they are there, and otherwise a smaller copy. */
export async function readImageSet(name: SetName<'images'>, folder: Folder): Promise<NamedSet> {
  const { train, test, instances } = await { mnist, smallnorb, cifar10 }[name](folder);
  const mismatch = (other: string | undefined, what: string): InputError =>
    new InputError(`${train.data.source} and ${other} differ in ${what}. Check that they belong together.`);
  if (String(train.image) !== String(test.image)) throw mismatch(test.data.source, 'the size of their images');
  const set = { name, train: train.data, test: test.data, image: train.image };
  if (!instances) return set;
  if (instances.shape[0] !== train.data.x.shape[0]) throw mismatch(instances.source, 'their number of rows');
  return { ...set, groups: Int32Array.from(codesOf(instances, 10)) };
}

async function idxImages(folder: Folder, split: string, classes: number): Promise<Images> {
  // Some programs unpack MNIST with a dot in each name.
  const read = async (part: string, rank: number): Promise<NdArray> =>
    parseIdx(await folder.read(`${split}-${part}-idx${rank}-ubyte`, `${split}-${part}.idx${rank}-ubyte`));
  return labelledImages(await read('images', 3), await read('labels', 1), classes);
}

async function mnist(folder: Folder): Promise<Splits> {
  return { train: await idxImages(folder, 'train', 10), test: await idxImages(folder, 't10k', 10) };
}

async function smallnorb(folder: Folder): Promise<Splits> {
  const [info, copiedInfo] = [`${NORB_STEMS.train}-info.mat`, 'train-instances-idx1-ubyte'];
  if (!(await folder.find(`${NORB_STEMS.train}-dat.mat`)) && (await folder.find(copiedInfo))) {
    const instances = parseIdx(await folder.read(copiedInfo));
    return { instances, train: await idxImages(folder, 'train', 5), test: await idxImages(folder, 'test', 5) };
  }
  async function images(stem: string): Promise<Images> {
    const labels = parseNorbCodes(await folder.read(`${stem}-cat.mat`), 'cat');
    return labelledImages(parseNorbImages(await folder.read(`${stem}-dat.mat`)), labels, 5);
  }
  const instances = parseNorbCodes(await folder.read(info), 'info');
  return { instances, train: await images(NORB_STEMS.train), test: await images(NORB_STEMS.test) };
}

async function cifar10(folder: Folder): Promise<Splits> {
  const batches = await cifarBatches(folder);
  return { train: parseCifar(batches.slice(0, -1), 'cifar10'), test: parseCifar(batches.slice(-1), 'cifar10 test') };
}

/** The test batch comes last. */
async function cifarBatches(folder: Folder): Promise<FileBytes[]> {
  const unpacked = CIFAR_BATCHES.map((name) => [name, `cifar-10-batches-bin/${name}`]);
  const copied = [['train_1.bin'], ['train_2.bin'], ['test.bin']];
  const read = (files: string[][]): Promise<FileBytes[]> => Promise.all(files.map((names) => folder.read(...names)));
  if (await folder.find(...unpacked[0])) return read(unpacked);
  if (!(await folder.find(CIFAR_ARCHIVE)) && (await folder.find(...copied[0]))) return read(copied);
  return tarMembers(await folder.read(CIFAR_ARCHIVE), CIFAR_BATCHES);
}
