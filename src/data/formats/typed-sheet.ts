import { errorInCell } from '../../base/errors.ts';
import { columnArgument, describeColumn, describeRow, describeValue } from '../../base/messages.ts';
import type { Cell } from '../cells/numbers.ts';
import { isNumeric, parseNumber } from '../cells/numbers.ts';
import { isInfinite, isMissing, isMissingNumber, isMostlyNumbers } from '../cells/plain.ts';
import { asQuantities, parseInFormat, withoutUnit } from '../cells/quantities.ts';
import type { DecimalMark, NumberFormat } from '../table.ts';
import { type Column, categoryCounts, type TextColumn, textColumn } from '../table.ts';
import { distinctNames } from './header.ts';
import type { Sheet } from './sheet.ts';
import type { Reading, TableSource } from './source.ts';

/** How many cells are numbers only with a decimal point, and only with a decimal comma. */
interface Evidence {
  point: number;
  comma: number;
  /** The first row whose cell is a different number under each, such as 1,234; or -1. */
  ambiguous: number;
}

export function typedSheet(sheet: Sheet, decimal?: DecimalMark, separator?: string): TableSource {
  const { source, lineWord, header, rows, lines, width, isOutOfStep, notices, declared, hasSerials } = sheet;
  const names = distinctNames(header ?? [], width);
  const cellsOf = (position: number): Cell[] => rows.map((row) => row[position] ?? '');
  const isBlank = (j: number): boolean => (header?.[j] ?? '') === '' && rows.every((row) => (row[j] ?? '') === '');
  let fileEvidence: Evidence[] | undefined;

  /** A column settles its own mark if it can, then the other columns, then the separator. */
  function markOf(cells: readonly Cell[], name: string): DecimalMark {
    if (!cells.some((cell) => typeof cell === 'string' && (cell.includes(',') || /\.\d{3}(?!\d)/.test(cell))))
      return '.';
    const own = weigh(cells);
    if (own.point + own.comma > 0 || own.ambiguous < 0) return own.comma > own.point ? ',' : '.';
    fileEvidence ??= names.map((_, position) => weigh(cellsOf(position)));
    const point = fileEvidence.some((evidence) => evidence.point > evidence.comma);
    const comma = fileEvidence.some((evidence) => evidence.comma > evidence.point);
    if (point !== comma) return comma ? ',' : '.';
    const cell = String(cells[own.ambiguous]);
    const mayMarkThousands = separator === ';' && cells.some((other) => typeof other === 'number' && other > 9);
    if (!comma && (separator === ',' || (cell.includes('.') && !mayMarkThousands))) return '.';
    throw errorInCell(
      sheet,
      own.ambiguous,
      name,
      `"${cell}" may be ${parseNumber(cell, '.')} or ` +
        `${parseNumber(cell, ',')}. Say which mark is the decimal one, with \`decimal: '.'\` or \`decimal: ','\``,
    );
  }

  function column(position: number, reading: Reading): Column {
    const name = names[position];
    if (reading === 'text' || reading === 'literal')
      return { ...wordsColumn(name, position, cellsOf(position), reading), hasSerials };
    const values = plainNumbers(rows, position);
    if (values) return { kind: 'number', name, position, values };
    const cells = cellsOf(position);
    const learnt = reading === 'auto' ? undefined : reading;
    const mark = decimal ?? learnt?.decimal ?? markOf(cells.map(withoutUnit), name);
    const found = inferColumn(name, position, cells, mark);
    const numbers = learnt && (found.kind === 'number' ? found.values : numbersIn(cells, { ...learnt, decimal: mark }));
    if (numbers) return { kind: 'number', name, position, values: numbers, format: learnt };
    if (found.kind === 'text')
      return (
        (learnt ? undefined : asQuantities(found, mark, sheet)) ?? {
          ...withDoubts(sheet, found, cells, mark),
          hasSerials,
        }
      );
    const hasMarks = mark === ',' || cells.some((cell) => typeof cell === 'string' && cell.includes(','));
    return hasMarks ? { ...found, format: { decimal: mark }, spellings: cells.map(String) } : found;
  }

  const blank = new Set([...names.keys()].filter(isBlank));
  return {
    source,
    lineWord,
    lines,
    rows: rows.length,
    names,
    named: header !== undefined,
    blank,
    declared,
    isOutOfStep,
    notices,
    column,
  };
}

/** The common case in one pass: a column whose cells are all numbers already. */
function plainNumbers(rows: readonly Cell[][], position: number): Float64Array | undefined {
  const values = new Float64Array(rows.length);
  for (let row = 0; row < rows.length; row++) {
    const cell = rows[row][position];
    if (typeof cell !== 'number') return undefined;
    values[row] = cell;
  }
  return values;
}

