import { dataError } from '../../base/errors.ts';
import { listed } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { datasetFromArray, labelsFromArray, type NdArray, withLabels } from './arrays.ts';
import { parseNpy } from './npy.ts';
import type { ParseOptions } from './options.ts';
import type { Archive } from './zip.ts';

/** Reads the part that `sheet` names; else `x_test` for a trained model; else `x` and `y`, or `x_train` and `y_train`. */
export async function parseNpz(archive: Archive, { sheet, like }: ParseOptions): Promise<Dataset> {
  const { source } = archive;
  const names = [...archive.sizes.keys()].map((member) => member.replace(/\.npy$/, ''));
  const find = (wanted: string): string | undefined =>
    names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const read = async (name: string): Promise<NdArray> =>
    parseNpy({ source: `${source} (${name})`, bytes: await archive.read(`${name}.npy`) });

  const usual = like && find('x_test') ? '_test' : find('x') ? '' : '_train';
  const suffix = sheet === undefined ? usual : `_${sheet}`;
  const [x, y] = [find(`x${suffix}`), find(`y${suffix}`)];
  if (!x) {
    const wanted = sheet === undefined ? 'x and y, or x_train and y_train' : `x${suffix} for \`sheet: ${sheet}\``;
    throw dataError(`${source} must hold the arrays ${wanted}, but it has ${listed(names, 12)}.`);
  }
  const parts = names.filter((name) => name !== x && /^x_/i.test(name)).map((name) => name.slice(2));
  const hint = `Read ${x} of ${source}; choose another part (${listed(parts)}) with \`sheet\`.`;
  const data = { ...datasetFromArray(await read(x)), notices: sheet === undefined && parts.length > 0 ? [hint] : [] };
  if (y) return { ...withLabels(data, labelsFromArray(await read(y)), y), source };
  return {
    ...data,
    source,
    whyNoLabels: `${source} has no array y${suffix}. Add it, or give the labels' file with \`labels\`.`,
  };
}
