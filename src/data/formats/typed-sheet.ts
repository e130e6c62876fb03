import { errorInCell } from '../../base/errors.ts';
import { columnArgument, describeColumn, describeRow, describeValue } from '../../base/messages.ts';
import { isInfinite, isMissing, isMissingNumber, isMostlyNumbers } from '../cells.ts';
import { type Column, type TextColumn, textColumn } from '../table.ts';
import { distinctNames } from './header.ts';
import { type Cell, type DecimalMark, isNumeric, parseNumber } from './numbers.ts';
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
  const { source, lineWord, header, rows, lines, width, isOutOfStep, notices } = sheet;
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
    const values = reading === 'auto' ? plainNumbers(rows, position) : undefined;
    if (values) return { kind: 'number', name, position, values };
    const cells = cellsOf(position);
    if (reading !== 'auto') return wordsColumn(name, position, cells, reading);
    return inferColumn(sheet, name, position, cells, decimal ?? markOf(cells, name));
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

function inferColumn(sheet: Sheet, name: string, position: number, cells: readonly Cell[], mark: DecimalMark): Column {
  const values = new Float64Array(cells.length);
  let numbers = 0;
  let words = 0;
  let misspelt = 0;
  let firstWord = -1;
  let mayBeCodes = false;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    values[row] = typeof cell === 'number' ? cell : parseNumber(cell, mark);
    if (Number.isFinite(values[row])) {
      numbers++;
      mayBeCodes ||= typeof cell === 'string' && /^(?:[0+]\d|\d{16}\d*$)/.test(cell);
    } else if (!isMissingNumber(String(cell))) {
      if (words++ === 0) firstWord = row;
      if (words === misspelt + 1 && (isInfinite(String(cell)) || isNumeric(cell))) misspelt++;
    }
  }
  if (words === 0 && (numbers > 0 || cells.every((cell) => isMissing(String(cell))))) {
    return { kind: 'number', name, position, values, spellings: mayBeCodes ? cells.map(String) : undefined };
  }
  const column = wordsColumn(name, position, cells, 'text');
  if (words === 0) return column;
  const place = `${describeRow(sheet, firstWord)}, ${describeColumn(name)}`;
  const word = String(cells[firstWord]);
  if (isMostlyNumbers(numbers, words) || misspelt === words)
    return { ...column, fault: `${place}: ${strayAdvice(word, name, mark)}` };
  if (numbers > words) {
    sheet.notices.push(
      `${place}: ${describeValue(word)} and others like it are not numbers, so the column is read as categories.`,
    );
  }
  return column;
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
