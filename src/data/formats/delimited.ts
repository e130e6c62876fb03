import { errorAtLine } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { looseName } from '../cells/plain.ts';
import { withoutUnit } from '../cells/quantities.ts';
import type { Source } from '../sources/source.ts';
import { commonest, filledCount, type Grid } from './grid.ts';
import type { FileBytes, SourceOptions } from './options.ts';
import { sourceOfGrid } from './sheet.ts';
import { BLANKS, splitText } from './split.ts';
import { decodeText } from './text.ts';

/** The rarer a character is inside cells, the earlier it stands, and the earlier wins a tie. */
const SEPARATORS = ['\t', ';', '|', ','];
const SEPARATOR_NAMES = new Map(
  Object.entries({ tab: '\t', '\\t': '\t', space: BLANKS, ' ': BLANKS, comma: ',', semicolon: ';', pipe: '|' }),
);
const SAMPLE_LINES = 60;
const SAMPLE_CELLS = 40;
const SAMPLE_LENGTH = 2 ** 20;

export function parseDelimited(file: FileBytes, options: SourceOptions): Source {
  const [{ source }, whole] = [file, decodeText(file)];
  const declared = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(whole);
  const text = declared ? whole.slice(declared[0].length) : whole;
  const given = options.separator ?? declared?.[1] ?? (options.format === 'tsv' ? '\t' : undefined);
  const separator =
    given === undefined ? detectSeparator(source, text, options) : (SEPARATOR_NAMES.get(given) ?? given);
  const grid = evenGrid(source, text, separator);
  if (grid.brokenQuote === undefined) return sourceOfGrid(grid, { source, lineWord: 'line', separator }, options);
  const problem =
    'a quoted cell does not end at a closing quote. Close it, and write a quote inside a cell twice ("").';
  throw errorAtLine(source, grid.brokenQuote, problem);
}

/** Runs of blanks merge, or stand for empty cells, whichever makes the rows even. */
function evenGrid(source: string, text: string, separator: string): Grid {
  const grid = splitText(source, text, separator);
  const share = separator === '\t' || separator === BLANKS ? evenness(grid).share : 1;
  if (share === 1) return grid;
  const other = separator === BLANKS ? splitText(source, text, ' ') : splitText(source, text, separator, true);
  const { share: otherShare, size } = evenness(other);
  // A title or a note is uneven either way, so it is not counted.
  const isUnevenRow = (row: number): boolean =>
    other.lengths[row] !== size && filledCount(other.cells(row)) > 1 && other.cells(row).some(isNumeric);
  return size > 1 && otherShare > share && !other.brokenQuote && !range(other.rows).some(isUnevenRow) ? other : grid;
}

const dataRows = (grid: Grid): Int32Array =>
  range(grid.rows).filter((row) => {
    const first = grid.columns[0].cell(row);
    return typeof first === 'number' || (grid.extent(row) > 0 && !/^#(?: |$)/.test(first));
  });

const evenness = (grid: Grid): { size: number; share: number } =>
  commonest(dataRows(grid).map((row) => grid.lengths[row]));

interface Trial {
  readonly separator: string;
  /** The share of the rows that have the commonest width, or 0 if that width is 1. */
  readonly share: number;
  readonly numbers: number;
  /** Whether most rows have a cell such as "1.5 2.5". */
  readonly hidesNumbers: boolean;
}

/** The separator that parts the first line into all the columns that a model needs. No cell below can mislead it. */
function separatorOfHeader(source: string, first: string, names: readonly string[]): string | undefined {
  for (const separator of SEPARATORS.filter((each) => names.length === 1 || first.includes(each))) {
    const cells = splitText(source, first, separator).cells(0);
    const found = new Set(cells.map((cell) => looseName(String(cell))));
    if (names.every((name) => found.has(looseName(name)))) return cells.length > 1 ? separator : ',';
  }
  return undefined;
}

function detectSeparator(source: string, text: string, { expected }: SourceOptions): string {
  const filled = text.split('\n', 20 * SAMPLE_LINES).filter((line) => /\S/.test(line));
  const known = expected?.names && separatorOfHeader(source, filled[0] ?? '', expected.names);
  if (known) return known;
  const plain = filled.filter((line) => !/^#(?: |$)/.test(line));
  // Where every line looks like a comment, they are the rows.
  const lines = plain.length > 0 ? plain : filled.map((line) => line.slice(2));
  const sample = lines.slice(0, SAMPLE_LINES).join('\n').slice(0, SAMPLE_LENGTH);
  const present = SEPARATORS.filter((separator) => sample.includes(separator));
  if (!sample.includes(' ') && present.length <= 1) return present[0] ?? ',';

  const trials = [...present, BLANKS].map((separator) => trySeparator(source, sample, separator));
  const blanks = trials.pop() as Trial;
  const evenest = Math.max(...trials.map(({ share }) => share));
  let best: Trial | undefined;
  for (const trial of trials) {
    if (trial.share === 0 || trial.share < evenest - 0.25) continue;
    if (!best || trial.numbers > best.numbers || (trial.numbers === best.numbers && trial.share > best.share))
      best = trial;
  }
  if (!best) return blanks.share > 0 ? BLANKS : ',';
  const blanksWin = blanks.numbers >= best.numbers && blanks.share >= best.share + (best.hidesNumbers ? 0 : 0.25);
  return blanksWin ? BLANKS : best.separator;
}

function trySeparator(source: string, sample: string, separator: string): Trial {
  const grid = evenGrid(source, sample, separator);
  const all = Array.from(dataRows(grid), (row) => grid.cells(row));
  // Lines that the separator does not split at all may be a title, as long as they come first.
  const split = all.findIndex((row) => row.length > 1);
  const body = split > 0 && all.length - split >= 2 && split <= 10 ? all.slice(split) : all;
  const { size } = commonest(body.map(({ length }) => length));
  const even = all.filter((row) => row.length === size);
  const rows = all.map((row) => row.slice(0, SAMPLE_CELLS));
  const isRun = (cell: Cell): boolean =>
    typeof cell === 'string' && /\s/.test(cell) && !isNumeric(cell) && cell.split(/\s+/).every(isNumeric);
  return {
    separator,
    share: size > 1 ? even.length / all.length : 0,
    numbers: rows.reduce((count, row) => count + row.map(withoutUnit).filter(isNumeric).length, 0),
    hidesNumbers: rows.filter((row) => row.some(isRun)).length > rows.length / 2,
  };
}
