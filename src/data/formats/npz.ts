import { dataError, InputError } from '../../base/errors.ts';
import { checkRows } from '../../base/limits.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { csrFromColumns } from '../csr.ts';
import type { Dataset } from '../dataset.ts';
import type { SparseFeatures } from '../features.ts';
import { toFeatures } from '../features.ts';
import type { NumericArray } from '../types.ts';
import { datasetFromArray, labelsFromArray, type NdArray, withLabels } from './arrays.ts';
import { parseNpy } from './npy.ts';
import type { SourceOptions } from './options.ts';
import type { Archive } from './zip.ts';

const SCIPY_PARTS = ['data', 'indices', 'indptr', 'shape', 'format'];

/** What `scipy.sparse.save_npz` writes. */
async function sparseDataset(read: (name: string) => Promise<NdArray>, source: string): Promise<Dataset> {
  const [format] = (await read('format')).values;
  if (format !== 'csr' && format !== 'csc')
    throw dataError(`${source} is a sparse matrix in the form ${describeValue(format)}. Save its tocsr().`);
  const parts = await Promise.all(
    SCIPY_PARTS.slice(0, 4).map(async (name) => (await read(name)).values as NumericArray),
  );
  const [data, indices, indptr, [rows, width]] = parts;
  try {
    // Stored by columns, it is the transpose stored by rows.
    const stored = toFeatures({
      data,
      indices,
      indptr,
      shape: format === 'csr' ? [rows, width] : [width, rows],
    }) as SparseFeatures;
    checkRows(rows, source);
    const x = format === 'csr' ? stored : toFeatures(csrFromColumns({ ...stored, shape: [rows, width] }));
    return { x, source, notices: [], whyNoLabels: `${source} holds no labels. Give their file with \`labels\`.` };
  } catch (cause) {
    throw cause instanceof InputError ? new InputError(`${source}: ${cause.message}`, { cause }) : cause;
  }
}

/** Reads the part that `sheet` names; else `x_test` for a trained model; else `x` and `y`, or `x_train` and `y_train`. */
export async function parseNpz(archive: Archive, { sheet, expected }: SourceOptions): Promise<Dataset> {
  const { source } = archive;
  const names = [...archive.sizes.keys()].map((member) => member.replace(/\.npy$/, ''));
  const find = (wanted: string): string | undefined =>
    names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const read = async (name: string): Promise<NdArray> =>
    parseNpy({ source: `${source} (${name})`, bytes: await archive.read(`${name}.npy`) });

  if (SCIPY_PARTS.every(find) || ['row', 'col', 'data'].every(find)) return sparseDataset(read, source);
  const usual = expected && find('x_test') ? '_test' : find('x') ? '' : '_train';
  const suffix = sheet === undefined ? usual : `_${sheet}`;
  const [x, y] =
    sheet === undefined && names.length <= 2 && find('arr_0')
      ? [find('arr_0'), find('arr_1')]
      : [find(`x${suffix}`), find(`y${suffix}`)];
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
    whyNoLabels: `${source} has no array ${x === 'arr_0' ? 'arr_1' : `y${suffix}`}. Add it, or give the labels' file with \`labels\`.`,
  };
}