function weigh(cells: readonly Cell[]): Evidence {
  const evidence = { point: 0, comma: 0, ambiguous: -1 };
  let words = 0;
  for (const [row, cell] of cells.entries()) {
    if (typeof cell === 'number') evidence.point += Number(!Number.isInteger(cell));
    else if (!isMissingNumber(cell)) {
      const withPoint = parseNumber(cell, '.');
      const withComma = parseNumber(cell, ',');
      if (Number.isNaN(withPoint) && Number.isNaN(withComma)) words++;
      else if (Number.isNaN(withComma)) evidence.point++;
      else if (Number.isNaN(withPoint)) evidence.comma++;
      else if (withPoint !== withComma && evidence.ambiguous < 0) evidence.ambiguous = row;
    }
  }
  return words > cells.length / 2 ? { point: 0, comma: 0, ambiguous: -1 } : evidence;
}

function wordsColumn(name: string, position: number, cells: readonly Cell[], reading: Reading): TextColumn {
  const isGap = reading === 'literal' ? (text: string): boolean => text === '' || text === '?' : isMissing;
  const texts = cells.map((cell) => (typeof cell === 'string' && isGap(cell) ? null : String(cell)));
  return textColumn(name, position, texts);
}

function numbersIn(cells: readonly Cell[], format: NumberFormat): Float64Array | undefined {
  const values = cells.map((cell) => (typeof cell === 'number' ? cell : parseInFormat(cell, format)));
  return values.includes(undefined) ? undefined : Float64Array.from(values as number[]);
}

const numberIn = (cell: Cell, mark: DecimalMark): number => (typeof cell === 'number' ? cell : parseNumber(cell, mark));
const isStray = (cell: Cell, mark: DecimalMark): boolean =>
  !Number.isFinite(numberIn(cell, mark)) && !isMissingNumber(String(cell));

function inferColumn(name: string, position: number, cells: readonly Cell[], mark: DecimalMark): Column {
  const values = new Float64Array(cells.length);
  const hasStray = cells.some((cell, row) => {
    values[row] = numberIn(cell, mark);
    return !Number.isFinite(values[row]) && !isMissingNumber(String(cell));
  });
  if (hasStray || !(values.some(Number.isFinite) || cells.every((cell) => isMissing(String(cell))))) {
    return wordsColumn(name, position, cells, 'text');
  }
  const mayBeCodes = cells.some((cell) => typeof cell === 'string' && /^(?:[0+]\d|\d{16}\d*$)/.test(cell));
  return { kind: 'number', name, position, values, spellings: mayBeCodes ? cells.map(String) : undefined };
}

/** Text that is mostly numbers has a fault, or gets a notice. */
function withDoubts(sheet: Sheet, column: TextColumn, cells: readonly Cell[], mark: DecimalMark): TextColumn {
  const { name, position, categories, codes } = column;
  const { counts } = categoryCounts(column);
  const countOf = (holds: (text: string) => boolean): number =>
    categories.reduce((total, text, code) => total + (holds(text) ? counts[code] : 0), 0);
  const strays = new Set(cells.filter((cell) => isStray(cell, mark)));
  if (strays.size === 0) return column;
  const [words, numbers] = [
    countOf((text) => strays.has(text)),
    countOf((text) => !strays.has(text) && !isMissingNumber(text)),
  ];
  const row = codes.findIndex((code) => strays.has(categories[code]));
  const [place, word] = [`${describeRow(sheet, row)}, ${describeColumn(name)}`, String(cells[row])];
  if (isMostlyNumbers(numbers, words) || [...strays].every((text) => isInfinite(String(text)) || isNumeric(text))) {
    return { ...column, fault: `${place}: ${strayAdvice(word, name, mark)}` };
  }
  if (numbers > words)
    sheet.notices.push(
      `${place}: ${describeValue(word)} and others like it are not numbers, so the column is read as categories.`,
    );
  // Beside empty cells NA may be a value, such as North America.
  return cells.includes('') && cells.includes('NA') ? wordsColumn(name, position, cells, 'literal') : column;
}

function strayAdvice(word: string, name: string, mark: DecimalMark): string {
  const argument = columnArgument(name);
  const correct = `but found ${describeValue(word)}. Correct it, or leave the column out with \`ignore: ${argument}\`.`;
  if (isInfinite(word) || Math.abs(parseNumber(word, mark)) === Number.POSITIVE_INFINITY) {
    return `expected a finite number ${correct}`;
  }
  if (isNumeric(word)) return `expected a number with a decimal ${mark === '.' ? 'point' : 'comma'} ${correct}`;
  return `expected a number ${correct} If it holds categories, give \`text: ${argument}\`.`;
}
