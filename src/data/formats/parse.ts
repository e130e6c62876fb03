import { dataError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkRows, MAX_ROWS } from '../../base/limits.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import type { Label } from '../types.ts';
import type { NdArray } from './arrays.ts';
import { type Detected, detect } from './detect.ts';
import { checkReadOptions, type FileBytes, type ParseOptions, refuseColumnOptions } from './options.ts';
import type { TableSource } from './source.ts';
import { decodeText } from './text.ts';

// Each format's code is imported on first use, so that reading one costs nothing for the others.

/** Reads a file of any format. `labelFile` is the content of the file that `options.labels` names. */
export async function parseData(file: FileBytes, options: ParseOptions = {}, labelFile?: FileBytes): Promise<Dataset> {
  checkReadOptions(options);
  const data = await datasetOf(await detect(file, options), file, options);
  if (!labelFile) return data;
  const { withLabels } = await import('./arrays.ts');
  return withLabels(data, await parseLabels(labelFile), labelFile.source);
}

/** Opens a table's file without choosing among its columns. */
export async function parseTableSource(file: FileBytes, options: ParseOptions = {}): Promise<TableSource> {
  checkReadOptions(options);
  return tableOf(await detect(file, options), file.source, options);
}

async function datasetOf(found: Detected, { source, bytes }: FileBytes, options: ParseOptions): Promise<Dataset> {
  switch (found.format) {
    case 'libsvm': {
      refuseColumnOptions(source, options, 'LIBSVM text');
      const { parseLibsvm } = await import('./libsvm.ts');
      return interruptibly(bytes.length, () => parseLibsvm(found.file, options.firstIndex));
    }
    case 'npy':
    case 'idx':
      refuseColumnOptions(source, options, `an ${found.format} array`);
      return (await import('./arrays.ts')).datasetFromArray(await arrayOf(found.format, found.file));
    case 'npz':
      refuseColumnOptions(source, options, 'an npz archive');
      return (await import('./npz.ts')).parseNpz(found.archive, options);
    case 'arff': {
      const { parseArff } = await import('./arff.ts');
      return interruptibly(bytes.length, () => parseArff(found.file, options));
    }
    default: {
      const [{ datasetFromTable }, table] = await Promise.all([
        import('./table-dataset.ts'),
        tableOf(found, source, options),
      ]);
      return interruptibly(table.rows * table.names.length, () => datasetFromTable(table, options));
    }
  }
}

async function tableOf(found: Detected, source: string, options: ParseOptions): Promise<TableSource> {
  switch (found.format) {
    case 'csv':
    case 'tsv':
      return (await import('./delimited.ts')).parseDelimited(found.file, options);
    case 'json':
    case 'jsonl':
      return (await import('./json.ts')).parseJson(found.file, options);
    case 'parquet':
      return (await import('./parquet.ts')).parseParquet(found.file, options);
    case 'xlsx':
      return (await import('./xlsx.ts')).parseXlsx(found.archive, options);
    case 'arff':
      return (await import('./arff.ts')).arffTable(found.file);
    default:
      throw dataError(
        `${source} is in the ${found.format} format, but a table is needed: CSV, TSV, JSON, Parquet, ARFF or xlsx.`,
      );
  }
}

async function arrayOf(format: 'npy' | 'idx', file: FileBytes): Promise<NdArray> {
  return format === 'npy' ? (await import('./npy.ts')).parseNpy(file) : (await import('./idx.ts')).parseIdx(file);
}

async function parseLabels(file: FileBytes): Promise<Label[]> {
  const found = await detect(file);
  if (found.format === 'npy' || found.format === 'idx') {
    return (await import('./arrays.ts')).labelsFromArray(await arrayOf(found.format, found.file));
  }
  if (found.format !== 'csv')
    throw dataError(`${file.source}: \`labels\` takes IDX, npy, or text with one label a line.`);
  const split = decodeText(found.file).split('\n', MAX_ROWS + 2);
  checkRows(split.length - 1, file.source);
  const lines = split.map((line) => line.trim().replace(/^"(.*)"$/, '$1')).filter(Boolean);
  if (/^(?:labels?|class|target)$/i.test(lines[0])) lines.shift();
  const numbers = lines.map((line) => parsePlainNumber(line) + 0);
  return numbers.every(Number.isFinite) ? numbers : lines;
}
