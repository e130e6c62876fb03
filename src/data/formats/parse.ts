import { dataError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkRows, MAX_ROWS } from '../../base/limits.ts';
import { positionalName } from '../../base/messages.ts';
import { looseName, parsePlainNumber } from '../cells/plain.ts';
import type { Dataset } from '../dataset.ts';
import { fullWidth, matchPositions } from '../preparation/match.ts';
import type { Preparation } from '../preparation/shape.ts';
import { withSchema } from '../schema/apply.ts';
import { inputsOf } from '../schema/schema.ts';
import type { Source } from '../sources/source.ts';
import { stacked } from '../sources/source.ts';
import type { Label } from '../types.ts';
import type { NdArray } from './arrays.ts';
import { type Detected, detect } from './detect.ts';
import type { Expected, FileBytes, ParseOptions, SourceOptions } from './options.ts';
import { checkReadOptions, refuseColumnOptions } from './options.ts';
import { decodeText } from './text.ts';

// Each format's code is imported on first use, so that reading one costs nothing for the others.

function expectedBy(like: Preparation): Expected {
  const { names, schema, encodings } = like;
  // A number with its unit looks like a word.
  const isPlain = (input: number): boolean => {
    const { kind = 'number', unit, hasMagnitudes } = (schema && inputsOf(schema)[input]) ?? {};
    return kind === 'number' && !unit && !hasMagnitudes;
  };
  const numberColumns: Expected['numberColumns'] = (width, header) => {
    const places = new Map(header?.map((name, position) => [looseName(name), position]));
    const inputs =
      header && names
        ? names.map((name) => places.get(looseName(name)) ?? -1)
        : matchPositions(like, [...Array(width).keys()])?.inputs;
    return new Set(inputs?.filter((_, input) => isPlain(input)));
  };
  const categories = encodings.flatMap((encoding) => ('categories' in encoding ? [encoding.categories] : []));
  return { names, width: fullWidth(like), categories, numberColumns };
}

function sourceOptions(options: ParseOptions): SourceOptions {
  checkReadOptions(options);
  const { like, label, format, header, separator, sheet, labelled } = options;
  const startsWithLabel = String(label) === '1' || like?.labelName === positionalName(0);
  return { format, header, separator, sheet, labelled, startsWithLabel, expected: like && expectedBy(like) };
}

/** Reads a file of any format. `labelFile` is the content of the file that `options.labels` names. */
export async function parseData(file: FileBytes, options: ParseOptions = {}, labelFile?: FileBytes): Promise<Dataset> {
  const data = await datasetOf(await detect(file, sourceOptions(options)), file, options);
  return labelFile ? withLabelFile(data, labelFile) : data;
}

export const withLabelFile = async (data: Dataset, file: FileBytes): Promise<Dataset> =>
  (await import('./arrays.ts')).withLabels(data, await parseLabels(file), file.source);

/** Opens a table's file without choosing among its columns. */
export async function parseSource(file: FileBytes, options: ParseOptions = {}): Promise<Source> {
  const known = sourceOptions(options);
  return sourceOf(await detect(file, known), file, known);
}

/** The tables of one or more files, as one data set that messages call `name`. */
export function datasetOfSources(sources: readonly Source[], name: string, options: ParseOptions): Dataset {
  const cells = sources.reduce((total, { x }) => total + x.shape[0] * x.shape[1], 0);
  return interruptibly(cells, () =>
    withSchema(stacked(sources, name), { ...options, guessesLabel: options.labels === undefined }),
  );
}

async function datasetOf(found: Detected, file: FileBytes, options: ParseOptions): Promise<Dataset> {
  const { source, bytes } = file;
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
      return (await import('./npz.ts')).parseNpz(found.archive, sourceOptions(options));
    case 'arff': {
      const { parseArff, sparseDataset } = await import('./arff.ts');
      const table = interruptibly(bytes.length, () => parseArff(found.file));
      return sparseDataset(table, options) ?? datasetOfSources([table.source], source, options);
    }
    default:
      return datasetOfSources([await sourceOf(found, file, sourceOptions(options))], source, options);
  }
}

async function sourceOf(found: Detected, { source, bytes }: FileBytes, options: SourceOptions): Promise<Source> {
  const run = (parse: (file: FileBytes, options: SourceOptions) => Source, file: FileBytes): Source =>
    interruptibly(bytes.length, () => parse(file, options));
  switch (found.format) {
    case 'csv':
    case 'tsv':
      return run((await import('./delimited.ts')).parseDelimited, found.file);
    case 'json':
    case 'jsonl':
      return run((await import('./json.ts')).parseJson, found.file);
    case 'arrow':
      return run((await import('./arrow.ts')).parseArrow, found.file);
    case 'parquet':
      return (await import('./parquet.ts')).parseParquet(found.file);
    case 'xlsx':
      return (await import('./xlsx.ts')).parseXlsx(found.archive, options);
    case 'arff':
      return (await import('./arff.ts')).parseArff(found.file).source;
    default:
      throw dataError(
        `${source} is in the ${found.format} format, but a table is needed: CSV, TSV, JSON, Parquet, Arrow, ARFF or xlsx.`,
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
