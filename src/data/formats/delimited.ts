import { errorAtLine } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { withoutUnit } from '../cells/quantities.ts';
import { looseName } from '../preparation/match.ts';
import type { FileBytes, ParseOptions } from './options.ts';
import { sheetFromGrid } from './sheet.ts';
import type { TableSource } from './source.ts';
import { BLANKS, commonest, filledCount, type Grid, splitText } from './split.ts';
import { checkTableText } from './table-size.ts';
import { decodeText } from './text.ts';
import { typedSheet } from './typed-sheet.ts';

/** The rarer a character is inside cells, the earlier it stands, and the earlier wins a tie. */
const SEPARATORS = ['\t', ';', '|', ','];
const SEPARATOR_NAMES = new Map(
  Object.entries({ tab: '\t', '\\t': '\t', space: BLANKS, ' ': BLANKS, comma: ',', semicolon: ';', pipe: '|' }),
);
const SAMPLE_LINES = 60;
const SAMPLE_CELLS = 40;

export async function parseDelimited(file: FileBytes, options: ParseOptions): Promise<TableSource> {
  const whole = decodeText(file);
  const declared = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(whole);
  const text = declared ? whole.slice(declared[0].length) : whole;
  const given = options.separator ?? declared?.[1] ?? (options.format === 'tsv' ? '\t' : undefined);
  const marks = `${SEPARATORS.join('')} ${given === undefined || SEPARATOR_NAMES.has(given) ? '' : given[0]}`;
  interruptibly(text.length, () => checkTableText(text, file.source, marks));
  const separator = given === undefined ? await detectSeparator(text, options) : (SEPARATOR_NAMES.get(given) ?? given);
  const grid = await evenGrid(text, separator);
  if (grid.brokenQuote !== undefined) {
    throw errorAtLine(
      file.source,
      grid.brokenQuote,
      `a quoted cell does not end at a closing quote. ` + 'Close it, and write a quote inside a cell twice ("").',
    );
  }
  return interruptibly(text.length, () =>
    typedSheet(sheetFromGrid(grid, file.source, 'line', options), options.decimal, separator),
  );
}

/** Runs of blanks merge, or stand for empty cells, whichever makes the rows even. */
async function evenGrid(text: string, separator: string): Promise<Grid> {
  const grid = await splitText(text, separator);
  if (separator !== '\t' && separator !== BLANKS) return grid;
  const share = evenness(grid.rows).share;
  if (share === 1) return grid;
  const other =
    separator === BLANKS
      ? await splitText(text, ' ')
      : { ...grid, rows: grid.rows.map((row) => row.filter((cell) => cell !== '')) };
  // A title or a note is uneven either way, so it is not counted.
  const body = other.rows.filter((row) => filledCount(row) > 1 && row.some(isNumeric));
  const { share: otherShare, size } = evenness(other.rows);
  return size > 1 && otherShare > share && body.every((row) => row.length === size) ? other : grid;
}

function evenness(rows: readonly Cell[][]): { size: number; share: number } {
  return commonest(rows.filter(holdsData).map((row) => row.length));
}

function holdsData(row: readonly Cell[]): boolean {
  return row.some((cell) => cell !== '') && !(typeof row[0] === 'string' && /^#(?: |$)/.test(row[0]));
}

interface Trial {
  readonly separator: string;
  /** The share of the rows that have the commonest width, or 0 if that width is 1. */
  readonly share: number;
  readonly numbers: number;
  /** Whether most rows have a cell such as "1.5 2.5". */
  readonly hidesNumbers: boolean;
}

/** The separator that parts the first line into all the columns that a model needs. No cell below can mislead it. */
async function separatorOfHeader(first: string, names: readonly string[]): Promise<string | undefined> {
  for (const separator of SEPARATORS.filter((each) => names.length === 1 || first.includes(each))) {
    const [cells = []] = (await splitText(first, separator)).rows;
    const found = new Set(cells.map((cell) => looseName(String(cell))));
    if (names.every((name) => found.has(looseName(name)))) return cells.length > 1 ? separator : ',';
  }
  return undefined;
}

async function detectSeparator(text: string, { like }: ParseOptions): Promise<string> {
  const filled = text.split('\n', 20 * SAMPLE_LINES).filter((line) => /\S/.test(line));
  const known = like?.names && (await separatorOfHeader(filled[0] ?? '', like.names));
  if (known) return known;
  const plain = filled.filter((line) => !/^#(?: |$)/.test(line));
  // Where every line looks like a comment, they are the rows.
  const lines = plain.length > 0 ? plain : filled.map((line) => line.slice(2));
  const sample = lines.slice(0, SAMPLE_LINES).join('\n');
  const present = SEPARATORS.filter((separator) => sample.includes(separator));
  if (!sample.includes(' ') && present.length <= 1) return present[0] ?? ',';

  const trials = await Promise.all([...present, BLANKS].map((separator) => trySeparator(sample, separator)));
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

async function trySeparator(sample: string, separator: string): Promise<Trial> {
  const all = (await evenGrid(sample, separator)).rows.filter(holdsData);
  // Lines that the separator does not split at all may be a title, as long as they come first.
  const split = all.findIndex((row) => row.length > 1);
  const { size } = evenness(split > 0 && all.length - split >= 2 && split <= 10 ? all.slice(split) : all);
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
